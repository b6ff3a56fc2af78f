// Finds the libraries that go into the application.

#ifndef WARPSAN_HOST_CLI_INSTALLATION_H_
#define WARPSAN_HOST_CLI_INSTALLATION_H_

#include <filesystem>
#include <optional>

#include "host/base/status.h"

namespace warpsan {

// Names the library that the driver loads.
inline constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";

// Fails if the environment injects a tool already.
absl::Status CheckNoOtherTool();

// Ours, at a fixed place relative to the running program.
absl::StatusOr<std::filesystem::path> FindInjectedLibrary();

// The toolkit's libsanitizer-public.so. If it is in none of the usual places, the application's
// dynamic loader may still find it.
std::optional<std::filesystem::path> FindSanitizerLibrary();

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_INSTALLATION_H_
