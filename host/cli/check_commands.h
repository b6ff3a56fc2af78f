// The commands that check a program or its recording. Each returns warpsan's exit status, or why it
// did not begin.

#ifndef WARPSAN_HOST_CLI_CHECK_COMMANDS_H_
#define WARPSAN_HOST_CLI_CHECK_COMMANDS_H_

#include "host/base/status.h"
#include "host/cli/options.h"

namespace warpsan {

absl::StatusOr<int> Execute(const RunOptions& options);
absl::StatusOr<int> Execute(const ReplayOptions& options);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_CHECK_COMMANDS_H_
