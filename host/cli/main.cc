// warpsan: runs a command under the collector, replays a recording, or lists the kernels in a file.

#include <spdlog/cfg/helpers.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <exception>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "host/cli/inspect_command.h"
#include "host/cli/installation.h"
#include "host/cli/options.h"
#include "host/cli/reporter.h"
#include "host/collector/collector.h"
#include "host/recording/replay.h"

namespace warpsan {
namespace {

constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";

int Refuse(const absl::Status& status, int exit_status) {
  spdlog::error("{}", std::string(status.message()));
  return exit_status;
}

absl::Status CheckDistinct(const std::optional<std::filesystem::path>& json,
                           const std::optional<std::filesystem::path>& other) {
  std::error_code ignored;
  const auto resolved = [&](const std::filesystem::path& path) {
    return weakly_canonical(absolute(path, ignored), ignored);
  };
  if (!json.has_value() || !other.has_value() || resolved(*json) != resolved(*other)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("--json would overwrite " + other->string());
}

absl::StatusOr<std::map<std::string, std::string>> InjectionVariables(
    const Rendezvous& rendezvous) {
  if (const char* other = std::getenv(kInjectionVariable); other != nullptr && *other != '\0') {
    return absl::FailedPreconditionError(absl::StrCat(
        "CUDA takes one tool at a time, and ", kInjectionVariable, " already names ", other));
  }
  WARPSAN_ASSIGN_OR_RETURN(const std::filesystem::path library, FindInjectedLibrary());
  std::map<std::string, std::string> variables = {
      {kInjectionVariable, library}, {protocol::kDirectoryVariable, rendezvous.directory()}};
  if (const auto sanitizer = FindSanitizerLibrary())
    variables[protocol::kSanitizerVariable] = *sanitizer;
  return variables;
}

int Execute(const RunOptions& options) {
  Command command;
  if (const absl::Status status = CheckDistinct(options.report.json, options.record);
      !status.ok()) {
    return Refuse(status, kExitUsage);
  }
  const auto reporter = Reporter::Create(options.report);
  if (!reporter.ok()) return Refuse(reporter.status(), kExitUsage);
  absl::StatusOr<std::unique_ptr<RecordingWriter>> recording = nullptr;
  if (options.record.has_value()) recording = RecordingWriter::Create(*options.record);
  if (!recording.ok()) return Refuse(recording.status(), kExitUsage);

  const auto rendezvous = Rendezvous::Create();
  if (!rendezvous.ok()) return Refuse(rendezvous.status(), kExitCheckFailed);
  const auto variables = InjectionVariables(**rendezvous);
  if (!variables.ok()) return Refuse(variables.status(), kExitCheckFailed);
  if (const absl::Status status = command.Start(options.command, *variables); !status.ok()) {
    return Refuse(status, absl::IsNotFound(status) ? kExitNotFound : kExitCannotExecute);
  }

  GpuSet gpus(options.memory);
  Findings& findings = (*reporter)->findings();
  const int program_status =
      Collect(command, **rendezvous, {gpus, findings, (*reporter)->printer(), recording->get()});
  if (*recording != nullptr) {
    const absl::Status status = (*recording)->Finish(program_status);
    if (!status.ok()) findings.AddFailure(std::string(status.message()));
  }
  return (*reporter)->Finish(program_status);
}

int Execute(const ReplayOptions& options) {
  if (const absl::Status status = CheckDistinct(options.report.json, options.recording);
      !status.ok()) {
    return Refuse(status, kExitUsage);
  }
  const auto reader = RecordingReader::Open(options.recording);
  if (!reader.ok()) return Refuse(reader.status(), kExitUsage);
  const auto reporter = Reporter::Create(options.report);
  if (!reporter.ok()) return Refuse(reporter.status(), kExitUsage);

  const size_t half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  Findings& findings = (*reporter)->findings();
  const absl::StatusOr<int> program_status =
      Replay(**reader, options.memory_limit.value_or(half_of_memory), findings);
  if (!program_status.ok()) {
    const absl::Status& error = program_status.status();
    findings.AddFailure(
        absl::StrCat(options.recording.string(),
                     absl::IsResourceExhausted(error) ? " cannot be replayed: " : " is damaged: ",
                     error.message()));
  }
  return (*reporter)->Finish(program_status.value_or(0));
}

int Execute(const InspectOptions& options) {
  const absl::Status status = CheckDistinct(options.json, options.file);
  return status.ok() ? Inspect(options) : Refuse(status, kExitUsage);
}

int Execute(const EarlyExit& exit) { return exit.status; }

}  // namespace
}  // namespace warpsan

int main(int argc, char** argv) {
  try {
    spdlog::set_default_logger(spdlog::stderr_logger_st("warpsan"));
    spdlog::set_pattern("%n: %v");
    if (const char* level = std::getenv("WARPSAN_LOG")) {
      spdlog::set_pattern("%n: %T.%f %v");
      spdlog::cfg::helpers::load_levels(level);
    }
    return std::visit([](const auto& options) { return warpsan::Execute(options); },
                      warpsan::ParseOptions({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsan: check failed: %s\n", error.what());
    return warpsan::kExitCheckFailed;
  }
}
