// Finds the text of source lines.

#ifndef WARPSAN_HOST_REPORT_SOURCE_FILES_H_
#define WARPSAN_HOST_REPORT_SOURCE_FILES_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "host/report/report.h"

namespace warpsan {

// What tells a line from the others of its file, wherever it has moved.
struct LineIdentity {
  friend bool operator==(const LineIdentity&, const LineIdentity&) = default;

  std::string code;      // Without white space and without a `//` comment.
  std::string function;  // Empty unless the file names it, at or above the line.
  // How many lines have the same code, from the function's first mention, or else from the top.
  int earlier_twins = 0;
};

// Reads a file once, and keeps it while there is room. Not for several threads at once.
class SourceFiles {
 public:
  static constexpr int kContextLines = 4;
  static constexpr size_t kMaxFileBytes = 16 << 20;  // A longer file counts as unreadable.

  // A file is looked for under each root, by the longest tail of its path that exists there, and
  // then where it was compiled.
  explicit SourceFiles(std::vector<std::filesystem::path> roots, size_t cache_bytes = 128 << 20)
      : roots_(std::move(roots)), cache_bytes_(cache_bytes) {}

  // Without trailing white space, and cut if it is very long.
  std::optional<std::string> Line(const std::string& file, int line) const;

  // That line and kContextLines on either side. Empty where Line gives nothing.
  Excerpt Around(const std::string& file, int line) const;

  // `function` is an identifier: the name of the function that the line is thought to be in.
  std::optional<LineIdentity> Identify(const std::string& file, int line,
                                       std::string_view function) const;

 private:
  struct File;

  std::filesystem::path Find(const std::filesystem::path& file) const;
  // Null unless it has that line. Valid until the next call.
  const File* Open(const std::string& file, int line) const;

  std::vector<std::filesystem::path> roots_;
  size_t cache_bytes_;
  mutable absl::flat_hash_map<std::string, std::shared_ptr<const File>> cache_;
  mutable size_t cached_bytes_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_SOURCE_FILES_H_
