// Finds the library that goes into the application.

#ifndef WARPSAN_HOST_CLI_INSTALLATION_H_
#define WARPSAN_HOST_CLI_INSTALLATION_H_

#include <filesystem>

#include "host/base/status.h"

namespace warpsan {

// Names the library that the driver loads.
inline constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";

// Fails if the environment injects a tool already.
absl::Status CheckNoOtherTool();

// With links followed; empty if there is no such file.
std::filesystem::path Resolve(const std::filesystem::path& path);

// It lies at a fixed place relative to the running program.
std::filesystem::path OwnLibraryDirectory();

absl::StatusOr<std::filesystem::path> FindInjectedLibrary();

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_INSTALLATION_H_
