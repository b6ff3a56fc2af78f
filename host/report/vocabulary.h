// The closed sets that reports speak of, each with the name that scripts and recordings rely on.

#ifndef WARPSAN_HOST_REPORT_VOCABULARY_H_
#define WARPSAN_HOST_REPORT_VOCABULARY_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "host/events/enums.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"

namespace warpsan {

// Only a new report is shown, and counts against the run. A known one is in the baseline.
enum class Standing : uint8_t { kNew, kKnown, kSuppressed };

enum class GapEffect : uint8_t {
  kInPart,
  kHitLimit,  // Checked in part for want of room, of time or of its end, and the run fails.
  kNotChecked,
  kFailed,  // Not checked, and the run fails.
};

struct GapInfo {
  Gap gap;
  std::string_view name;
  GapEffect effect;
  std::string_view explanation;
};

std::string_view NameOf(Level level);
std::string_view NameOf(Standing standing);
std::string_view NameOf(HazardKind kind);
std::string_view NameOf(MemoryKind kind);
std::string_view NameOf(StreamKind kind);
std::string_view NameOf(OperationKind kind);
std::string_view NameOf(Via via);
std::string_view NameOf(Relation relation);
std::string_view NameOf(Strength strength);
const GapInfo& InfoOf(Gap gap);
inline bool LeavesAPartChecked(Gap gap) { return InfoOf(gap).effect < GapEffect::kNotChecked; }

// A gap that is left by a limit or a failure has a remedy, and nothing excuses it.
inline bool CanBeExcused(Gap gap) {
  return InfoOf(gap).effect == GapEffect::kInPart || InfoOf(gap).effect == GapEffect::kNotChecked;
}

// `names` are those of the enumerators, in order.
template <typename Enum>
std::optional<Enum> Named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

std::optional<MemoryKind> MemoryKindNamed(std::string_view name);
std::optional<StreamKind> StreamKindNamed(std::string_view name);
std::optional<OperationKind> OperationKindNamed(std::string_view name);
std::optional<Gap> GapNamed(std::string_view name);
std::optional<Level> LevelNamed(std::string_view name);
std::optional<Standing> StandingNamed(std::string_view name);
std::optional<Relation> RelationNamed(std::string_view name);
std::optional<Strength> StrengthNamed(std::string_view name);

// Where several share a name, these give the first.
std::optional<Via> ViaNamed(std::string_view name);
std::optional<HazardKind> HazardKindNamed(std::string_view name);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_VOCABULARY_H_
