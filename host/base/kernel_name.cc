#include "host/base/kernel_name.h"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace warpsan {
namespace {

constexpr size_t kHeadlineLength = 100;
constexpr size_t kNone = std::string_view::npos;

bool IsIdentifierCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// Takes a decimal length, and then that many characters, off the front.
std::optional<std::string_view> TakeCounted(std::string_view& text) {
  size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  const std::string_view rest = text.substr(end - text.data());
  if (error != std::errc() || length == 0 || length > rest.size()) return std::nullopt;
  text = rest.substr(length);
  return rest.substr(0, length);
}

std::string_view WithoutDecoration(std::string_view name) {
  if (const size_t callee = name.find('$', 1); name.starts_with('$') && callee != kNone) {
    name.remove_prefix(callee + 1);
  }
  // With -rdc, a static function is __nv_static_<length>_<its unit, of that length>_<name>.
  constexpr std::string_view kStatic = "__nv_static_";
  if (name.starts_with(kStatic)) {
    std::string_view rest = name.substr(kStatic.size());
    if (TakeCounted(rest) && rest.size() > 2) return rest.substr(2);
  }
  return name;
}

// Takes a mangled name off the front, up to any template arguments.
std::string TakeQualifiedName(std::string_view& rest) {
  const bool nested = rest.starts_with('N');
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("NKL")));
  std::string name;
  while (const std::optional<std::string_view> part = TakeCounted(rest)) {
    if (!name.empty()) name += "::";
    name += part->starts_with("_GLOBAL__N") ? "(anonymous namespace)" : *part;
    if (!nested) break;
    if (rest.starts_with('L')) rest.remove_prefix(1);
  }
  return name;
}

// The C++ runtime refuses names longer than 1,024 characters. Their qualified name comes first,
// and is plain up to the first template argument.
std::string Outline(std::string_view mangled) {
  std::string_view rest = mangled.substr(2);
  const std::string name = TakeQualifiedName(rest);
  if (name.empty() || rest.empty()) return std::string(mangled);
  return name + (rest.starts_with('I') ? "<...>(...)" : "(...)");
}

// Of such a name, if that argument is a class in a namespace: the class alone. Otherwise empty.
std::string_view FirstArgumentOf(std::string_view mangled) {
  std::string_view rest = mangled.substr(2);
  TakeQualifiedName(rest);
  if (!rest.starts_with("IN")) return "";
  // It may start with a reference to an earlier name, as in S0_.
  rest.remove_prefix(rest.starts_with("INS") ? rest.find('_') + 1 : 2);
  std::string_view name;
  while (const std::optional<std::string_view> part = TakeCounted(rest)) name = *part;
  return name;
}

std::string WithoutInternalNamespaces(std::string_view name) {
  std::string result;
  for (size_t at = 0; at < name.size();) {
    size_t end = at;
    while (end < name.size() && IsIdentifierCharacter(name[end])) ++end;
    if (name.substr(at).starts_with("_INTERNAL_") && name.substr(end).starts_with("::")) {
      at = end + 2;
    } else {
      result += name.substr(at, end + 1 - at);
      at = end + 1;
    }
  }
  return result;
}

// The length of `operator<`, `operator()`, `operator new` and the like at `at`, or 0. Their
// brackets pair with nothing and their spaces part nothing.
size_t OperatorLength(std::string_view name, size_t at) {
  constexpr std::string_view kOperator = "operator";
  if (!name.substr(at).starts_with(kOperator)) return 0;
  if (at > 0 && IsIdentifierCharacter(name[at - 1])) return 0;
  size_t end = at + kOperator.size();
  if (name.substr(end).starts_with("()")) return kOperator.size() + 2;
  end = std::min(name.size(), name.find_first_not_of("<>=-", end));
  return end - at + (name.substr(end).starts_with(' ') ? 1 : 0);
}

// The index after the word or bracketed group that starts at `at`. Inside parentheses, `<` and `>`
// may be comparisons.
size_t EndOfToken(std::string_view name, size_t at) {
  int angles = 0;
  int others = 0;
  do {
    if (const size_t length = OperatorLength(name, at); length > 0) {
      at += length;
      continue;
    }
    const char c = name[at++];
    if (c == '(' || c == '{' || c == '[') ++others;
    if (c == ')' || c == '}' || c == ']') --others;
    if (others == 0 && c == '<') ++angles;
    if (others == 0 && c == '>') --angles;
  } while (at < name.size() && (angles > 0 || others > 0));
  return at;
}

// Where the parameter list starts: the last group in parentheses.
size_t FindParameters(std::string_view name) {
  size_t start = kNone;
  for (size_t at = 0; at < name.size(); at = EndOfToken(name, at)) {
    if (name[at] == '(') start = at;
  }
  return start;
}

