// `warpsan provoke`. It returns warpsan's exit status, or why it did not begin.

#ifndef WARPSAN_HOST_CLI_PROVOKE_COMMAND_H_
#define WARPSAN_HOST_CLI_PROVOKE_COMMAND_H_

#include "host/base/status.h"
#include "host/cli/options.h"

namespace warpsan {

absl::StatusOr<int> Execute(const ProvokeOptions& options);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_PROVOKE_COMMAND_H_
