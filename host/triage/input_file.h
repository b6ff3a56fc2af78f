// A text file as people save it.

#ifndef WARPSAN_HOST_TRIAGE_INPUT_FILE_H_
#define WARPSAN_HOST_TRIAGE_INPUT_FILE_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace warpsan {

struct InputFile {
  // Refuses what is not text, or is longer than `max_mebibytes`. `path` may be a pipe.
  static absl::StatusOr<InputFile> Read(const std::filesystem::path& path, size_t max_mebibytes);

  // Apart from white space.
  bool StartsWith(char c) const;

  // "FILE:LINE: message".
  std::string At(int line, std::string_view message) const;

  // Visits each line that holds more than a comment: without that, and with single spaces between
  // its words. Stops at the first error, and puts the line's place before it.
  absl::Status ForEachLine(absl::FunctionRef<absl::Status(int, std::string_view)> visit) const;

  std::string name;
  std::string text;  // Without a byte-order mark, and with "\n" for every line end.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_INPUT_FILE_H_
