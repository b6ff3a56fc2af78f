#include "host/triage/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "host/base/posix.h"
#include "host/base/status.h"

namespace warpsan {

absl::StatusOr<InputFile> InputFile::Read(const std::filesystem::path& path, size_t max_mebibytes) {
  InputFile file = {.name = path.string()};
  std::string& text = file.text;
  const auto refuse = [&](const std::string& why) {
    return absl::InvalidArgumentError(absl::StrCat(file.name, ": ", why));
  };
  const size_t limit = max_mebibytes << 20;
  const std::string too_long = absl::StrCat("it is longer than ", max_mebibytes, " MiB");

  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status = {};
  if (!fd.valid() || fstat(fd.get(), &status) != 0) return ErrnoStatus(file.name);
  if (static_cast<size_t>(status.st_size) > limit) return refuse(too_long);
  text.reserve(status.st_size);
  std::vector<char> buffer(1 << 16);
  while (const ssize_t count = read(fd.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return ErrnoStatus(file.name);
    if (text.size() + count > limit) return refuse(too_long);
    text.append(buffer.data(), count);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      return refuse("it is UTF-16; save it as UTF-8");
    }
    if (text.find('\0', text.size() - count) != std::string::npos) {
      return refuse("it is binary or UTF-16, not UTF-8 text");
    }
  }
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  // Files that were joined with `cat` have a mark at the start of each part.
  absl::StrReplaceAll({{"\n\xEF\xBB\xBF", "\n"}}, &text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return file;
}

bool InputFile::StartsWith(char c) const {
  const auto first = std::ranges::find_if_not(text, absl::ascii_isspace);
  return first != text.end() && *first == c;
}

std::string InputFile::At(int line, std::string_view message) const {
  return absl::StrCat(name, ":", line, ": ", std::string(message));
}

absl::Status InputFile::ForEachLine(
    absl::FunctionRef<absl::Status(int, std::string_view)> visit) const {
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\f\v"), absl::SkipEmpty());
    words.erase(std::ranges::find(words, '#', &absl::string_view::front), words.end());
    if (words.empty()) continue;
    const absl::Status status = visit(number, absl::StrJoin(words, " "));
    if (!status.ok()) return {status.code(), At(number, std::string(status.message()))};
  }
  return absl::OkStatus();
}

}  // namespace warpsan
