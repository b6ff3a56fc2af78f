#include "host/report/source_files.h"

#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace warpsan {
namespace {

constexpr size_t kMaxLineLength = 200;

bool IsFile(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

}  // namespace

std::filesystem::path SourceFiles::Find(const std::filesystem::path& file) const {
  const std::string relative = file.relative_path().string();
  for (size_t tail = 0; tail < relative.size(); ++tail) {
    if (tail != 0 && relative[tail - 1] != '/') continue;
    for (const std::filesystem::path& root : roots_) {
      if (IsFile(root / relative.substr(tail))) return root / relative.substr(tail);
    }
  }
  return file;
}

std::optional<std::string> SourceFiles::Line(const std::string& file, int line) const {
  const std::filesystem::path path = Find(file);
  if (line < 1 || !IsFile(path)) return std::nullopt;
  std::ifstream stream(path);
  std::string text;
  for (int number = 0; number < line; ++number) {
    if (!std::getline(stream, text)) return std::nullopt;
  }
  text = std::string(absl::StripPrefix(absl::StripTrailingAsciiWhitespace(text), "\xEF\xBB\xBF"));
  if (text.size() > kMaxLineLength) text = text.substr(0, kMaxLineLength) + "...";
  return text;
}

}  // namespace warpsan
