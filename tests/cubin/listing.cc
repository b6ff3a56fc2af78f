#include "tests/cubin/listing.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/support/process.h"

namespace warpsan {

std::string Between(const std::string& text, const std::string& open, const std::string& close) {
  const size_t start = text.find(open) + open.size();
  return text.substr(start, text.find(close, start) - start);
}

std::map<std::string, Listing> ListFunctions(const std::string& path) {
  std::map<std::string, Listing> functions;
  Listing* function = nullptr;
  Listed next;
  const std::string output = RunProgram({WARPSAN_NVDISASM, "-c", "-gi", path}).out;
  for (const absl::string_view raw : absl::StrSplit(output, '\n')) {
    const std::string line(absl::StripAsciiWhitespace(raw));
    if (line.starts_with(".section\t.text.")) function = &functions[Between(line, ".text.", ",")];
    if (function == nullptr) continue;
    if (line.starts_with("//## File")) {
      const std::filesystem::path file = Between(line, "\"", "\"");
      next.frames.push_back(file.lexically_normal().string() + ":" + Between(line, "line ", " "));
    } else if (line.ends_with(':')) {
      function->labels[line.substr(0, line.size() - 1)] =
          static_cast<int>(function->instructions.size());
    } else if (line.starts_with("/*") && line.ends_with(';')) {
      next.text = std::string(absl::StripAsciiWhitespace(Between(line, "*/", ";")));
      if (next.text.starts_with('@')) {
        next.guard = Between(next.text, "@", " ");
        next.text.erase(0, next.guard.size() + 2);
      }
      function->instructions.push_back(std::exchange(next, {}));
    }
  }
  return functions;
}

std::string MnemonicOf(const std::string& text) { return text.substr(0, text.find_first_of(". ")); }

bool IsOneOf(const std::string& text, std::initializer_list<std::string_view> mnemonics) {
  return std::ranges::find(mnemonics, MnemonicOf(text)) != mnemonics.end();
}

std::set<std::string> RegistersIn(const std::string& text) {
  std::set<std::string> names;
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" ,.![]+-~|"))) {
    const absl::string_view name = absl::StripPrefix(word, "U");
    if (name.size() > 1 && (name[0] == 'R' || name[0] == 'P') &&
        std::all_of(name.begin() + 1, name.end(), absl::ascii_isdigit)) {
      names.emplace(word);
    }
  }
  return names;
}

}  // namespace warpsan
