// warpsan inspect.

#ifndef WARPSAN_HOST_CLI_INSPECT_COMMAND_H_
#define WARPSAN_HOST_CLI_INSPECT_COMMAND_H_

#include "host/cli/options.h"

namespace warpsan {

// Lists a damaged file up to the damage. Returns warpsan's exit status.
int Inspect(const InspectOptions& options);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_INSPECT_COMMAND_H_
