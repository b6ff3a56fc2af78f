// The inverse of FormatJson.

#ifndef WARPSAN_HOST_OUTPUT_JSON_READER_H_
#define WARPSAN_HOST_OUTPUT_JSON_READER_H_

#include <filesystem>
#include <string_view>

#include "absl/status/statusor.h"
#include "host/report/report.h"

namespace warpsan {

// Whatever this accepts, every format can print. Unknown fields are ignored. An error names the
// line or the field, and reads well after a file's name and a colon.
//
// What the JSON lacks is left at its default: the ids of stacks, an access's traits other than its
// strength, and a step's library frames. A variable's name stays demangled.
absl::StatusOr<RunResult> ParseJsonReport(std::string_view text);

// Its error names the file.
absl::StatusOr<RunResult> ReadJsonReport(const std::filesystem::path& path);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JSON_READER_H_
