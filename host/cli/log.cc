#include "host/cli/log.h"

#include <fcntl.h>

#include "host/base/output_file.h"

namespace warpsan {

absl::Status Log::Open(const std::filesystem::path& path) {
  path_ = path;
  const int start = NamesOpenFile(path) ? 0 : O_CREAT | O_TRUNC;
  file_ = UniqueFd(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | start, 0666));
  return file_.valid() ? absl::OkStatus() : ErrnoStatus("cannot write " + path.string());
}

// What the file does not take goes to standard error, so that it is not lost.
int Log::sync() {
  if (file_.valid() && !WriteAll(file_.get(), view())) {
    status_ = ErrnoStatus("cannot write " + path_.string());
    file_ = UniqueFd();
  }
  if (!file_.valid()) WriteAll(STDERR_FILENO, view());
  str({});
  return 0;
}

}  // namespace warpsan
