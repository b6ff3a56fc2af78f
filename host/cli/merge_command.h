// warpsan merge.

#ifndef WARPSAN_HOST_CLI_MERGE_COMMAND_H_
#define WARPSAN_HOST_CLI_MERGE_COMMAND_H_

#include "host/base/status.h"
#include "host/cli/options.h"

namespace warpsan {

// Returns the exit status. An error is one of usage.
absl::StatusOr<int> Execute(const MergeOptions& options);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_MERGE_COMMAND_H_
