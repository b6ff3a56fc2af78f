#include "host/cli/reporter.h"

#include <iostream>

#include "host/report/json_format.h"

namespace warpsan {

Reporter::Reporter(const ReportOptions& options)
    : options_(options),
      findings_(SourceFiles(options.source_roots)),
      printer_(findings_, std::cerr, options.level, options.colour) {
  if (!options.verbose) return;
  findings_.ListenToLaunches(
      [](const auto&... launch) { std::cerr << TextFormat::Launch(launch...); });
}

absl::StatusOr<std::unique_ptr<Reporter>> Reporter::Create(const ReportOptions& options) {
  std::unique_ptr<Reporter> reporter(new Reporter(options));
  if (options.json.has_value()) {
    WARPSAN_ASSIGN_OR_RETURN(reporter->json_, OutputFile::Create(*options.json));
  }
  return reporter;
}

int Reporter::Finish(int program_status) {
  const auto conclude = [&]() -> RunResult {
    RunResult result = findings_.Result(options_.level);
    result.program_status = program_status;
    result.exit_status = ExitStatus(result.summary, program_status, options_.exit);
    return result;
  };
  if (json_ != nullptr) {
    absl::Status status = json_->Append(FormatJson(conclude()));
    if (status.ok()) status = json_->Commit();
    if (!status.ok()) findings_.AddFailure(std::string(status.message()));
  }
  const RunResult result = conclude();
  printer_.Finish(result.summary);
  return result.exit_status;
}

}  // namespace warpsan
