#include "host/cli/reporter.h"

#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/str_join.h"
#include "host/cli/file_names.h"

namespace warpsan {
namespace {

absl::Status CheckFiles(const ReportOptions& options, std::vector<std::filesystem::path> kept) {
  kept.insert(kept.end(), options.suppressions.begin(), options.suppressions.end());
  for (const auto& [format, path] : options.outputs) {
    // A baseline may be brought up to date in place.
    if (format == OutputFormat::kBaseline || !options.baseline.has_value()) continue;
    WARPSAN_RETURN_IF_ERROR(CheckDistinct({path}, {*options.baseline}));
  }
  if (options.log.has_value() && options.baseline.has_value()) {
    WARPSAN_RETURN_IF_ERROR(CheckDistinct({*options.log}, {*options.baseline}));
  }
  if (options.detect_level == Level::kError && options.baseline.has_value() &&
      options.outputs.contains(OutputFormat::kBaseline)) {
    return absl::InvalidArgumentError(
        "with --racecheck-detect-level error, the new baseline would lose the old one's warnings");
  }
  return CheckDistinct(options.WrittenFiles(), kept);
}

// The files are written even if the text has lost its reader. Unlike an ignored signal, a handler
// is not passed on to the program.
void SurviveFailedWrites() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool IsOutputApartFromErrors() {
  struct stat out {};
  struct stat errors {};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         (out.st_dev != errors.st_dev || out.st_ino != errors.st_ino);
}

}  // namespace

Reporter::Reporter(const ReportOptions& options)
    : options_(options),
      findings_(SourceFiles(options.source_roots)),
      printer_(findings_, log_.stream(), options.print) {
  findings_.IgnoreBelow(options.detect_level);
  if (options.allows_incomplete) findings_.ExcuseAllGaps();
  if (!options.verbose) return;
  findings_.ListenToLaunches([this](const auto&... launch) { printer_.Launch(launch...); });
}

absl::StatusOr<std::unique_ptr<Reporter>> Reporter::Create(
    const ReportOptions& options, std::vector<std::filesystem::path> kept) {
  WARPSAN_RETURN_IF_ERROR(CheckFiles(options, std::move(kept)));
  SurviveFailedWrites();
  std::unique_ptr<Reporter> reporter(new Reporter(options));
  WARPSAN_RETURN_IF_ERROR(reporter->Open());
  return reporter;
}

absl::Status Reporter::Open() {
  WARPSAN_ASSIGN_OR_RETURN(triage_, Triage::Load(options_.suppressions, options_.baseline,
                                                 !options_.reports_library_races));
  findings_.UseTriage(*triage_);
  for (const auto& [format, path] : options_.outputs) {
    WARPSAN_RETURN_IF_ERROR(outputs_.Add(format, path));
  }
  if (options_.log.has_value()) WARPSAN_RETURN_IF_ERROR(log_.Open(*options_.log));
  if (!options_.ignored.empty()) {
    printer_.Note("note: racecheck's " + absl::StrJoin(options_.ignored, ", ") +
                  (options_.ignored.size() == 1 ? " has" : " have") + " no effect here");
  }
  for (const std::string& note : triage_->notes()) printer_.Note("note: " + note);
  return absl::OkStatus();
}

int Reporter::Finish(int program_status) {
  const auto fail = [&](const absl::Status& status) {
    if (!status.ok()) findings_.AddFailure(std::string(status.message()));
  };
  const auto conclude = [&] {
    RunResult result = findings_.Result(options_.print.level);
    result.fell_short = FellShort(result.summary, options_.exit);
    result.program_status = program_status;
    result.exit_status = ExitStatus(result.summary, program_status, options_.exit);
    return result;
  };
  printer_.CatchUp();
  fail(log_.status());
  if (program_status != 0 || EndedBadly(findings_.Summarize(), options_.exit)) {
    if (const auto baseline = outputs_.Drop(OutputFormat::kBaseline)) {
      printer_.Note(baseline->string() + " is not written, as the run did not end well");
    }
  }
  outputs_.Write(conclude, fail);
  const bool log_was_whole = log_.status().ok();
  const std::string verdict = printer_.Finish(findings_.Summarize(), program_status, options_.exit);
  if (log_was_whole && !log_.status().ok()) {
    fail(log_.status());
    outputs_.Write(conclude, fail);
    printer_.CatchUp();
  }
  // racecheck prints there, so that is where a script may look.
  const bool is_taken = std::ranges::any_of(options_.outputs, [](const auto& output) {
    return output.second == "/dev/stdout" || output.second == "/dev/fd/1";
  });
  if (!options_.log.has_value() && !is_taken && IsOutputApartFromErrors()) {
    WriteAll(STDOUT_FILENO, verdict);
  }
  return ExitStatus(findings_.Summarize(), program_status, options_.exit);
}

}  // namespace warpsan
