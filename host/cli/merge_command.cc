#include "host/cli/merge_command.h"

#include <system_error>

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/cli/file_names.h"
#include "host/cli/reporter.h"
#include "host/output/json_reader.h"

namespace warpsan {
namespace {

// In `merge --json rank.*.json`, the first shard would be lost and the rest might pass.
absl::Status CheckNoOutputIsAShard(const ReportOptions& options) {
  for (const std::filesystem::path& path : options.WrittenFiles()) {
    std::error_code ignored;
    if (path == options.baseline || !is_regular_file(path, ignored)) continue;
    const absl::StatusOr<RunResult> earlier = ReadJsonReport(path);
    if (!earlier.ok() || earlier->shards != 0) continue;
    return absl::InvalidArgumentError("an output would overwrite " + path.string() +
                                      ", which is a run's own report; is a file name missing?");
  }
  return absl::OkStatus();
}

// The other shards' launches must not cover for one that fell short.
void AddShard(const std::filesystem::path& path, RunResult shard, Reporter& reporter) {
  if (shard.program_status != 0) {
    reporter.printer().Note(absl::StrCat(path.string(), " is of a program that ended with status ",
                                         shard.program_status));
  }
  // These fail the merged run by themselves, unless it excuses them.
  const Summary& summary = shard.summary;
  const bool says_why =
      !summary.failures.empty() || summary.lost_records ||
      (!summary.OpenGaps().empty() && summary.checked + summary.checked_in_part != 0);
  if (shard.fell_short && !says_why) {
    reporter.findings().AddFailure(path.string() + " is of a run that checked too little to pass");
  }
  reporter.findings().Merge(std::move(shard));
}

}  // namespace

absl::StatusOr<int> Execute(const MergeOptions& options) {
  if (const auto twice = FirstRepeated(options.shards)) {
    return absl::InvalidArgumentError(twice->string() + " is named twice");
  }
  WARPSAN_RETURN_IF_ERROR(CheckNoOutputIsAShard(options.report));
  WARPSAN_ASSIGN_OR_RETURN(const auto reporter, Reporter::Create(options.report, options.shards));
  if (options.expected_shards != 0 && options.expected_shards != options.shards.size()) {
    reporter->findings().AddFailure(absl::StrCat("--shards expects ",
                                                 Counted(options.expected_shards, "report"),
                                                 ", not ", options.shards.size()));
  }
  int program_status = 0;
  for (const std::filesystem::path& path : options.shards) {
    WARPSAN_ASSIGN_OR_RETURN(RunResult shard, ReadJsonReport(path));
    if (program_status == 0) program_status = shard.program_status;
    AddShard(path, std::move(shard), *reporter);
  }
  return reporter->Finish(program_status);
}

}  // namespace warpsan
