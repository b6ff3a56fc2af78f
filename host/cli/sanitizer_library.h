// Chooses the Sanitizer API's library for the application.

#ifndef WARPSAN_HOST_CLI_SANITIZER_LIBRARY_H_
#define WARPSAN_HOST_CLI_SANITIZER_LIBRARY_H_

#include <filesystem>

#include "host/base/status.h"

namespace warpsan {

// The one that the environment names, or else the newest in the usual places. NotFound if there is
// none at all. It forks, so no other thread may run yet.
absl::StatusOr<std::filesystem::path> FindSanitizerLibrary();

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_SANITIZER_LIBRARY_H_
