// Each warp of a wgmma reads all of B. The first to record it checks B and leaves the witnesses. If
// it met no writes but copies that complete on one mbarrier, the others need only ask whether they
// know those to be complete too.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_OPERAND_MEMO_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_OPERAND_MEMO_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// The writes that a read has met in the shadow.
struct WritesMet {
  static constexpr uint32_t kMixed = ~uint32_t{0};

  WARPSAN_HD void Add(const Witness& witness) {
    const Origin origin(witness.data);
    const uint32_t own =
        witness.type.is_attached() ? Origin(0, origin.rank(), origin.slot()).bits() : kMixed;
    mbarrier = mbarrier == 0 || mbarrier == own ? own : kMixed;
    if (witness.time > latest) latest = witness.time;
  }

  // Those of all lanes together. Collective.
  WARPSAN_HD static WritesMet Join(const PerLane<WritesMet>& met) {
    PerLane<uint32_t> mbarriers;
    PerLane<uint32_t> inverted_times;
    const LaneMask lanes = LanesWhere(kAllLanes, [&](int lane) {
      mbarriers[lane] = met[lane].mbarrier;
      inverted_times[lane] = ~met[lane].latest;
      return mbarriers[lane] != 0;
    });
    if (lanes == 0) return {};
    const uint32_t least = LeastOf(lanes, mbarriers);
    return {UnionOf(lanes, mbarriers) == least ? least : kMixed,
            Time{~LeastOf(lanes, inverted_times)}};
  }

  uint32_t mbarrier;  // As the bits of an Origin; 0 if there were none; or kMixed.
  Time latest;
};

// The operands that a block's warpgroups have checked last. It starts zeroed. All methods are
// collective.
class OperandMemo {
 public:
  struct Operand {
    CodeIndex code;
    uint32_t address;
    uint32_t warpgroup;
    Time stamp;  // Of its group of wgmma, and so unlike any of another warpgroup.
  };

  // kMixed if the operand is not here.
  WARPSAN_HD WritesMet Find(const Operand& operand) const {
    const LaneMask found = LanesWhere(kAllLanes, [&](int lane) {
      const Operand& other = entries_[lane].operand;
      return other.stamp == operand.stamp && other.code == operand.code &&
             other.address == operand.address;
    });
    return found != 0 ? entries_[FirstLane(found)].writes : WritesMet{WritesMet::kMixed};
  }

  WARPSAN_HD void Add(const Operand& operand, WritesMet writes) {
    if (writes.mbarrier == WritesMet::kMixed) return;
    Once([&] { entries_[count_++ % kLanes] = {operand, writes}; });
  }

  // The warpgroup's operands from before `until` may be written again from now on.
  WARPSAN_HD void Forget(uint32_t warpgroup, Time until) {
    ForLanes(kAllLanes, [&](int lane) {
      Operand& operand = entries_[lane].operand;
      if (operand.warpgroup == warpgroup && operand.stamp < until) operand.code = kNoCode;
    });
  }

 private:
  struct Entry {
    Operand operand;
    WritesMet writes;
  };

  uint32_t count_;
  Entry entries_[kLanes];
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_OPERAND_MEMO_H_
