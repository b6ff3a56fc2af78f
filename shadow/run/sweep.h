// The first step of a pass: frees the chunks of what has ended, and finds the blocks that have not.

#ifndef WARPSAN_SHADOW_RUN_SWEEP_H_
#define WARPSAN_SHADOW_RUN_SWEEP_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/run/pass.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"

namespace warpsan {

WARPSAN_HD bool IsAlive(const Pass& pass, Owner owner) {
  if (owner.is_nobody()) return false;
  if (owner.is_launch()) {
    const LaunchState* launch = pass.launches.Find(owner.tag());
    return launch != nullptr && !launch->in_batch.forget_global;
  }
  const BlockState& block = *pass.pool.At<BlockState>(owner.state());
  return block.open && pass.launches.Find(block.launch) != nullptr;
}

// For the 32 chunks from `first` on. The table of open blocks must start empty. Collective.
WARPSAN_HD void SweepChunks(const Pass& pass, uint32_t first) {
  const Pool& pool = pass.pool;
  LaneMask used = LanesWhere(kAllLanes, [&](int lane) {
    const uint32_t chunk = first + lane;
    if (chunk == 0 || chunk >= pool.chunks) return false;
    const Owner owner = pool.owners[chunk];
    if (!IsAlive(pass, owner)) {
      pool.owners[chunk] = {};
      pool.pages[chunk] = 0;
      pool.free_list[AtomicAdd(&pool.counts->listed, 1U)] = chunk;
      return !owner.is_nobody();
    }
    if (!owner.is_launch() && owner.state() == FirstNodeOf(chunk) &&
        !pass.open_blocks.Add(pool, owner.state())) {
      pass.status->too_many_open_blocks = true;
    }
    return false;
  });
  // Another warp may yet look at a block's state here. Zeroed, that is not open either.
  for (; used != 0; used = WithoutFirstLane(used)) pool.Zero(FirstNodeOf(first + FirstLane(used)));
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_SWEEP_H_
