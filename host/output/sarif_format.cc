#include "host/output/sarif_format.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/output/json_text.h"
#include "host/output/kind_text.h"
#include "host/output/outcome.h"
#include "host/output/sarif_locations.h"
#include "host/report/operation_text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using Json = JsonText;

constexpr const char* kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// The ids of related locations.
constexpr int kOtherAccess = 1;
constexpr int kSignal = 2;
constexpr int kWait = 3;

constexpr size_t kMaxResults = 25'000;  // GitHub refuses a run with more.

// GitHub takes no notice of suppressions, and would raise an alert for each.
std::vector<const Report*> Unsuppressed(const RunResult& result) {
  std::vector<const Report*> reports;
  for (const Report& report : result.reports) {
    if (report.standing != Standing::kSuppressed) reports.push_back(&report);
  }
  return reports;
}

// Returns how many it took out: the known ones first, and then the mildest.
size_t KeepToLimit(std::vector<const Report*>& reports) {
  if (reports.size() <= kMaxResults) return 0;
  std::ranges::stable_sort(reports, std::greater(), [](const Report* report) {
    return std::pair(CountsAgainstRun(*report), report->level());
  });
  const size_t excess = reports.size() - kMaxResults;
  reports.resize(kMaxResults);
  return excess;
}

std::string_view SarifLevel(Level level) { return level == Level::kInfo ? "note" : NameOf(level); }

// Of kinds that share a name, the gravest.
std::vector<HazardKind> RuleKinds() {
  std::vector<HazardKind> kinds;
  for (auto number = static_cast<int>(HazardKind::kUnorderedFree);
       number >= static_cast<int>(HazardKind::kSameValue); --number) {
    const auto kind = static_cast<HazardKind>(number);
    const auto is_namesake = [&](HazardKind other) { return NameOf(other) == NameOf(kind); };
    if (std::ranges::none_of(kinds, is_namesake)) kinds.push_back(kind);
  }
  return kinds;
}

Json Rule(HazardKind kind) {
  const Json meaning = SarifMessage(TextOf(kind).meaning);
  return Json::Object(
      {{"id", NameOf(kind)},
       {"shortDescription", meaning},
       {"fullDescription", meaning},
       {"help", meaning},
       {"defaultConfiguration", Json::Object({{"level", SarifLevel(LevelOf(kind))}})}});
}

Json Tool() {
  return Json::Object({{"driver", Json::Object({{"name", "warpsan"},
                                                {"semanticVersion", WARPSAN_VERSION},
                                                {"rules", Json::Array(RuleKinds(), Rule)}})}});
}

Json Invocation(const RunResult& result, size_t left_out) {
  std::vector<Json> notifications;
  const auto notify = [&](const char* level, const std::string& text) {
    notifications.push_back(Json::Object({{"level", level}, {"message", SarifMessage(text)}}));
  };
  const std::vector<std::string> problems = ProblemsOf(result);
  for (const std::string& problem : problems) notify("error", problem);
  for (const IncompleteKernel& kernel : result.summary.incomplete) {
    notify("warning", DescribeIncomplete(kernel));
  }
  for (const Omission& omission : result.summary.omissions)
    notify("warning", DescribeOmission(omission));
  if (left_out != 0)
    notify("warning", Counted(left_out, "more result") + " would be listed by --json");
  for (const UnusedEntry& entry : result.summary.fixed) {
    notify("note", "in the baseline, but not seen: " + DescribeEntry(entry));
  }
  for (const UnusedEntry& entry : result.summary.unused_suppressions) {
    notify("note", "unused suppression: " + DescribeEntry(entry));
  }
  notify("note", SummaryLineOf(result));
  return Json::Object({{"executionSuccessful", problems.empty()},
                       {"exitCode", result.exit_status},
                       {"toolExecutionNotifications", Json::Array(notifications)}});
}

class Results {
 public:
  Results(const RunResult& result, SarifLocations& locations)
      : locations_(locations), has_baseline_(!result.summary.fixed.empty()) {
    for (const Report& report : result.reports) {
      has_baseline_ |= report.standing == Standing::kKnown;
    }
  }

