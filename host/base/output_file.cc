#include "host/base/output_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <system_error>
#include <tuple>

namespace warpsan {
namespace {

// Gives `file` the mode and the owners of the one that it will replace, as far as that is allowed.
void TakeOverAccess(const std::filesystem::path& replaced, const UniqueFd& file) {
  struct stat old {};
  if (stat(replaced.c_str(), &old) != 0) return;
  std::ignore = fchown(file.get(), ~uid_t{0}, old.st_gid);
  std::ignore = fchown(file.get(), old.st_uid, ~gid_t{0});
  fchmod(file.get(), old.st_mode & ACCESSPERMS);
}

}  // namespace

bool NamesOpenFile(const std::filesystem::path& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd";
}

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN) return false;
    // The program may have made a stream that we share non-blocking.
    if (pollfd wait = {fd, POLLOUT}; written < 0) poll(&wait, 1, -1);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::filesystem::path& path) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  file->path_ = path;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if ((exists(status) && !is_regular_file(status)) || NamesOpenFile(path)) {
    file->direct_ = true;
    file->fd_ = UniqueFd(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    if (exists(status)) file->path_ = canonical(path, ignored);  // A link stays a link.
    file->temporary_ = file->path_.string() + "." + std::to_string(getpid()) + ".part";
    file->fd_ =
        UniqueFd(open(file->temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  }
  if (!file->fd_.valid()) return ErrnoStatus("cannot write " + path.string());
  if (!file->direct_) TakeOverAccess(file->path_, file->fd_);
  return file;
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status OutputFile::Append(std::string_view bytes) {
  return WriteAll(fd_.get(), bytes) ? absl::OkStatus()
                                    : ErrnoStatus("cannot write " + path_.string());
}

absl::Status OutputFile::Commit() {
  // A network file system tells of a full disk only when the data is flushed.
  if (!temporary_.empty() &&
      (fsync(fd_.get()) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0)) {
    return ErrnoStatus("cannot write " + path_.string());
  }
  temporary_.clear();
  return absl::OkStatus();
}

}  // namespace warpsan
