// An `Analysis` record has one source and any number of destinations, and stands for the races in
// shared memory between the source and each of those. Every field narrows it, so a field that is
// not understood must not be skipped in silence.

#include "host/triage/racecheck_rules.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <pugixml.hpp>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "host/base/status.h"

namespace warpsan {
namespace {

using pugi::xml_node;
using Scope = SiteNames::Scope;

bool Is(xml_node node, const char* name) { return absl::EqualsIgnoreCase(node.name(), name); }

std::string ValueOf(xml_node node) {
  std::string value;
  for (const xml_node part : node.children()) value += part.value();
  return std::string(absl::StripAsciiWhitespace(value));
}

std::string WithoutSpaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

// racecheck saves names as they are, and reads them as regular expressions too.
struct NamePattern {
  bool Matches(const std::string& name) const {
    if (name.empty()) return false;
    return (regex != nullptr && RE2::FullMatch(name, *regex)) || WithoutSpaces(name) == literal;
  }

  // It spells a function without its scope or parameters.
  bool Matches(const Scope& scope) const {
    const std::string& plain = scope.plain_function;
    return Matches(scope.function) || Matches(plain) || Matches(plain.substr(plain.rfind(':') + 1));
  }

  std::string literal;
  std::shared_ptr<const RE2> regex;
};

// All must hold for one frame.
struct Where {
  bool FitsNames(const Scope& scope) const {
    return (!function.has_value() || function->Matches(scope)) &&
           (!path.has_value() || path->Matches(scope.file));
  }

  // racecheck names the innermost frame, and a report of ours the user's.
  bool Fits(const SiteNames& names, const ReportedAccess& access) const {
    const auto fits = [&](const Scope& scope, const Frame& frame) {
      // One report stands for all the instructions of a line.
      const bool at_position = line.has_value() ? frame.has_line() && frame.line == *line
                                                : !pc.has_value() || frame.offset == *pc;
      return at_position && FitsNames(scope);
    };
    return fits(names.location(), access.path.location()) ||
           (names.toolkit_frames != 0 && fits(names.frames[0], access.path.library_frames[0]));
  }

  std::optional<NamePattern> function;
  std::optional<NamePattern> path;
  std::optional<int64_t> line;
  std::optional<int64_t> pc;
};

bool IsRaceThatRacecheckKnows(const Report& report) {
  return report.memory.kind == MemoryKind::kShared && report.earlier().type.via() != Via::kLifetime;
}

// It only warns of a race within one warp, or with a cp.async.
bool IsErrorToRacecheck(const Report& report) {
  const auto is_copy = [](const ReportedAccess& access) { return access.type.via() == Via::kCopy; };
  return report.level() == Level::kError && report.relation > Relation::kSameWarp &&
         std::ranges::none_of(report.accesses, is_copy);
}

class Reader {
 public:
  explicit Reader(const InputFile& file) : file_(file) {
    for (size_t at = 0; at < file.text.size(); ++at) {
      if (file.text[at] == '\n') line_ends_.push_back(static_cast<ptrdiff_t>(at));
    }
  }

  absl::StatusOr<ParsedRules> Read() && {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(
        file_.text.data(), file_.text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
      return absl::InvalidArgumentError(
          file_.At(LineAt(result.offset), absl::StrCat("malformed XML: ", result.description())));
    }
    for (const xml_node root : document.children()) {
      if (!Is(root, "ComputeSanitizerOutput")) {
        return Wrong(root, "expected <ComputeSanitizerOutput>");
      }
      for (const xml_node record : root.children()) {
        if (Is(record, "record")) WARPSAN_RETURN_IF_ERROR(AddRecord(record));
      }
    }
    return std::move(parsed_);
  }

 private:
  // What is known of the record that is being read.
  struct Record {
    Rule rule;
    std::vector<std::string> sites;  // For people.
    bool has_source = false;
    bool covers_errors = true;
    bool covers_warnings = true;
    bool can_match = true;
  };

  int LineAt(ptrdiff_t offset) const {
    return static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1;
  }

