// Finds the text of source lines.

#ifndef WARPSAN_HOST_REPORT_SOURCE_FILES_H_
#define WARPSAN_HOST_REPORT_SOURCE_FILES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace warpsan {

class SourceFiles {
 public:
  // A file is looked for under each root, by the longest tail of its path that exists there, and
  // then where it was compiled.
  explicit SourceFiles(std::vector<std::filesystem::path> roots) : roots_(std::move(roots)) {}

  // Without trailing white space, and cut if it is very long.
  std::optional<std::string> Line(const std::string& file, int line) const;

 private:
  std::filesystem::path Find(const std::filesystem::path& file) const;

  std::vector<std::filesystem::path> roots_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_SOURCE_FILES_H_
