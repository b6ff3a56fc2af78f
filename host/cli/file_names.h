// The names of the files that a command reads and writes.

#ifndef WARPSAN_HOST_CLI_FILE_NAMES_H_
#define WARPSAN_HOST_CLI_FILE_NAMES_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/status.h"

namespace warpsan {

// Replaces %p by our process id, %h by the host's name, %q{NAME} by that variable, and %% by %.
enum class UnsetVariable : uint8_t { kIsError, kIsEmpty };
absl::StatusOr<std::filesystem::path> ExpandFileName(const std::string& pattern,
                                                     UnsetVariable unset);

// The first path that names the same file as an earlier one.
std::optional<std::filesystem::path> FirstRepeated(const std::vector<std::filesystem::path>& paths);

// Fails if an output would take the place of an input, or of another output.
absl::Status CheckDistinct(const std::vector<std::filesystem::path>& outputs,
                           const std::vector<std::filesystem::path>& inputs);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_FILE_NAMES_H_
