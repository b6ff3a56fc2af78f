#include "host/cli/live_runs.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "host/base/text.h"
#include "host/cli/installation.h"
#include "host/cli/sanitizer_library.h"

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

}  // namespace

LiveRuns::LiveRuns(const RunOptions& options, RecordingWriter* recording, bool repeats)
    : options_(options),
      recording_(recording),
      switches_(options.developer),
      gpus_(options.memory),
      beacons_(switches_.get().optimizations.Has(Optimization::kBeaconCache)
                   ? BeaconCache::kDefaultBytes
                   : 0),
      progress_(options.report.progress) {
  if (repeats) input_.emplace();
}

absl::StatusOr<int> LiveRuns::Run(Findings& findings, Printer& printer, SteeredRun& steered,
                                  int output) {
  // The outputs are written all the same: those of an earlier run would pass for this one's.
  const auto give_up = [&](const absl::Status& status) {
    ProcessFeed(0, 0, findings, recording_).Emit(CheckFailed{std::string(status.message())});
    may_go_on_ = false;
    return 0;
  };
  rendezvous_.reset();
  command_.reset();
  const absl::StatusOr<std::filesystem::path> sanitizer = FindSanitizerLibrary();
  Command& command = command_.emplace();
  auto rendezvous = Rendezvous::Create();
  if (!rendezvous.ok()) return give_up(rendezvous.status());
  rendezvous_ = *std::move(rendezvous);
  findings.TellTests(RunningTests(rendezvous_->directory() / RunningTests::kDirectoryName));
  auto variables = InjectionVariables(sanitizer, *rendezvous_);
  if (!variables.ok()) return give_up(variables.status());
  if (steered.steering().loads_kernels_early) (*variables)["CUDA_MODULE_LOADING"] = "EAGER";
  WARPSAN_RETURN_IF_ERROR(command.Start(options_.command, *variables, options_.timeout,
                                        {(input_ ? input_->Start() : UniqueFd()).get(), output}));

  const Collected collected = Collect(command, *rendezvous_,
                                      {gpus_, findings, printer, progress_, options_.selection,
                                       switches_.get(), recording_, steered, beacons_});
  ProgressLine::Hide();
  is_stuck_ = collected.is_stuck;
  may_go_on_ = !command.state().interrupted.has_value();
  return collected.program_status;
}

int LiveRuns::End(int status) {
  if (command_.has_value() && command_->state().interrupted.has_value()) {
    if (const int program_status = command_->AwaitStop(); program_status != 0)
      status = program_status;
  }
  if (!is_stuck_) return status;
  rendezvous_->RemoveDirectory();
  _exit(status);
}

int LiveRuns::Refuse(const absl::Status& status) {
  spdlog::error("{}", Printable(std::string(status.message())));
  return absl::IsNotFound(status) ? kExitNotFound : kExitCannotExecute;
}

}  // namespace warpsan
