#include "host/report/grouping.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "host/report/fingerprint.h"

namespace warpsan {
namespace {

// All nodes of a graph have one call.
std::string CallOf(const ReportedAccess& access) {
  const ReportedLaunch& launch = access.operation->launch;
  const std::optional<CallSite>& site = launch.call_site;
  std::string call = FullLocation(site ? FrameOf(site->frame) : access.path.location());
  if (site && site->inner) absl::StrAppend(&call, " ", FullLocation(FrameOf(*site->inner)));
  return launch.is_graph_node() ? absl::StrCat(call, " ", NameOfNode(*launch.queue->node)) : call;
}

PairKey CauseOf(const Report& pair) {
  const auto& [a, b] = pair.accesses;
  if (pair.is_between_operations()) return std::minmax({CallOf(a), CallOf(b)});
  if (a.path.location().has_line() || b.path.location().has_line()) return KeyOf(pair);
  return {pair.kernel, ""};
}

}  // namespace

std::string GroupOf(const Report& pair) {
  const auto [first, second] = CauseOf(pair);
  return absl::StrCat(std::string(NameOf(pair.standing)), pair.is_library_race ? "+ " : " ",
                      std::string(NameOf(pair.level())), " ", std::string(NameOf(pair.kind)), " ",
                      first.size(), " ", first, second);
}

std::vector<Report> JoinPairs(std::vector<Report> pairs) {
  absl::flat_hash_map<std::string, size_t> indices;
  std::vector<std::vector<Report>> groups;
  for (Report& pair : pairs) {
    const auto [entry, is_new] = indices.try_emplace(GroupOf(pair), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(std::move(pair));
  }
  std::vector<Report> reports;
  reports.reserve(groups.size());
  for (std::vector<Report>& group : groups) {
    const auto shown =
        std::ranges::min_element(group, {}, [](const Report& pair) { return KeyOf(pair); });
    Report& report = reports.emplace_back(std::move(*shown));
    group.erase(shown);
    for (const Report& pair : group) report.tests.insert(pair.tests.begin(), pair.tests.end());
    report.other_pairs = std::move(group);
  }
  return reports;
}

std::vector<const Report*> PairsOf(const std::vector<Report>& reports) {
  std::vector<const Report*> pairs;
  for (const Report& report : reports) {
    pairs.push_back(&report);
    for (const Report& pair : report.other_pairs) pairs.push_back(&pair);
  }
  return pairs;
}

}  // namespace warpsan
