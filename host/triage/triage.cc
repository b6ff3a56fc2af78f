#include "host/triage/triage.h"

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

absl::StatusOr<std::unique_ptr<Triage>> Triage::Load(
    const std::vector<std::filesystem::path>& suppressions,
    const std::optional<std::filesystem::path>& baseline, bool lists_library_races) {
  std::unique_ptr<Triage> triage(new Triage);
  for (const std::filesystem::path& path : suppressions) {
    WARPSAN_ASSIGN_OR_RETURN(const InputFile file, InputFile::Read(path, kMaxSuppressionMebibytes));
    WARPSAN_ASSIGN_OR_RETURN(ParsedRules parsed, file.StartsWith('<') ? ParseRacecheckRules(file)
                                                                      : ParseTextRules(file));
    for (Rule& rule : parsed.rules) triage->rules_.Add(std::move(rule));
    triage->notes_.insert(triage->notes_.end(), parsed.notes.begin(), parsed.notes.end());
  }
  if (lists_library_races) {
    WARPSAN_ASSIGN_OR_RETURN(ParsedRules listed,
                             ParseTextRules({"library_races.supp", kLibraryRaces}));
    for (Rule& rule : listed.rules) triage->library_rules_.Add(std::move(rule));
  }
  if (baseline.has_value()) {
    WARPSAN_ASSIGN_OR_RETURN(const InputFile file,
                             InputFile::Read(*baseline, kMaxBaselineMebibytes));
    WARPSAN_ASSIGN_OR_RETURN(triage->baseline_, Baseline::Parse(file));
  }
  return triage;
}

}  // namespace warpsan
