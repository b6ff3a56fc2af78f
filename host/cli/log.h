// Where the text goes: standard error, or a file that can be read while it grows.

#ifndef WARPSAN_HOST_CLI_LOG_H_
#define WARPSAN_HOST_CLI_LOG_H_

#include <filesystem>
#include <ostream>
#include <sstream>

#include "host/base/posix.h"
#include "host/base/status.h"

namespace warpsan {

// Text goes out in one write for each flush, so the reports of ranks that share a pipe stay whole.
class Log : private std::stringbuf {
 public:
  absl::Status Open(const std::filesystem::path& path);

  std::ostream& stream() { return stream_; }

  // Of the writes to the file.
  const absl::Status& status() const { return status_; }

 private:
  int sync() override;

  std::filesystem::path path_;
  UniqueFd file_;
  absl::Status status_;
  std::ostream stream_{this};
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_LOG_H_
