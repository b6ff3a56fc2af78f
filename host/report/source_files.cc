#include "host/report/source_files.h"

#include <algorithm>
#include <fstream>
#include <system_error>

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace warpsan {
namespace {

constexpr size_t kMaxLineLength = 200;

bool IsFile(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

// Empty if it cannot be read.
std::string ContentOf(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = file_size(path, error);
  if (error || size > SourceFiles::kMaxFileBytes) return "";
  std::string text(size, '\0');
  std::ifstream stream(path, std::ios::binary);
  text.resize(stream.read(text.data(), static_cast<std::streamsize>(size)).gcount());
  return text;
}

std::string Shown(absl::string_view line) {
  std::string text(line.substr(0, kMaxLineLength));
  return line.size() > kMaxLineLength ? text + "..." : text;
}

absl::string_view WithoutComment(absl::string_view line) { return line.substr(0, line.find("//")); }

std::string CodeOf(absl::string_view line) {
  std::string code(WithoutComment(line));
  std::erase_if(code, absl::ascii_isspace);
  return code;
}

absl::string_view LastIdentifier(absl::string_view text) {
  text = absl::StripTrailingAsciiWhitespace(text);
  size_t start = text.size();
  while (start > 0 && (absl::ascii_isalnum(text[start - 1]) || text[start - 1] == '_')) --start;
  return text.substr(start);
}

}  // namespace

struct SourceFiles::File {
  using CodeAt = std::pair<size_t, int>;  // The hash of a line's code, and the line's number.

  explicit File(std::string content) : text(std::move(content)) {
    if (text.empty()) return;
    const absl::string_view body = absl::StripSuffix(absl::StripPrefix(text, "\xEF\xBB\xBF"), "\n");
    for (const absl::string_view line : absl::StrSplit(body, '\n')) {
      lines.push_back(absl::StripTrailingAsciiWhitespace(line));
      const int number = static_cast<int>(lines.size());
      codes.emplace_back(absl::HashOf(CodeOf(line)), number);
      const absl::string_view code = WithoutComment(line);
      for (size_t at = code.find('('); at != code.npos; at = code.find('(', at + 1)) {
        first_mentions.try_emplace(LastIdentifier(code.substr(0, at)), number);
      }
    }
    std::ranges::sort(codes);
  }

  size_t bytes() const {
    return sizeof(File) + text.size() + lines.capacity() * (sizeof(lines[0]) + sizeof(CodeAt)) +
           first_mentions.capacity() * sizeof(*first_mentions.begin());
  }

  const std::string text;
  std::vector<absl::string_view> lines;
  std::vector<CodeAt> codes;                                   // Sorted.
  absl::flat_hash_map<absl::string_view, int> first_mentions;  // Of each name before a `(`.
};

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

const SourceFiles::File* SourceFiles::Open(const std::string& file, int line) const {
  auto cached = cache_.find(file);
  if (cached == cache_.end()) {
    auto read = std::make_shared<const File>(ContentOf(Find(file)));
    const size_t bytes = file.size() + read->bytes();
    if (cached_bytes_ + bytes > cache_bytes_) {
      cache_.clear();
      cached_bytes_ = 0;
    }
    cached_bytes_ += bytes;
    cached = cache_.emplace(file, std::move(read)).first;
  }
  const File* source = cached->second.get();
  return line >= 1 && line <= std::ssize(source->lines) ? source : nullptr;
}

std::optional<std::string> SourceFiles::Line(const std::string& file, int line) const {
  const File* source = Open(file, line);
  if (source == nullptr) return std::nullopt;
  return Shown(source->lines[line - 1]);
}

Excerpt SourceFiles::Around(const std::string& file, int line) const {
  const File* source = Open(file, line);
  if (source == nullptr) return {};
  Excerpt excerpt = {.first_line = std::max(1, line - kContextLines)};
  const int last = std::min(line + kContextLines, static_cast<int>(source->lines.size()));
  for (int number = excerpt.first_line; number <= last; ++number) {
    excerpt.lines.push_back(Shown(source->lines[number - 1]));
  }
  return excerpt;
}

std::optional<LineIdentity> SourceFiles::Identify(const std::string& file, int line,
                                                  std::string_view function) const {
  const File* source = Open(file, line);
  if (source == nullptr) return std::nullopt;
  LineIdentity identity = {.code = CodeOf(source->lines[line - 1])};
  // Counting from the first mention, not the nearest, tells overloads apart.
  int start = 1;
  const auto mention = source->first_mentions.find(std::string(function));
  if (!function.empty() && mention != source->first_mentions.end() && mention->second <= line) {
    identity.function = function;
    start = mention->second;
  }
  const size_t hash = absl::HashOf(identity.code);
  identity.earlier_twins =
      static_cast<int>(std::ranges::lower_bound(source->codes, File::CodeAt(hash, line)) -
                       std::ranges::lower_bound(source->codes, File::CodeAt(hash, start)));
  return identity;
}

}  // namespace warpsan
