// The switches of one command. Its timers are printed when it ends.

#ifndef WARPSAN_HOST_CLI_COMMAND_SWITCHES_H_
#define WARPSAN_HOST_CLI_COMMAND_SWITCHES_H_

#include <iostream>

#include "host/cli/options.h"
#include "host/engine/switches.h"

namespace warpsan {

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

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_COMMAND_SWITCHES_H_
