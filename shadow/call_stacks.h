// The calls that the lanes of one warp are inside.

#ifndef WARPSAN_SHADOW_CALL_STACKS_H_
#define WARPSAN_SHADOW_CALL_STACKS_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/sites.h"

namespace warpsan {

class CallStacks {
 public:
  WARPSAN_HD CallStacks(const Pass& pass, BlockState& block, int warp)
      : pass_(pass), block_(block), warp_(warp), in_calls_(block.lanes_in_calls[warp]) {}

  WARPSAN_HD Site SiteOf(int lane, CodeIndex code) const {
    return HasLane(in_calls_, lane) ? pass_.sites.Intern(StackOf(lane).top(), code) : code;
  }

  // The instruction that made the lane's innermost call, or kNoCode if that is not known.
  WARPSAN_HD CodeIndex InnermostCall(int lane) const {
    return HasLane(in_calls_, lane) ? StackOf(lane).InnermostCall(pass_.sites) : kNoCode;
  }

  // Each of these is uniform, and the last use of the object. False if the pool is empty.
  WARPSAN_HD bool Push(Owner owner, LaneMask lanes, CodeIndex call) const {
    if (Chunk() == 0) {
      const Node chunk = pass_.pool.Take(owner);
      if (chunk == 0) return false;
      Once([&] { Chunk() = chunk; });
    }
    ForLanes(lanes, [&](int lane) {
      if (!HasLane(in_calls_, lane)) StackOf(lane) = {};
      StackOf(lane).Push(pass_.sites, call);
    });
    Once([&] { block_.lanes_in_calls[warp_] = in_calls_ | lanes; });
    return true;
  }

  WARPSAN_HD void Pop(LaneMask lanes) const {
    const LaneMask outside = LanesWhere(lanes & in_calls_, [&](int lane) {
      StackOf(lane).Pop(pass_.sites);
      return StackOf(lane).top() == kNoCaller;
    });
    Once([&] { block_.lanes_in_calls[warp_] = in_calls_ & ~outside; });
  }

 private:
  WARPSAN_HD Node& Chunk() const {
    return block_.call_stacks[warp_ * kLanes / BlockState::kStacksPerChunk];
  }

  // Valid only while the lane is in a call.
  WARPSAN_HD CallStack& StackOf(int lane) const {
    return pass_.pool.At<CallStack>(Chunk())[(warp_ * kLanes + lane) % BlockState::kStacksPerChunk];
  }

  const Pass& pass_;
  BlockState& block_;
  int warp_;
  LaneMask in_calls_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CALL_STACKS_H_
