// The calls that the lanes of one warp are inside.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_CALL_STACKS_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_CALL_STACKS_H_

#include "shadow/order/block_state.h"
#include "shadow/order/events/order_view.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/sites.h"

namespace warpsan {

class CallStacks {
 public:
  WARPSAN_HD CallStacks(const OrderView& view, BlockState& block, int warp)
      : view_(view), block_(block), warp_(warp), in_calls_(block.lanes_in_calls[warp]) {}

  WARPSAN_HD Site SiteOf(int lane, CodeIndex code) const {
    return HasLane(in_calls_, lane) ? view_.sites.Intern(StackOf(lane).top(), code)
                                    : SiteWithoutCaller(code);
  }

  // The instruction that made the lane's innermost call, or kNoCode if that is not known.
  WARPSAN_HD CodeIndex InnermostCall(int lane) const {
    return HasLane(in_calls_, lane) ? StackOf(lane).InnermostCall(view_.sites) : kNoCode;
  }

  // Each of these is collective, and the last use of the object. False if the pool is empty.
  WARPSAN_HD bool Push(Owner owner, LaneMask lanes, CodeIndex call) const {
    if (Chunk() == 0) {
      const Node chunk = view_.pool.Take(owner);
      if (chunk == 0) return false;
      Once([&] { Chunk() = chunk; });
    }
    ForLanes(lanes, [&](int lane) {
      if (!HasLane(in_calls_, lane)) StackOf(lane) = {};
      StackOf(lane).Push(view_.sites, call);
    });
    Once([&] { block_.lanes_in_calls[warp_] = in_calls_ | lanes; });
    return true;
  }

  WARPSAN_HD void Pop(LaneMask lanes) const {
    const LaneMask outside = LanesWhere(lanes & in_calls_, [&](int lane) {
      StackOf(lane).Pop(view_.sites);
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
    return view_.pool.At<CallStack>(Chunk())[(warp_ * kLanes + lane) % BlockState::kStacksPerChunk];
  }

  const OrderView& view_;
  BlockState& block_;
  int warp_;
  LaneMask in_calls_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_CALL_STACKS_H_
