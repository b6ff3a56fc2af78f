#include "host/base/output_file.h"

#include <fcntl.h>

#include <cstdio>
#include <string>
#include <system_error>

namespace warpsan {

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::filesystem::path& path) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  file->path_ = path;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  const bool direct = exists(status) && !is_regular_file(status);
  if (!direct) file->temporary_ = path.string() + "." + std::to_string(getpid()) + ".part";
  file->fd_ = UniqueFd(open((direct ? path : file->temporary_).c_str(),
                            O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file->fd_.valid()) return ErrnoStatus("cannot write " + path.string());
  return file;
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status OutputFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd_.get(), bytes.data(), bytes.size());
    if (written < 0) return ErrnoStatus("cannot write " + path_.string());
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Commit() {
  if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    return ErrnoStatus("cannot write " + path_.string());
  }
  temporary_.clear();
  return absl::OkStatus();
}

}  // namespace warpsan
