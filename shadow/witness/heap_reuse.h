// Memory that malloc gives out is new, whoever has used it before.

#ifndef WARPSAN_SHADOW_WITNESS_HEAP_REUSE_H_
#define WARPSAN_SHADOW_WITNESS_HEAP_REUSE_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Takes out of a list the accesses of those bytes of its line from before `time`. Run by one lane.
WARPSAN_HD void ForgetInList(const Pool& pool, Node node, int offset, int bytes, Time time) {
  while (node != 0) {
    const Witness witness = LoadFresh(pool.At<Witness>(node));
    if (witness.time < time)
      AtomicClearBits(&pool.At<Witness>(node)->lanes, witness.LanesOverlapping(offset, bytes));
    node = witness.next;
  }
}

// All that came before its last free has been analysed. Collective.
WARPSAN_HD_CALLED void ForgetEarlierUse(const Pool& pool, LaunchState& launch, HeapBlock block,
                                        Time time) {
  const uint64_t begin = uint64_t{block.first} * HeapBlock::kUnitBytes;
  const uint64_t end = begin + uint64_t{block.units} * HeapBlock::kUnitBytes;
  ForLanes(kAllLanes, [&](int lane) {
    for (uint64_t number = begin / kLineBytes + lane; number * kLineBytes < end; number += kLanes) {
      ShadowLine* line = GlobalShadow::FindLine(pool, launch, number);
      ShadowLine heads = LoadFresh(line);
      if (heads.version == 0) continue;
      while (!GlobalShadow::Open(line, heads) || !GlobalShadow::TryLock(line, heads)) Pause();
      const auto offset = static_cast<int>(begin - number * kLineBytes);
      const auto bytes = static_cast<int>(end - begin);
      ForgetInList(pool, heads.wide, offset, bytes, time);
      const GranuleLists granules = LoadFresh(pool.At<GranuleLists>(heads.granules));
      for (const Node head : granules.heads) ForgetInList(pool, head, offset, bytes, time);
      line->crowded_since = 0;
      line->crowd_writes = false;
      GlobalShadow::Unlock(line, heads);
    }
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_HEAP_REUSE_H_
