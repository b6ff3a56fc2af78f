// Runs the user's command under a collector, once or several times in turn.

#ifndef WARPSAN_HOST_CLI_LIVE_RUNS_H_
#define WARPSAN_HOST_CLI_LIVE_RUNS_H_

#include <memory>
#include <optional>

#include "host/cli/command_switches.h"
#include "host/cli/options.h"
#include "host/cli/repeated_input.h"
#include "host/collector/collector.h"

namespace warpsan {

class LiveRuns {
 public:
  // `options` outlive this. `recording` may be null. `repeats` says that there may be several runs.
  LiveRuns(const RunOptions& options, RecordingWriter* recording, bool repeats);

  // Returns the program's status, or why it cannot be run. Any other trouble is a failure among the
  // findings. `output` is as in Command::Streams.
  absl::StatusOr<int> Run(Findings& findings, Printer& printer, SteeredRun& steered,
                          int output = -1);

  // False once a run has been interrupted, or could not be set up.
  bool may_go_on() const { return may_go_on_; }

  // Call it once the outputs are written, which must not wait for a program that takes its time
  // over a signal. Returns warpsan's exit status, or ends the process with it.
  int End(int status);

  // Says why the program cannot be run, and returns the exit status for that.
  static int Refuse(const absl::Status& status);

 private:
  const RunOptions& options_;
  RecordingWriter* recording_;
  std::optional<RepeatedInput> input_;
  std::optional<Command> command_;
  std::unique_ptr<Rendezvous> rendezvous_;
  const CommandSwitches switches_;
  GpuSet gpus_;
  BeaconCache beacons_;
  ProgressLine progress_;
  bool may_go_on_ = true;
  bool is_stuck_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_LIVE_RUNS_H_
