#include "host/triage/text_rules.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/base/status.h"
#include "host/report/call_sites.h"
#include "host/report/fingerprint.h"
#include "host/triage/pattern.h"

namespace warpsan {
namespace {

using Scope = SiteNames::Scope;
using NameTest = std::function<bool(const SiteNames&)>;

constexpr auto kHostOnlyTypes =
    std::to_array<std::string_view>({"deadlock", "mutex", "signal", "thread"});

constexpr std::string_view kExcuse = "incomplete";

constinit LazyRE2 kReason = {R"((?i)reason ?= ?(.*))", RE2::Latin1};
constinit LazyRE2 kKeyed = {R"((?i)([a-z_]+) ?= ?(.*))", RE2::Latin1};
constinit LazyRE2 kAtLine = {R"((.*[^: ]|) ?: ?(\d+))", RE2::Latin1};
constinit LazyRE2 kAtOffset = {R"((?i)(.*?) ?\+ ?0x([0-9a-f]+))", RE2::Latin1};
// Separators that lack their spaces. Any other && is part of a name, as in f(T&&).
constinit LazyRE2 kTightPair = {R"((^|[^\\])<->)", RE2::Latin1};
constinit LazyRE2 kTightTerm = {R"((?i)(^|[^\\])&&([\w/]| [a-z]+ ?=))", RE2::Latin1};
constinit LazyRE2 kNode = {R"(\d+(\.\d+)*)"};

absl::Status Wrong(const std::string& why) { return absl::InvalidArgumentError(why); }

bool NamesFunction(const Pattern& pattern, const Scope& scope) {
  return pattern.IsAllOf(scope.function) || pattern.IsTailOf(scope.plain_function, "::");
}

bool IsFoundIn(const Pattern& pattern, const Scope& scope) {
  return pattern.IsFoundIn(scope.function) || pattern.IsFoundIn(scope.file) ||
         pattern.IsFoundIn(scope.plain_function);
}

// `type` decides what a term without a key looks at.
absl::StatusOr<NameTest> TestFor(const std::string& type, const std::string& key, Pattern p) {
  if (key == "file") {
    return [p](const SiteNames& site) {
      const auto is_in_file = [&](const Scope& s) { return p.IsTailOf(s.file, "/"); };
      return is_in_file(site.location()) ||
             std::ranges::any_of(std::span(site.frames).subspan(site.first_python_frame),
                                 is_in_file);
    };
  }
  if (key == "function") {
    return [p](const SiteNames& site) {
      return std::ranges::any_of(site.frames, [&](const Scope& s) { return NamesFunction(p, s); });
    };
  }
  if (key == "kernel") {
    return [p](const SiteNames& site) {
      return NamesFunction(p, site.kernel) || p.IsAllOf(site.brief_kernel) ||
             p.IsAllOf(site.mangled_kernel);
    };
  }
  if (key == "library") return [p](const SiteNames& site) { return p.IsAllOf(site.library); };
  if (!key.empty()) {
    return Wrong("'" + key +
                 "=' is none of file=, function=, kernel=, library=, call=, memory= and node=");
  }
  if (type == "called_from_lib") {
    return [p](const SiteNames& site) { return p.IsFoundIn(site.library); };
  }
  if (type == "race_top") {
    return [p](const SiteNames& site) { return IsFoundIn(p, site.location()); };
  }
  return [p](const SiteNames& site) {
    return IsFoundIn(p, site.kernel) || p.IsFoundIn(site.library) ||
           std::ranges::any_of(site.frames, [&](const Scope& s) { return IsFoundIn(p, s); });
  };
}

absl::Status SetPosition(int64_t position, SitePattern& site) {
  if (site.position.has_value()) return Wrong("a site has one line or offset; join two with <->");
  site.position = position;
  return absl::OkStatus();
}

absl::Status AddOffset(const std::string& function, const std::string& digits, SitePattern& site) {
  uint32_t offset = 0;
  if (!absl::SimpleHexAtoi(digits, &offset)) return Wrong("the offset is too large");
  WARPSAN_ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Parse(function));
  site.name_tests.emplace_back([pattern](const SiteNames& names) {
    const Scope& location = names.location();
    return location.function.empty() ? pattern.IsAllOf(kUnnamedCode)
                                     : NamesFunction(pattern, location);
  });
  return SetPosition(PositionOfOffset(offset), site);
}

absl::StatusOr<Pattern> ParsePath(std::string_view path) {
  return Pattern::Parse(path.substr(path.starts_with("./") ? 2 : 0));
}

absl::Status AddLine(const std::string& file, const std::string& digits, SitePattern& site) {
  int line = 0;
  if (!absl::SimpleAtoi(digits, &line)) return Wrong("the line number is too large");
  WARPSAN_RETURN_IF_ERROR(SetPosition(line, site));
  WARPSAN_ASSIGN_OR_RETURN(site.file_of_line, ParsePath(file));
  return absl::OkStatus();
}

absl::Status AddCall(const std::string& place, SitePattern& site) {
  std::string file;
  int line = 0;
  if (!RE2::FullMatch(place, *kAtLine, &file, &line)) return Wrong("call= takes FILE:LINE");
  WARPSAN_ASSIGN_OR_RETURN(const Pattern path, ParsePath(file));
  site.access_tests.emplace_back([path, line](const SiteNames&, const ReportedAccess& access) {
    const CallSite* call = CallLineOf(access);
    return call != nullptr && call->frame.line == line &&
           path.IsTailOf(NormalPath(call->frame.file), "/");
  });
  return absl::OkStatus();
}

absl::Status AddNode(const std::string& node, SitePattern& site) {
  if (!RE2::FullMatch(node, *kNode)) return Wrong("node= takes a number, such as 4 or 4.1");
  site.access_tests.emplace_back(
      [node](const SiteNames&, const ReportedAccess& access) { return NodeOf(access) == node; });
  return absl::OkStatus();
}

absl::Status AddMemory(const std::string& space, SitePattern& site) {
  if (space != "shared" && space != "global") return Wrong("memory= takes shared or global");
  site.name_tests.emplace_back([is_shared = space == "shared"](const SiteNames& names) {
    return names.is_shared == is_shared;
  });
  return absl::OkStatus();
}

absl::Status AddTerm(const std::string& type, const std::string& term, SitePattern& site) {
  std::string key;
  std::string value;
  if (!RE2::FullMatch(term, *kKeyed, &key, &value) || key == "operator") {
    key = "";
    value = term;
  }
  absl::AsciiStrToLower(&key);
  if (key == "node") return AddNode(value, site);
  if (key == "call") return AddCall(value, site);
  if (key == "memory") return AddMemory(absl::AsciiStrToLower(value), site);
  std::string name;
  std::string digits;
  if ((key.empty() || key == "function") && RE2::FullMatch(value, *kAtOffset, &name, &digits)) {
    return AddOffset(name, digits, site);
  }
  if ((key.empty() || key == "file") && RE2::FullMatch(value, *kAtLine, &name, &digits)) {
    return AddLine(name, digits, site);
  }
  WARPSAN_ASSIGN_OR_RETURN(Pattern pattern,
                           key == "file" ? ParsePath(value) : Pattern::Parse(value));
  WARPSAN_ASSIGN_OR_RETURN(NameTest test, TestFor(type, key, std::move(pattern)));
  site.name_tests.push_back(std::move(test));
  return absl::OkStatus();
}

// A separator at either end gives an empty part.
std::vector<std::string> SplitAt(const std::string& text, const char* separator) {
  std::vector<std::string> parts = absl::StrSplit(" " + text + " ", separator);
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  return parts;
}

// The `reason=` of an excuse.
absl::Status ReadReason(const std::string& name, std::optional<Gap>& reason) {
  if (reason.has_value()) return Wrong("an entry has one reason=; write a line for each");
  reason = GapNamed(name);
  if (!reason.has_value()) return Wrong("'" + name + "' is no reason that a summary gives");
  if (CanBeExcused(*reason)) return absl::OkStatus();
  return Wrong("'" + name + "' is a limit or a failure of the check, which cannot be excused");
}

absl::StatusOr<Rule> ParseRule(const std::string& type, std::string body,
                               std::optional<Gap>& reason) {
  Rule rule;
  if (const std::optional<HazardKind> kind = HazardKindNamed(type)) {
    rule.covers = [kind](const Report& report) { return NameOf(report.kind) == NameOf(*kind); };
  } else if (type == "race" || type == "race_top" || type == "called_from_lib" || type == kExcuse) {
    rule.covers = [](const Report&) { return true; };
  } else {
    return Wrong("'" + type +
                 "' is neither 'race', 'incomplete' nor a kind of race, such as 'missing-barrier'");
  }
  RE2::GlobalReplace(&body, *kTightPair, R"(\1 <-> )");
  RE2::GlobalReplace(&body, *kTightTerm, R"(\1 && \2)");
  const std::vector<std::string> sites = SplitAt(body, kPairSeparator);
  if (sites.size() > 2) return Wrong("a race has two sites, and this names more");
  for (size_t i = 0; i < sites.size(); ++i) {
    SitePattern& site = i == 0 ? rule.site : rule.partners.emplace_back();
    for (const std::string& term : SplitAt(sites[i], kTermSeparator)) {
      std::string name;
      const bool is_reason = type == kExcuse && RE2::FullMatch(term, *kReason, &name);
      WARPSAN_RETURN_IF_ERROR(is_reason ? ReadReason(absl::AsciiStrToLower(name), reason)
                                        : AddTerm(type, term, site));
    }
  }
  return rule;
}

}  // namespace

absl::StatusOr<ParsedRules> ParseTextRules(const InputFile& file) {
  ParsedRules parsed;
  const auto add = [&](int line, std::string_view text) -> absl::Status {
    const size_t colon = text.find(':');
    if (colon == text.npos) return Wrong("expected KIND:PATTERN, such as race:reduce.cu:41");
    const std::string type =
        absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(text.substr(0, colon))));
    if (std::ranges::find(kHostOnlyTypes, type) != kHostOnlyTypes.end()) {
      if (parsed.notes.empty()) {
        parsed.notes.push_back(file.At(line, "entries for host threads and locks are ignored"));
      }
      return absl::OkStatus();
    }
    std::optional<Gap> reason;
    WARPSAN_ASSIGN_OR_RETURN(Rule rule,
                             ParseRule(type, std::string(text.substr(colon + 1)), reason));
    rule.origin = {file.name, line, std::string(text)};
    if (type == kExcuse) {
      parsed.excuses.emplace_back(reason, std::move(rule));
    } else {
      parsed.rules.push_back(std::move(rule));
    }
    return absl::OkStatus();
  };
  WARPSAN_RETURN_IF_ERROR(file.ForEachLine(add));
  return parsed;
}

}  // namespace warpsan
