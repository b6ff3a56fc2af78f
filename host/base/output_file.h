// A file that appears whole or not at all.

#ifndef WARPSAN_HOST_BASE_OUTPUT_FILE_H_
#define WARPSAN_HOST_BASE_OUTPUT_FILE_H_

#include <filesystem>
#include <memory>
#include <string_view>

#include "host/base/posix.h"
#include "host/base/status.h"

namespace warpsan {

// Writes beside `path` until Commit, so a run that fails leaves an older file as it was. Anything
// but a regular file, such as /dev/stdout, is written directly.
class OutputFile {
 public:
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::filesystem::path& path);
  ~OutputFile();

  bool is_direct() const { return direct_; }

  absl::Status Append(std::string_view bytes);
  absl::Status Commit();

 private:
  OutputFile() = default;

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // Empty when writing directly, and after Commit.
  bool direct_ = false;
  UniqueFd fd_;
};

// Such a name may lead to a regular file that the program is writing too.
bool NamesOpenFile(const std::filesystem::path& path);

// Leaves errno set if it fails.
bool WriteAll(int fd, std::string_view bytes);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_OUTPUT_FILE_H_