  Json operator()(const Report& report) const {
    const auto& [first, second] = report.accesses;
    const std::string one = DescribeAction(first) + DescribeMaker(first);
    const std::string other = DescribeAction(second) + DescribeMaker(second);
    const std::string& test = report.launch.test;
    return Json::Object(
        {{"ruleId", NameOf(report.kind)},
         {"level", SarifLevel(report.level())},
         {"message", Message(report, one, other)},
         {"locations", Json::Array({Access(report, first, one, 0)})},
         {"relatedLocations", Related(report, other)},
         {"stacks", Stacks(report)},
         {"partialFingerprints", report.fingerprint.empty()
                                     ? Json::Absent()
                                     : Json::Object({{"warpsan/v1", report.fingerprint}})},
         {"baselineState", BaselineState(report)},
         {"occurrenceCount", std::max<uint64_t>(report.count, 1)},
         {"properties", test.empty() ? Json::Absent() : Json::Object({{"test", test}})}});
  }

 private:
  Json Access(const Report& report, const ReportedAccess& access, const std::string& message,
              int id) const {
    const ShownLine shown = LineOf(access);
    const std::shared_ptr<const HostStack>& stack = report.LaunchOf(access).stack;
    return locations_.Location(
        shown.frame, message, id, &shown,
        stack != nullptr && !shown.frame.has_line() ? stack->frames : std::vector<HostFrame>());
  }

  static Json Message(const Report& report, const std::string& one, const std::string& other) {
    const auto at = [&](int side) { return " at " + Printable(PlaceOf(report.accesses[side])); };
    const std::string head = absl::StrCat(Headline(report), ": ", one, at(0), ", and ");
    const std::string tail =
        absl::StrCat(".\nmemory: ", DescribeMemory(report), "\nwhy: ", Printable(report.why),
                     "\nfix: ", Printable(report.fix));
    return Json::Object({{"text", absl::StrCat(SarifText(head), "[", SarifText(other + at(1)), "](",
                                               kOtherAccess, ")", SarifText(tail))}});
  }

  Json Step(const char* name, const ReportedStep& step, int id) const {
    return locations_.Location(
        step.path.location(),
        absl::StrCat(name, " by block ", Triple(step.block), " thread ", Triple(step.thread)), id,
        nullptr, {});
  }

  Json Related(const Report& report, const std::string& other) const {
    return Json::Array(
        {Access(report, report.accesses[1], other, kOtherAccess),
         report.link.has_value() ? Step("signal", report.link->signal, kSignal) : Json::Absent(),
         report.link.has_value() ? Step("wait", report.link->wait, kWait) : Json::Absent()});
  }

  Json Host(const std::string& message, const std::shared_ptr<const HostStack>& stack) const {
    if (stack == nullptr) return Json::Absent();
    std::vector<Frame> frames;
    std::ranges::transform(stack->frames, std::back_inserter(frames), FrameOf);
    return locations_.Stack(message, frames);
  }

  Json Stacks(const Report& report) const {
    std::vector<Json> stacks;
    for (const ReportedAccess& access : report.accesses) {
      const std::string name = &access == report.accesses.data() ? "first access" : "second access";
      if (!access.is_host_call()) stacks.push_back(locations_.Stack(name, access.path.frames));
      if (access.operation.has_value()) {
        stacks.push_back(Host("host call of the " + name, access.operation->launch.stack));
      }
    }
    if (!report.is_between_operations()) stacks.push_back(Host("launch", report.launch.stack));
    stacks.push_back(Host("allocation", report.memory.allocated_at));
    return Json::Array(stacks);
  }

  // SARIF wants this on every result or on none.
  Json BaselineState(const Report& report) const {
    if (!has_baseline_) return Json::Absent();
    return report.standing == Standing::kKnown ? "unchanged" : "new";
  }

  SarifLocations& locations_;
  bool has_baseline_;
};

}  // namespace

std::string FormatSarif(const RunResult& result, const std::filesystem::path& base) {
  SarifLocations locations(base);
  std::vector<const Report*> reports = Unsuppressed(result);
  const size_t left_out = KeepToLimit(reports);
  std::string run = Json::Object({{"tool", Tool()},
                                  {"originalUriBaseIds", locations.Bases()},
                                  {"invocations", Json::Array({Invocation(result, left_out)})}})
                        .text();
  run.pop_back();  // Its closing brace: the results are appended in place.
  std::string text = absl::StrCat(R"({"$schema":")", kSchema, R"(","version":"2.1.0","runs":[)",
                                  run, ",\n\"results\":");
  const Results results(result, locations);
  Json::AppendArray(
      text, reports, [&](const Report* report) { return results(*report); }, "\n");
  text += "\n}]}\n";
  return text;
}

}  // namespace warpsan