std::string_view WithoutReturnType(std::string_view name) {
  const size_t parameters = FindParameters(name);
  // Only a template's return type is mangled.
  if (parameters == kNone || !name.substr(0, parameters).ends_with('>')) return name;
  size_t start = 0;
  for (size_t at = 0; at < parameters; at = EndOfToken(name, at)) {
    if (name[at] == ' ' && !name.substr(at).starts_with(" const::")) start = at + 1;
  }
  return name.substr(start);
}

std::string CollapseTemplateArguments(std::string_view name) {
  std::string result;
  for (size_t at = 0; at < name.size();) {
    const bool arguments = name[at] == '<';
    const size_t end =
        arguments ? EndOfToken(name, at) : at + std::max<size_t>(1, OperatorLength(name, at));
    result += arguments ? "<...>" : name.substr(at, end - at);
    at = end;
  }
  return result;
}

// Splits `text` at each `separator` that lies in no brackets.
std::vector<std::string_view> SplitOutside(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with(separator)) {
      parts.push_back(text.substr(start, at - start));
      start = at += separator.size();
    } else {
      at = EndOfToken(text, at);
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

std::string WithArgumentLevels(std::string_view name, int levels);

// "ns::f<int>(float)::{lambda()#1}" gives "f<int>": a lambda goes by the function that holds it.
std::string BriefArgument(std::string_view argument, int levels) {
  const std::vector<std::string_view> parts = SplitOutside(argument, "::");
  const auto named = std::find_if(parts.rbegin(), parts.rend(), [](std::string_view part) {
    return !part.starts_with('{') && !part.starts_with("operator()");
  });
  std::string_view name = named != parts.rend() ? *named : argument;
  if (named != parts.rbegin()) name = name.substr(0, FindParameters(name));
  while (name.ends_with(' ')) name.remove_suffix(1);
  return WithArgumentLevels(name, levels);
}

// Template arguments deeper than `levels` become `<...>`.
std::string WithArgumentLevels(std::string_view name, int levels) {
  if (levels == 0) return CollapseTemplateArguments(name);
  std::string result;
  for (size_t at = 0, end = 0; at < name.size(); at = end) {
    end = EndOfToken(name, at);
    if (name[at] != '<' || end - at < 2) {
      result += name.substr(at, end - at);
      continue;
    }
    std::vector<std::string> arguments;
    for (const std::string_view argument : SplitOutside(name.substr(at + 1, end - at - 2), ", ")) {
      arguments.push_back(BriefArgument(argument, levels - 1));
    }
    absl::StrAppend(&result, "<", absl::StrJoin(arguments, ", "), ">");
  }
  return result;
}

}  // namespace

std::string Demangle(std::string_view mangled) {
  std::string name(WithoutDecoration(mangled));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return WithoutInternalNamespaces(readable ? readable.get() : Outline(name));
}

std::string ShortName(std::string_view mangled) {
  std::string name(WithoutReturnType(Demangle(mangled)));
  if (name.size() > kHeadlineLength) name = CollapseTemplateArguments(name);
  const size_t parameters = FindParameters(name);
  if (name.size() > kHeadlineLength && parameters != kNone)
    name.replace(parameters, kNone, "(...)");
  return name;
}

std::string BriefName(std::string_view mangled) {
  constexpr int kMostLevels = 4;
  constexpr size_t kLongest = 140;
  constexpr std::string_view kOutline = "<...>(...)";
  std::string whole(WithoutReturnType(Demangle(mangled)));
  if (whole.ends_with(kOutline) && mangled.starts_with("_Z")) {
    const std::string_view first = FirstArgumentOf(mangled);
    if (first.empty()) return whole;
    return whole.substr(0, whole.size() - kOutline.size()) + "<" + std::string(first) + "...>(...)";
  }
  const size_t parameters = FindParameters(whole);
  const std::string_view name = std::string_view(whole).substr(0, parameters);
  if (whole.size() <= kHeadlineLength || !name.ends_with('>')) return ShortName(mangled);
  std::string brief;
  for (int levels = kMostLevels; levels > 0; --levels) {
    brief = WithArgumentLevels(name, levels);
    if (brief.size() <= kLongest) return brief + "(...)";
  }
  const size_t cut = brief.rfind(", ", kLongest);
  return cut != kNone ? brief.substr(0, cut) + ", ...>(...)" : ShortName(mangled);
}

std::string KernelName(std::string_view mangled, NameStyle style) {
  if (style == NameStyle::kMangled) return std::string(mangled);
  if (style == NameStyle::kFull) return Demangle(mangled);
  if (style == NameStyle::kShort) return BriefName(mangled);
  const std::string name = CollapseTemplateArguments(WithoutReturnType(Demangle(mangled)));
  return absl::StrReplaceAll(name.substr(0, FindParameters(name)), {{"<...>", ""}});
}

}  // namespace warpsan
