// Gives each of several runs of a command all of standard input.

#ifndef WARPSAN_HOST_CLI_REPEATED_INPUT_H_
#define WARPSAN_HOST_CLI_REPEATED_INPUT_H_

#include <sys/types.h>

#include <string>
#include <thread>

#include "host/base/posix.h"

namespace warpsan {

// A file is rewound. What a run has taken from a pipe is kept for the next. A terminal is left
// alone.
class RepeatedInput {
 public:
  RepeatedInput();

  // The next run's standard input, unless that is to be ours. The earlier run's ends.
  UniqueFd Start();

 private:
  void Feed(const UniqueFd& pipe, const std::stop_token& stop);

  const off_t start_;
  std::string kept_;
  std::jthread feeder_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_REPEATED_INPUT_H_
