#include "host/cli/check_commands.h"

#include <spdlog/spdlog.h>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/cli/file_names.h"
#include "host/cli/installation.h"
#include "host/cli/reporter.h"
#include "host/cli/sanitizer_library.h"
#include "host/collector/collector.h"
#include "host/collector/process_feed.h"
#include "host/engine/switches.h"
#include "host/recording/replay.h"

namespace warpsan {
namespace {

absl::StatusOr<std::map<std::string, std::string>> InjectionVariables(
    const absl::StatusOr<std::filesystem::path>& sanitizer, const Rendezvous& rendezvous) {
  WARPSAN_RETURN_IF_ERROR(CheckNoOtherTool());
  WARPSAN_ASSIGN_OR_RETURN(const std::filesystem::path library, FindInjectedLibrary());
  std::map<std::string, std::string> variables = {
      {kInjectionVariable, library}, {protocol::kDirectoryVariable, rendezvous.directory()}};
  // With none at all, a command that makes no use of CUDA can still run.
  if (!absl::IsNotFound(sanitizer.status())) {
    WARPSAN_ASSIGN_OR_RETURN(variables[protocol::kSanitizerVariable], sanitizer);
  }
  return variables;
}

// The switches of one command. Its timers are printed when it ends.
class CommandSwitches {
 public:
  explicit CommandSwitches(const DeveloperOptions& options)
      : switches_{options.optimizations, options.timers ? &timers_ : nullptr} {}
  CommandSwitches(const CommandSwitches&) = delete;
  CommandSwitches& operator=(const CommandSwitches&) = delete;
  ~CommandSwitches() { timers_.Print(std::cerr); }

  const Switches& get() const { return switches_; }

 private:
  StepTimers timers_;
  Switches switches_;
};

}  // namespace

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

  const auto finish = [&](int program_status) {
    if (*recording != nullptr) {
      const absl::Status status = (*recording)->Finish(program_status);
      if (!status.ok()) findings.AddFailure(std::string(status.message()));
    }
    return reporter->Finish(program_status);
  };
  // The outputs are written all the same: those of an earlier run would pass for this one's.
  const auto give_up = [&](const absl::Status& status) {
    ProcessFeed(0, 0, findings, recording->get()).Emit(CheckFailed{std::string(status.message())});
    return finish(0);
  };
  const absl::StatusOr<std::filesystem::path> sanitizer = FindSanitizerLibrary();
  Command command;
  const auto rendezvous = Rendezvous::Create();
  if (!rendezvous.ok()) return give_up(rendezvous.status());
  findings.TellTests(RunningTests((*rendezvous)->directory() / RunningTests::kDirectoryName));
  const auto variables = InjectionVariables(sanitizer, **rendezvous);
  if (!variables.ok()) return give_up(variables.status());
  if (const absl::Status status = command.Start(options.command, *variables, options.timeout);
      !status.ok()) {
    spdlog::error("{}", Printable(std::string(status.message())));
    return absl::IsNotFound(status) ? kExitNotFound : kExitCannotExecute;
  }

  const CommandSwitches switches(options.developer);
  GpuSet gpus(options.memory);
  ProgressLine progress(options.report.progress);
  const Collected collected = Collect(command, **rendezvous,
                                      {gpus, findings, reporter->printer(), progress,
                                       options.selection, switches.get(), recording->get()});
  ProgressLine::Hide();
  int status = finish(collected.program_status);
  // The outputs must not wait for a program that takes its time over a signal.
  if (command.state().interrupted.has_value()) {
    if (const int program_status = command.AwaitStop(); program_status != 0)
      status = program_status;
  }
  if (!collected.is_stuck) return status;
  (*rendezvous)->RemoveDirectory();
  _exit(status);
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
