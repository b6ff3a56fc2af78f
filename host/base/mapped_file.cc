#include "host/base/mapped_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <string>

namespace warpsan {

absl::StatusOr<MappedFile> MappedFile::Open(const std::filesystem::path& path) {
  const std::string action = "cannot read " + path.string();
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (!file.valid() || fstat(file.get(), &status) != 0) return ErrnoStatus(action);
  if (S_ISDIR(status.st_mode)) return absl::ErrnoToStatus(EISDIR, action);
  if (!S_ISREG(status.st_mode)) return absl::InvalidArgumentError(action + ": not a regular file");
  if (status.st_size == 0) return absl::InvalidArgumentError(path.string() + " is empty");
  void* address = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) return ErrnoStatus(action);
  return MappedFile(static_cast<char*>(address), status.st_size);
}

}  // namespace warpsan
