#include "host/triage/triage.h"

#include <algorithm>
#include <iterator>

#include "host/base/status.h"
#include "host/triage/input_file.h"
#include "host/triage/library_races.h"
#include "host/triage/racecheck_rules.h"
#include "host/triage/text_rules.h"

namespace warpsan {
namespace {

constexpr size_t kMaxSuppressionMebibytes = 64;
constexpr size_t kMaxBaselineMebibytes = 1024;  // A JSON report takes kilobytes for each race.

}  // namespace

void Triage::Entries::Add(ParsedRules parsed) {
  for (Rule& rule : parsed.rules) races.Add(std::move(rule));
  for (auto& [reason, rule] : parsed.excuses) excuses[reason].Add(std::move(rule));
}

bool Triage::Entries::Excuses(Gap gap, const Report& subject) {
  // Both are asked, so that all their entries that match count as used.
  const bool by_reason = excuses[gap].Match(subject);
  return excuses[std::nullopt].Match(subject) || by_reason;
}

std::vector<UnusedEntry> Triage::UnusedSuppressions() const {
  std::vector<UnusedEntry> unused = own_.races.Unused();
  for (const auto& [reason, rules] : own_.excuses)
    std::ranges::move(rules.Unused(), std::back_inserter(unused));
  return unused;
}

absl::StatusOr<std::unique_ptr<Triage>> Triage::Load(
    const std::vector<std::filesystem::path>& suppressions,
    const std::optional<std::filesystem::path>& baseline, bool lists_library_races) {
  std::unique_ptr<Triage> triage(new Triage);
  for (const std::filesystem::path& path : suppressions) {
    WARPSAN_ASSIGN_OR_RETURN(const InputFile file, InputFile::Read(path, kMaxSuppressionMebibytes));
    WARPSAN_ASSIGN_OR_RETURN(ParsedRules parsed, file.StartsWith('<') ? ParseRacecheckRules(file)
                                                                      : ParseTextRules(file));
    triage->notes_.insert(triage->notes_.end(), parsed.notes.begin(), parsed.notes.end());
    triage->own_.Add(std::move(parsed));
  }
  if (lists_library_races) {
    WARPSAN_ASSIGN_OR_RETURN(ParsedRules listed,
                             ParseTextRules({"library_races.supp", kLibraryRaces}));
    triage->shipped_.Add(std::move(listed));
  }
  if (baseline.has_value()) {
    WARPSAN_ASSIGN_OR_RETURN(const InputFile file,
                             InputFile::Read(*baseline, kMaxBaselineMebibytes));
    WARPSAN_ASSIGN_OR_RETURN(triage->baseline_, Baseline::Parse(file));
  }
  return triage;
}

}  // namespace warpsan
