// Puts an access in the CrowdLog, in as few entries as it can. Few get here, so it is compiled out
// of line.

#ifndef WARPSAN_SHADOW_CHECK_CROWD_CHECK_H_
#define WARPSAN_SHADOW_CHECK_CROWD_CHECK_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/check_view.h"
#include "shadow/order/block_clock.h"
#include "shadow/rule/classify.h"
#include "shadow/witness/crowd_log.h"
#include "shadow/witness/global_shadow.h"

namespace warpsan {

// Whether the access would race with a peer of the witness that nothing ordered. Run by one lane.
WARPSAN_HD bool MayRaceWithPeers(const Pool& pool, const Access& access, int lane,
                                 const Witness& witness) {
  const LaneMask lanes =
      MayConflict(witness.type, access.type) ? access.Overlapping(witness, lane) : 0;
  if (lanes == 0) return false;
  const bool same_value = witness.type.has_value() && access.type.has_value() &&
                          access.StoresTheSame<GlobalShadow>(pool, lane, witness, lanes);
  return FailsRun(Classify(witness.type, access.type, Relation::kOtherBlock, same_value,
                           UnmodelledSync::kNone));
}

// Those lanes of the access have no witness, or if it `asks`, may race with one that has none.
// Collective.
WARPSAN_HD_CALLED void LogForCrowd(const CheckView& view, LaunchState& launch,
                                   const BlockClock& clock, const Access access, LaneMask lanes,
                                   bool asks) {
  // Lanes share an entry if they have one address, or else if they lie side by side in a line.
  PerLane<LaneMask> groups =
      GroupBy(lanes, [&](int lane) { return AtomicWord{access.addresses[lane]}; });
  const LaneMask alone = LanesWhere(lanes, [&](int lane) { return groups[lane] == LaneBit(lane); });
  const auto origin_of = [&](int lane) {
    return access.OffsetOf(lane) - (HasLane(alone, lane) ? lane << access.type.size_log : 0);
  };
  const PerLane<LaneMask> runs = GroupBy(alone, [&](int lane) {
    return AtomicWord{access.addresses[lane] / kLineBytes} << 16 |
           static_cast<uint16_t>(origin_of(lane));
  });
  ForLanes(alone, [&](int lane) { groups[lane] = runs[lane]; });
  ForLanes(Leaders(lanes, groups), [&](int lane) {
    const uint64_t number = access.addresses[lane] / kLineBytes;
    ShadowLine& line = *GlobalShadow::FindLine(view.pool, launch, number);
    const Witness witness = {
        .lanes = groups[lane],
        .site = access.site,
        .block = access.block,
        .time = access.stamp,
        .data = access.DataOf(lane),
        .type = access.type,
        .origin = static_cast<int16_t>(origin_of(lane)),
        .stride = static_cast<uint8_t>(HasLane(alone, lane) ? access.type.size() : 0),
        .warp = static_cast<uint8_t>(access.warp),
        .listed_values = HasLane(alone, lane) && groups[lane] != LaneBit(lane)};
    if (!asks) return view.signals.crowds.Drop(launch, number, line, witness);
    AtomicAdd(&launch.progress.crowd_questions, 1U);
    view.signals.crowds.AppendAlone(
        {witness, number, launch.tag, LoadFresh(&line).crowded_since,
         clock.ViewOf(view.pool, access.warp, LaneBit(access.ThreadOf(lane)))});
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_CROWD_CHECK_H_
