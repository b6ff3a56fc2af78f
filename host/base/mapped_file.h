// A file in memory. Of a large library only the pages that are looked at get read.

#ifndef WARPSAN_HOST_BASE_MAPPED_FILE_H_
#define WARPSAN_HOST_BASE_MAPPED_FILE_H_

#include <filesystem>
#include <string_view>

#include "host/base/posix.h"
#include "host/base/status.h"

namespace warpsan {

class MappedFile {
 public:
  // Refuses an empty file, and anything but a regular one.
  static absl::StatusOr<MappedFile> Open(const std::filesystem::path& path);

  std::string_view bytes() const { return {mapping_.get(), mapping_.get_deleter().bytes}; }

 private:
  MappedFile(char* address, size_t size) : mapping_(address, Unmap{size}) {}

  Mapping<char> mapping_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_MAPPED_FILE_H_
