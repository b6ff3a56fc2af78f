#include "host/output/markup.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "host/base/text.h"
#include "host/output/json_text.h"

namespace warpsan {

std::string LegalText(const std::string& text) {
  if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; })) {
    return text;
  }
  std::string printable;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    printable.append(Printable(text.substr(start, end - start))).append(text, end, 1);
    start = end + 1;
  }
  const auto valid = nlohmann::json::parse(JsonText(printable).text()).get<std::string>();
  return absl::StrReplaceAll(valid, {{"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}});
}

std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(
      LegalText(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

}  // namespace warpsan
