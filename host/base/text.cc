#include "host/base/text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace warpsan {

std::string Printable(const std::string& text) {
  const auto is_wide_control = [&](size_t at) {
    return at < text.size() && text[at] == '\xc2' && (text[at + 1] & 0xE0) == 0x80;
  };
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((absl::ascii_iscntrl(c) && c != '\t') || is_wide_control(at) || is_wide_control(at - 1)) {
      absl::StrAppendFormat(&result, "\\x%02x", static_cast<uint8_t>(c));
    } else {
      result += c;
    }
  }
  return result;
}

std::string Grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string Counted(uint64_t count, const std::string& noun, const char* plural) {
  return absl::StrCat(Grouped(count), " ", noun, count == 1 ? "" : plural);
}

}  // namespace warpsan
