// Finds the libraries that go into the application.

#ifndef WARPSAN_HOST_CLI_INSTALLATION_H_
#define WARPSAN_HOST_CLI_INSTALLATION_H_

#include <filesystem>
#include <optional>

#include "host/base/status.h"

namespace warpsan {

// Ours, at a fixed place relative to the running program.
absl::StatusOr<std::filesystem::path> FindInjectedLibrary();

// The toolkit's libsanitizer-public.so. If it is in none of the usual places, the application's
// dynamic loader may still find it.
std::optional<std::filesystem::path> FindSanitizerLibrary();

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_INSTALLATION_H_
