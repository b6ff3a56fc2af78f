// The program that warpsan runs, the processes that it starts, and the signals meant for them.

#ifndef WARPSAN_HOST_COLLECTOR_COMMAND_H_
#define WARPSAN_HOST_COLLECTOR_COMMAND_H_

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "host/base/posix.h"
#include "host/base/status.h"
#include "host/collector/descendants.h"

namespace warpsan {

// From its construction on, signals that would end this process go to the program instead, so that
// the report still comes out. A thread of its own passes them on, as an analysis may take long. It
// must be made before any other thread is.
//
// The run is stopped when it times out, and when the program has ended and a signal has asked for
// that. Every process that is left then gets SIGTERM, and some seconds later SIGKILL.
class Command {
 public:
  struct State {
    std::optional<int> status;  // Once the program has ended: its exit status, or 128 + the signal.
    size_t survivors = 0;       // The processes that outlive it.
    bool stopped = false;       // Nothing more is to be waited for.
    std::string failure;        // Why the run may not have done all that it would have.
  };

  Command();

  // `variables` are added to the environment. NotFound if there is no such program.
  absl::Status Start(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& variables,
                     std::optional<std::chrono::duration<double>> timeout);

  pid_t pid() const { return pid_; }
  State state() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Supervise(std::optional<std::chrono::duration<double>> timeout, const std::stop_token& stop);
  void PassOnSignals();
  void Reap();
  void Stop(const std::string& reason);

  sigset_t original_mask_{};
  UniqueFd signals_;
  Descendants descendants_;
  pid_t pid_ = -1;

  bool asked_to_end_ = false;
  std::optional<Clock::time_point> stop_began_;
  mutable std::mutex mutex_;
  State state_;
  std::jthread supervisor_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_COMMAND_H_