  absl::Status Wrong(xml_node node, const std::string& why) const {
    return absl::InvalidArgumentError(file_.At(LineAt(node.offset_debug()), why));
  }

  void Note(xml_node node, const std::string& note) {
    if (!noted_.insert(note).second) return;
    parsed_.notes.push_back(file_.At(LineAt(node.offset_debug()), note));
  }

  void Disable(xml_node field, Record& record) {
    record.can_match = false;
    Note(field, absl::StrCat("<", field.name(), "> cannot be compared in <", field.parent().name(),
                             ">, so a record that has it suppresses nothing"));
  }

  absl::Status ForEachField(xml_node parent, absl::FunctionRef<absl::Status(xml_node)> visit) {
    if (!parent.first_attribute().empty()) return Wrong(parent, "a record has no attributes");
    for (const xml_node field : parent.children()) {
      if (field.type() != pugi::node_element) {
        return Wrong(parent, absl::StrCat("<", parent.name(), "> holds elements, not text"));
      }
      WARPSAN_RETURN_IF_ERROR(visit(field));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<NamePattern> ReadName(xml_node field, bool ignores_case = false) const {
    static constinit LazyRE2 signature = {R"([^.\\|?]*(\)( const)?|>|operator\W+))", RE2::Latin1};
    const std::string value = ValueOf(field);
    if (value.empty()) return Wrong(field, absl::StrCat("<", field.name(), "> is empty"));
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    options.set_case_sensitive(!ignores_case);
    auto regex = std::make_shared<const RE2>(value, options);
    if (regex->ok()) return NamePattern{WithoutSpaces(value), std::move(regex)};
    // Such as `f(int **)`, or a path with `c++` in it.
    const bool is_saved_name = Is(field, "func") ? RE2::FullMatch(value, *signature)
                                                 : value[0] == '/' && value.find('*') == value.npos;
    if (is_saved_name) return NamePattern{WithoutSpaces(value), nullptr};
    return Wrong(field, "bad regular expression: " + regex->error());
  }

  absl::StatusOr<int64_t> ReadNumber(xml_node field) const {
    const std::string value = ValueOf(field);
    int64_t number = 0;
    if (absl::StartsWithIgnoreCase(value, "0x") ? absl::SimpleHexAtoi(value, &number)
                                                : absl::SimpleAtoi(value, &number)) {
      return number;
    }
    return Wrong(field, absl::StrCat("<", field.name(), "> takes a number"));
  }

  absl::Status ReadWhere(xml_node node, SitePattern& site, Record& record) {
    auto where = std::make_shared<Where>();
    absl::flat_hash_set<std::string> seen;
    WARPSAN_RETURN_IF_ERROR(ForEachField(node, [&](xml_node field) -> absl::Status {
      if (!seen.insert(absl::AsciiStrToLower(field.name())).second) {
        return Wrong(field, absl::StrCat("a second <", field.name(), ">"));
      }
      if (Is(field, "func") || Is(field, "path")) {
        WARPSAN_ASSIGN_OR_RETURN((Is(field, "func") ? where->function : where->path),
                                 ReadName(field));
      } else if (Is(field, "line") || Is(field, "pc")) {
        WARPSAN_ASSIGN_OR_RETURN((Is(field, "line") ? where->line : where->pc), ReadNumber(field));
      } else {
        Disable(field, record);
      }
      absl::StrAppend(&record.sites.back(), " ", ValueOf(field));
      return absl::OkStatus();
    }));
    if (where->line.has_value() && where->pc.has_value()) {
      Note(node, "<pc> is not compared where there is a <line>");
    }
    site.name_tests.emplace_back([where](const SiteNames& names) {
      return where->FitsNames(names.location()) || where->FitsNames(names.frames[0]);
    });
    site.access_tests.emplace_back([where](const SiteNames& names, const ReportedAccess& access) {
      return where->Fits(names, access);
    });
    return absl::OkStatus();
  }

  absl::Status ReadSite(xml_node node, SitePattern& site, Record& record) {
    record.sites.emplace_back(node.name());
    return ForEachField(node, [&](xml_node field) -> absl::Status {
      if (Is(field, "where")) return ReadWhere(field, site, record);
      if (Is(field, "direction")) {
        WARPSAN_ASSIGN_OR_RETURN(const NamePattern direction, ReadName(field, true));
        const bool reads = direction.Matches("Read");
        const bool writes = direction.Matches("Write");
        if (!reads && !writes) return Wrong(field, "<direction> is Read or Write");
        site.access_tests.emplace_back([=](const SiteNames&, const ReportedAccess& access) {
          return access.type.is_load() ? reads : writes;
        });
      } else if (Is(field, "count")) {
        Note(field, "<count> is not compared, as warpsan counts differently");
      } else {
        Disable(field, record);
      }
      return absl::OkStatus();
    });
  }

  absl::Status ReadWhat(xml_node node, Record& record) {
    return ForEachField(node, [&](xml_node field) -> absl::Status {
      if (Is(field, "destination")) {
        return ReadSite(field, record.rule.partners.emplace_back(), record);
      }
      if (Is(field, "source")) {
        if (std::exchange(record.has_source, true)) return Wrong(field, "a second <source>");
        return ReadSite(field, record.rule.site, record);
      }
      if (Is(field, "text")) {
        WARPSAN_ASSIGN_OR_RETURN(const NamePattern text, ReadName(field, true));
        record.can_match &= text.Matches("Race condition");
      } else {
        Disable(field, record);
      }
      return absl::OkStatus();
    });
  }

  // racecheck gives a record the level of its worst hazard, so a level covers the lesser ones.
  absl::Status ReadLevel(xml_node field, Record& record) {
    WARPSAN_ASSIGN_OR_RETURN(const NamePattern level, ReadName(field, true));
    record.covers_errors &= level.Matches("Error");
    record.covers_warnings &= level.Matches("Error") || level.Matches("Warning");
    if (record.covers_warnings || level.Matches("Info")) return absl::OkStatus();
    return Wrong(field, "<level> is Error, Warning or Info");
  }

  absl::Status AddRecord(xml_node node) {
    const xml_node kind = node.find_child([](xml_node child) { return Is(child, "kind"); });
    if (kind.empty()) return Wrong(node, "a record needs a <kind>");
    // One file may serve compute-sanitizer's other tools too.
    if (absl::EqualsIgnoreCase(ValueOf(kind), "Api") ||
        absl::StartsWithIgnoreCase(ValueOf(kind), "Initcheck")) {
      return absl::OkStatus();
    }
    if (!absl::EqualsIgnoreCase(ValueOf(kind), "Analysis")) {
      Note(kind, ValueOf(kind) + " records suppress nothing; only Analysis records do");
      return absl::OkStatus();
    }
    Record record;
    WARPSAN_RETURN_IF_ERROR(ForEachField(node, [&](xml_node field) {
      if (Is(field, "what")) return ReadWhat(field, record);
      if (Is(field, "level")) return ReadLevel(field, record);
      if (field != kind) Disable(field, record);
      return absl::OkStatus();
    }));
    record.rule.origin = {file_.name, LineAt(node.offset_debug()),
                          absl::StrCat("Analysis record: ", absl::StrJoin(record.sites, ", "))};
    record.rule.covers = [can_match = record.can_match, errors = record.covers_errors,
                          warnings = record.covers_warnings](const Report& report) {
      if (!can_match || !IsRaceThatRacecheckKnows(report)) return false;
      return report.level() == Level::kInfo || (IsErrorToRacecheck(report) ? errors : warnings);
    };
    parsed_.rules.push_back(std::move(record.rule));
    return absl::OkStatus();
  }

  const InputFile& file_;
  std::vector<ptrdiff_t> line_ends_;
  absl::flat_hash_set<std::string> noted_;
  ParsedRules parsed_;
};

}  // namespace

absl::StatusOr<ParsedRules> ParseRacecheckRules(const InputFile& file) {
  return Reader(file).Read();
}

}  // namespace warpsan
