#include "host/engine/crowd_review.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "shadow/rule/classify.h"

namespace warpsan {
namespace {

// Past so many from one call, the launch is sure to have a race or a limit to report.
constexpr size_t kMaxSuspects = 1 << 20;

HazardSide SideOf(const Witness& access, LaneMask lanes) {
  const auto thread =
      static_cast<uint16_t>(access.warp * kLanes + FirstLane(access.ThreadsOf(lanes)));
  return {access.site, access.block, thread, access.type, access.time, Origin(access.data)};
}

// The lanes of `earlier` that barriers or __syncwarp put before `lane` of the question.
LaneMask OrderedInBlock(const Witness& earlier, const CrowdEntry& question, int lane) {
  const View& view = question.view;
  if (earlier.block != question.access.block || earlier.type.is_async()) return 0;
  if (earlier.time < view.block) return kAllLanes;
  if (earlier.warp != question.access.warp) return 0;
  if (earlier.time < view.warp) return kAllLanes;
  return question.access.ThreadsOf(LaneBit(lane)) |
         (earlier.time < view.partner_time ? view.partners : 0);
}

// Whether `later` stands for those lanes of `earlier` from now on: what follows it follows them, or
// there is a race to report already.
LaneMask Overwritten(const Witness& earlier, const Witness& later) {
  if (!later.type.is_store() || !later.type.is_plain() || later.type.size() < earlier.type.size())
    return 0;
  const int size = static_cast<int>(later.type.size());
  LaneMask lanes = 0;
  ForLanes(later.lanes,
           [&](int lane) { lanes |= earlier.LanesOverlapping(later.OffsetOf(lane), size); });
  return lanes;
}

// Nothing if that lane of the question cannot race with the access.
std::optional<Hazard> PairOf(const Witness& earlier, const CrowdEntry& question, int lane) {
  const Witness& later = question.access;
  const LaneMask lanes =
      earlier.LanesOverlapping(later.OffsetOf(lane), static_cast<int>(later.type.size())) &
      ~OrderedInBlock(earlier, question, lane);
  if (lanes == 0) return std::nullopt;
  const uint32_t common = earlier.BytesOf(FirstLane(lanes)) & later.BytesOf(lane);
  const Relation relation = earlier.block != later.block ? Relation::kOtherBlock
                            : earlier.warp != later.warp ? Relation::kSameBlock
                                                         : Relation::kSameWarp;
  const bool may_be_same =
      earlier.type.has_value() && later.type.has_value() &&
      (earlier.listed_values != 0 || later.listed_values != 0 || earlier.data == later.data);
  const HazardKind kind =
      Classify(earlier.type, later.type, relation, may_be_same, UnmodelledSync::kNone);
  if (common == 0 || !FailsRun(kind)) return std::nullopt;
  const uint64_t granule = static_cast<uint64_t>(later.OffsetOf(lane)) / kGranuleBytes;
  return Hazard{.count = 1,
                .address = question.line * kLineBytes + granule * kGranuleBytes + FirstLane(common),
                .launch = question.launch,
                .kind = kind,
                .relation = relation,
                .first = SideOf(earlier, lanes),
                .second = SideOf(later, LaneBit(lane)),
                .first_lanes = earlier.ThreadsOf(lanes),
                .second_view = question.view};
}

}  // namespace

CrowdReview::Result CrowdReview::Review(std::span<const CrowdEntry> entries) {
  Result result;
  for (const CrowdEntry& entry : entries) {
    if (kept_ == capacity_) {
      lines_.clear();
      kept_ = 0;
      NoteLoss(latest_ + 1);
    }
    Line& line = lines_[entry.line];
    if (entry.crowded_since == 0) {
      (entry.access.type.is_load() ? line.loads : line.writes).push_back(entry.access);
      line.answered.clear();
      latest_ = std::max(latest_, entry.access.time);
      ++kept_;
      continue;
    }
    ++result.questions;
    const bool has_room = result.suspects.size() < kMaxSuspects;
    if (has_room) Answer(entry, line, result.suspects);
    if (!has_room || (entry.crowded_since - 1U) * CrowdLog::kTimePerStep < complete_from_)
      result.undecided.insert(entry.access.site);
  }
  return result;
}

// Lanes of one address ask as one. So do the others, unless that finds something unordered.
void CrowdReview::Answer(const CrowdEntry& question, Line& line, std::vector<Hazard>& suspects) {
  const Witness& later = question.access;
  const LaneMask askers = later.stride == 0 ? LaneBit(FirstLane(later.lanes)) : later.lanes;
  const Hazard end = {.second = SideOf(later, askers), .second_view = question.view};
  if (!line.answered.emplace(judge_.PastOf(end, 0), later.site, later.origin, later.lanes).second)
    return;
  Compare(question, askers, line.writes, suspects);
  if (!later.type.is_load()) Compare(question, askers, line.loads, suspects);
}

void CrowdReview::Compare(const CrowdEntry& question, LaneMask askers,
                          std::vector<Witness>& accesses, std::vector<Hazard>& suspects) {
  const Witness& later = question.access;
  for (Witness& earlier : accesses) {
    if (!MayConflict(earlier.type, later.type)) continue;
    bool has_tried = false;
    for (LaneMask rest = askers; rest != 0; rest = WithoutFirstLane(rest)) {
      const std::optional<Hazard> pair = PairOf(earlier, question, FirstLane(rest));
      if (!pair.has_value()) continue;
      Hazard whole = *pair;
      if (later.stride != 0) whole.first_lanes = earlier.ThreadsOf(earlier.lanes);
      if (judge_.IsKnownRace(whole) ||
          (!std::exchange(has_tried, true) && judge_.OrdersAllLanes(whole)))
        break;
      suspects.push_back(*pair);
    }
    earlier.lanes &= ~Overwritten(earlier, later);
  }
  kept_ -= std::erase_if(accesses, [](const Witness& access) { return access.lanes == 0; });
}

}  // namespace warpsan
