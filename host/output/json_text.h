// JSON that is put together as text. A tree of values takes several times as long to build and
// print, which counts when a run has 100,000 reports.

#ifndef WARPSAN_HOST_OUTPUT_JSON_TEXT_H_
#define WARPSAN_HOST_OUTPUT_JSON_TEXT_H_

#include <algorithm>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace warpsan {

// One whole value, on one line.
class JsonText {
 public:
  using Member = std::pair<std::string_view, JsonText>;

  JsonText() : text_("null") {}

  // NOLINTBEGIN(google-explicit-constructor): an object is written as a list of plain values.
  JsonText(bool value) : text_(value ? "true" : "false") {}
  JsonText(std::integral auto value) : text_(std::to_string(value)) {}
  JsonText(const char* value) : JsonText(std::string_view(value)) {}
  JsonText(const std::string& value) : JsonText(std::string_view(value)) {}

  // Bytes that are not UTF-8 become U+FFFD.
  JsonText(std::string_view value) {
    if (std::ranges::all_of(value, StandsForItself)) {
      text_.reserve(value.size() + 2);
      text_.append(1, '"').append(value).push_back('"');
    } else {
      text_ = nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
  }
  // NOLINTEND(google-explicit-constructor)

  // An object or an array leaves this out.
  static JsonText Absent() { return Verbatim(""); }

  // The keys must need no escaping.
  static JsonText Object(std::initializer_list<Member> members) {
    size_t size = 2;
    for (const auto& [key, value] : members) size += key.size() + value.text_.size() + 4;
    std::string text = "{";
    text.reserve(size);
    for (const auto& [key, value] : members) {
      if (value.text_.empty()) continue;
      text.append(text.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value.text_);
    }
    text += '}';
    return Verbatim(std::move(text));
  }

  template <typename Range = std::initializer_list<JsonText>, typename Convert = std::identity>
  static JsonText Array(const Range& range, Convert convert = {}) {
    std::string text;
    AppendArray(text, range, convert, "");
    return Verbatim(std::move(text));
  }

  // For an array that is too long to be copied. `indent` goes before each element.
  template <typename Range, typename Convert>
  static void AppendArray(std::string& out, const Range& range, Convert convert,
                          std::string_view indent) {
    out += '[';
    const size_t start = out.size();
    for (const auto& element : range) {
      const JsonText& value = convert(element);
      if (value.text_.empty()) continue;
      out.append(out.size() > start ? "," : "").append(indent).append(value.text_);
    }
    out += ']';
  }

  const std::string& text() const { return text_; }

 private:
  static bool StandsForItself(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

  static JsonText Verbatim(std::string text) {
    JsonText value;
    value.text_ = std::move(text);
    return value;
  }

  std::string text_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JSON_TEXT_H_
