// The program that warpsan runs, and the signals that are meant for it.

#ifndef WARPSAN_HOST_COLLECTOR_COMMAND_H_
#define WARPSAN_HOST_COLLECTOR_COMMAND_H_

#include <sys/types.h>

#include <csignal>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/posix.h"
#include "host/base/status.h"

namespace warpsan {

// From its construction on, signals that would end this process are read from fd() instead, so that
// the report still comes out. It must be made before any thread is.
class Command {
 public:
  Command();

  // `variables` are added to the environment. NotFound if there is no such program.
  absl::Status Start(const std::vector<std::string>& arguments,
                     const std::map<std::string, std::string>& variables);

  // Readable when HandleSignals has work.
  int fd() const { return signals_.get(); }
  void HandleSignals();

  // Once it has ended: its exit status, or 128 + N after signal N.
  std::optional<int> status() const { return status_; }

  // Whether a signal asked warpsan to end after the program had.
  bool interrupted() const { return interrupted_; }

 private:
  sigset_t original_mask_{};
  UniqueFd signals_;
  pid_t pid_ = -1;
  std::optional<int> status_;
  bool interrupted_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_COMMAND_H_
