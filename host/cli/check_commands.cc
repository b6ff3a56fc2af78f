#include "host/cli/check_commands.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "host/cli/command_switches.h"
#include "host/cli/file_names.h"
#include "host/cli/live_runs.h"
#include "host/cli/reporter.h"
#include "host/recording/replay.h"

namespace warpsan {

absl::StatusOr<int> Execute(const RunOptions& options) {
  std::vector<std::filesystem::path> kept;
  if (absl::StrContains(options.command.front(), '/')) kept.emplace_back(options.command.front());
  absl::StatusOr<std::unique_ptr<RecordingWriter>> recording = nullptr;
  if (options.record.has_value()) {
    std::vector<std::filesystem::path> inputs = kept;
    inputs.insert(inputs.end(), options.report.suppressions.begin(),
                  options.report.suppressions.end());
    if (options.report.baseline.has_value()) inputs.push_back(*options.report.baseline);
    WARPSAN_RETURN_IF_ERROR(CheckDistinct({*options.record}, inputs));
    kept.push_back(*options.record);
    recording = RecordingWriter::Create(*options.record);
  }
  WARPSAN_RETURN_IF_ERROR(recording.status());
  WARPSAN_ASSIGN_OR_RETURN(const auto reporter, Reporter::Create(options.report, kept));
  Findings& findings = reporter->findings();

  LiveRuns runs(options, recording->get(), /*repeats=*/options.runs > 1);
  // A stuck collector may still use it.
  SteeredRun steered;
  int program_status = 0;
  for (uint32_t run = 0; run < options.runs && runs.may_go_on(); ++run) {
    const uint32_t seed = options.first_seed != 0 ? options.first_seed + run : 0;
    if (options.runs > 1) {
      reporter->printer().CatchUp();
      reporter->printer().Note(
          absl::StrCat("run ", run + 1, " of ", options.runs, ", --schedule ", seed));
    }
    findings.StartSchedule(seed);
    steered = SteeredRun({.schedule = {seed}});
    const absl::StatusOr<int> status = runs.Run(findings, reporter->printer(), steered);
    if (!status.ok() && run == 0) return LiveRuns::Refuse(status.status());
    if (!status.ok()) findings.AddFailure(std::string(status.status().message()));
    if (options.runs > 1 && status.value_or(0) != 0) {
      reporter->printer().Warn(
          absl::StrCat("with --schedule ", seed, ", the program ended with status ", *status));
    }
    if (program_status == 0) program_status = status.value_or(0);
  }
  if (*recording != nullptr) {
    const absl::Status status = (*recording)->Finish(program_status);
    if (!status.ok()) findings.AddFailure(std::string(status.message()));
  }
  return runs.End(reporter->Finish(program_status));
}

absl::StatusOr<int> Execute(const ReplayOptions& options) {
  WARPSAN_ASSIGN_OR_RETURN(const auto reader, RecordingReader::Open(options.recording));
  WARPSAN_ASSIGN_OR_RETURN(const auto reporter,
                           Reporter::Create(options.report, {options.recording}));
  const CommandSwitches switches(options.developer);
  const size_t half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  const absl::StatusOr<int> program_status =
      Replay(*reader, options.memory_limit.value_or(half_of_memory), reporter->findings(),
             {.read_shadow_bytes = options.read_shadow_bytes}, switches.get());
  if (!program_status.ok()) {
    const absl::Status& error = program_status.status();
    reporter->findings().AddFailure(
        absl::StrCat(options.recording.string(),
                     absl::IsResourceExhausted(error) ? " cannot be replayed: " : " is damaged: ",
                     error.message()));
  }
  return reporter->Finish(program_status.value_or(0));
}

}  // namespace warpsan
