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

// As posix_spawn takes them, with a null at the end. They point into `strings`.
std::vector<char*> PointersTo(const std::vector<std::string>& strings);

// From its construction on, signals that would end this process go to the program instead, so that
// the report still comes out. A thread of its own passes them on, as an analysis may take long. The
// first must be made before any other thread is.
//
// A timeout or such a signal *interrupts* the run, which ends the check. The run is *stopped* when
// it times out, and when the program has ended after such a signal. Every process that is left then
// gets SIGTERM, and some seconds later SIGKILL.
class Command {
 public:
  using Clock = std::chrono::steady_clock;

  struct State {
    bool WasInterruptedBefore(Clock::duration ago) const {
      return interrupted.has_value() && Clock::now() - *interrupted >= ago;
    }

    std::optional<int> status;  // Once the program has ended: its exit status, or 128 + the signal.
    size_t survivors = 0;       // The processes that outlive it.
    std::optional<Clock::time_point> interrupted;
    std::optional<Clock::time_point> stop_began;
    bool stopped = false;  // Nothing more is to be waited for.
    std::string failure;   // Why it was interrupted.
  };

  Command();

  // With -1, the program gets ours.
  struct Streams {
    int input;
    int output;  // For its errors too.
  };

  // `variables` are added to the environment. NotFound if there is no such program.
  absl::Status Start(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& variables,
                     std::optional<std::chrono::duration<double>> timeout,
                     Streams streams = {-1, -1});

  pid_t pid() const { return pid_; }
  State state() const;

  // After an interruption, waits until the run has stopped. Returns the program's status.
  int AwaitStop() const;

 private:
  void Supervise(std::optional<std::chrono::duration<double>> timeout, const std::stop_token& stop);
  void PassOnSignals();
  void Reap();
  void Interrupt(const std::string& reason);
  void Stop();

  sigset_t original_mask_{};
  UniqueFd signals_;
  Descendants descendants_;
  pid_t pid_ = -1;

  mutable std::mutex mutex_;
  State state_;
  std::jthread supervisor_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_COMMAND_H_
