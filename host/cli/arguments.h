// Which words of a command line are options, values and the program's own.

#ifndef WARPSAN_HOST_CLI_ARGUMENTS_H_
#define WARPSAN_HOST_CLI_ARGUMENTS_H_

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "host/base/status.h"

namespace warpsan {

// Takes the command off the end of `arguments`: what follows "--", or starts at the first word that
// is no option and no option's value. So the program's own options are never read as ours.
std::vector<std::string> TakeCommand(const CLI::App& app, std::vector<std::string>& arguments);

// Makes each value a word of its own. Fails on an unknown option, and on one that is followed by
// another in place of its value. CLI11 would take the next word after those, and after `--json=`.
absl::StatusOr<std::vector<std::string>> SeparateValues(const CLI::App& app,
                                                        const std::vector<std::string>& arguments);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_ARGUMENTS_H_
