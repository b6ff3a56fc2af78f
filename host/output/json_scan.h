// Reads a JSON document that is mostly one long array, with only one element of it in memory.

#ifndef WARPSAN_HOST_OUTPUT_JSON_SCAN_H_
#define WARPSAN_HOST_OUTPUT_JSON_SCAN_H_

#include <functional>
#include <string_view>

#include "absl/status/status.h"
#include "host/output/json_value.h"

namespace warpsan {

// Gives each element of the top-level member `array` to `take`, and leaves the rest in `tree`.
// The error is one of syntax, and names its line.
absl::Status ScanJson(std::string_view text, std::string_view array,
                      const std::function<void(JsonValue)>& take, JsonTree& tree);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JSON_SCAN_H_
