// Applies a warp's operations on one mbarrier, and the copies that complete on it.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_MBARRIER_EVENTS_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_MBARRIER_EVENTS_H_

#include <cstdint>

#include "shadow/order/channel.h"
#include "shadow/order/events/order_view.h"
#include "shadow/order/events/signal_events.h"
#include "shadow/order/pipeline/mbarrier_state.h"
#include "shadow/order/pipeline/pipeline_clocks.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/async_operands.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/time.h"

namespace warpsan {

struct Mbarrier {
  uint32_t rank;
  uint32_t slot;
};

// For the record of one time. All methods are collective.
class MbarrierEvents {
 public:
  WARPSAN_HD MbarrierEvents(const OrderView& view, LaunchState& launch, const ClusterPlace& place,
                            Time time)
      : view_(view), launch_(launch), place_(place), clocks_(place), time_(time) {}

  // The mbarrier at an offset of a block of the cluster. Its slot is 0 if the pool is empty.
  WARPSAN_HD Mbarrier Find(Arena arena, uint32_t rank, uint32_t offset) const {
    const BlockPipeline& block = place_.BlockOf(rank);
    const uint32_t count = block.mbarrier_count;
    for (uint32_t first = 1; first <= count; first += kLanes) {
      const LaneMask found = LanesWhere(kAllLanes, [&](int lane) {
        return first + lane <= count && block.mbarrier_offsets[first + lane] == offset;
      });
      if (found != 0) return {rank, first + FirstLane(found)};
    }
    return Add(arena, rank, offset);
  }

  // An init or an invalidation. False if the pool is empty.
  WARPSAN_HD_CALLED bool Set(Arena arena, Mbarrier barrier, MbarrierUse use) const {
    MbarrierState& state = StateOf(barrier);
    // Mbarriers that share a slot have no phases.
    const uint32_t count = place_.BlockOf(barrier.rank).shares_mbarrier_slots ? 0 : use.amount;
    for (MbarrierState::Phase& phase : state.phases) {
      if (count == 0 || phase.clock != 0) continue;
      const Node clock = place_.clocks().Make(arena);
      if (clock == 0) return false;
      Once([&] { phase.clock = clock; });
    }
    Once([&] { state.Init(count, use.action == MbarrierAction::kInitOdd ? 1 : 0); });
    return true;
  }

  // Arrivals and changes to the expected bytes, as each of the `lanes` has them in `uses`. With
  // `after_copies` they take effect once the lanes' cp.async are complete.
  WARPSAN_HD void Update(Mbarrier barrier, LaneMask lanes, const PerLane<MbarrierUse>& uses,
                         bool after_copies) const {
    const MbarrierUse use = ValueOfLane(uses, FirstLane(lanes));
    PerLane<uint32_t> amounts;
    ForLanes(lanes, [&](int lane) { amounts[lane] = uses[lane].amount; });
    MbarrierState& state = StateOf(barrier);
    for (LaneMask rest = lanes; rest != 0;) {
      // Lanes that are more than the phase takes arrive one by one.
      LaneMask some = rest;
      Change change = ChangeOf(use.action, some, amounts);
      if (state.has_phases() && change.arrivals > state.pending) {
        some = LaneBit(FirstLane(rest));
        change = ChangeOf(use.action, some, amounts);
      }
      // A change of the bytes alone is relaxed.
      if (change.arrivals != 0 || use.action == MbarrierAction::kUntold || after_copies)
        Arrive(barrier, some, after_copies);
      Count(barrier, change, use.drops);
      rest &= ~some;
    }
  }

  WARPSAN_HD void Wait(Mbarrier barrier, LaneMask lanes, MbarrierUse use) const {
    MbarrierState& state = StateOf(barrier);
    const Channel channel = Channel::Mbarrier(barrier.rank, barrier.slot);
    const int64_t seen = state.PhasesSeenBy(use.amount % 2);
    if (use.action == MbarrierAction::kUntold || !state.has_phases() || seen < 0) {
      if (use.action != MbarrierAction::kUntold) LosePhases(state);
      clocks_.Acquire(state.current().clock, lanes);
      return Log(SyncKind::kObserve, lanes, channel);
    }
    const uint32_t phases = state.ended_before_init + static_cast<uint32_t>(seen);
    Once([&] { NoteWait(state, phases, seen == 0); });
    if (seen == 0) return;
    const MbarrierState::Phase phase = state.PhaseAt(phases - 1);
    clocks_.Acquire(phase.clock, lanes);
    Log(SyncKind::kObserve, lanes, channel, phase.ended + 1);
  }

  // Comes before the check of a copy that is to complete on the barrier. If the warp's last copy
  // ended a phase, and the warp has not used an mbarrier since, this one was meant for that phase
  // too.
  WARPSAN_HD void Announce(Mbarrier barrier) const {
    MbarrierState& state = StateOf(barrier);
    if (state.ended_by_copy_of == WarpInCluster() + 1 && state.owed_bytes <= 0 &&
        place_.own().last_mbarrier_use < state.PhaseAt(state.ended - 1).ended) {
      Once([&] { state.got_surplus = true; });
    }
  }

  // The record's copy completes on the barrier, with so many bytes.
  //
  // That orders the copy's own accesses, and not what its issuer did before. But in another block
  // the copy is all that can tell the waiters that their tile was free, so it counts as a relaxed
  // arrival.
  WARPSAN_HD void Attach(Mbarrier barrier, LaneMask lanes, uint32_t bytes) const {
    MbarrierState& state = StateOf(barrier);
    MarkComplete(barrier, barrier);
    if (barrier.rank != place_.rank()) {
      clocks_.Release(state.current().clock, lanes, time_ + 1, true);
      Log(SyncKind::kArrive, lanes, Channel::Mbarrier(barrier.rank, barrier.slot));
    }
    place_.block_clock().Tick(time_ + 1);
    const uint32_t ended = state.ended;
    Count(barrier, {.bytes = -int64_t{bytes}}, false);
    if (state.ended != ended) Once([&] { state.ended_by_copy_of = WarpInCluster() + 1; });
  }

  // What the record has attached to `stand_in` completes on `barrier`. For a path of signals it is
  // complete at once.
  WARPSAN_HD void CompleteWith(Mbarrier stand_in, Mbarrier barrier, LaneMask lanes) const {
    MarkComplete(stand_in, barrier);
    Log(SyncKind::kObserve, lanes, Channel::Mbarrier(stand_in.rank, stand_in.slot));
  }

 private:
  struct Change {
    uint32_t arrivals = 0;
    int64_t bytes = 0;  // That are expected besides.
  };

  WARPSAN_HD static Change ChangeOf(MbarrierAction action, LaneMask lanes,
                                    const PerLane<uint32_t>& amounts) {
    const uint32_t sum = SumOf(lanes, amounts);
    if (action == MbarrierAction::kArrive) return {.arrivals = sum};
    if (action == MbarrierAction::kComplete) return {.bytes = -int64_t{sum}};
    const bool arrives = action == MbarrierAction::kArriveAndExpect;
    return {arrives ? static_cast<uint32_t>(CountLanes(lanes)) : 0, sum};
  }

  WARPSAN_HD MbarrierState& StateOf(Mbarrier barrier) const {
    return place_.MbarrierAt(barrier.rank, barrier.slot);
  }

  WARPSAN_HD uint32_t WarpInCluster() const { return place_.rank() * kMaxWarps + place_.warp(); }

  WARPSAN_HD_CALLED Mbarrier Add(Arena arena, uint32_t rank, uint32_t offset) const {
    BlockPipeline& block = place_.BlockOf(rank);
    const uint32_t count = block.mbarrier_count;
    if (count == kBarrierSlots - 1) {
      const Mbarrier shared = {rank, 1 + offset / kMbarrierBytes % count};
      Once([&] {
        launch_.progress.barriers_overflowed = block.shares_mbarrier_slots = true;
        StateOf(shared).count = 0;
      });
      return shared;
    }
    const Node state = arena.TakeZeroed(sizeof(MbarrierState));
    const Node clock = state != 0 ? place_.clocks().Make(arena) : kNoNode;
    if (clock == 0) return {rank, 0};
    Once([&] {
      block.mbarrier_count = count + 1;
      if (count == place_.last_slot()) place_.BlockOf(0).most_mbarriers = count + 1;
      block.mbarrier_offsets[count + 1] = offset;
      block.mbarriers[count + 1] = state;
      StateOf({rank, count + 1}).current().clock = clock;
    });
    return {rank, count + 1};
  }

  WARPSAN_HD void Arrive(Mbarrier barrier, LaneMask lanes, bool after_copies) const {
    const Node clock = StateOf(barrier).current().clock;
    Once([&] {
      place_.own().last_mbarrier_use = time_;
      if (!after_copies) return;
      place_.clocks().Add(clock, place_.rank(), ClockRow::kCopies, place_.warp(),
                          Progress::Of(place_.Whole(lanes), time_));
    });
    clocks_.Release(clock, lanes, time_ + 1);
    Log(SyncKind::kArrive, lanes, Channel::Mbarrier(barrier.rank, barrier.slot),
        after_copies ? time_ : kNever);
  }

  // The current phase of `barrier` tells that the copies so far on `attached_to` are complete.
  WARPSAN_HD void MarkComplete(Mbarrier attached_to, Mbarrier barrier) const {
    Once([&] {
      place_.clocks().Attached(StateOf(barrier).current().clock, attached_to.rank,
                               attached_to.slot) = time_ + 1;
    });
  }

  WARPSAN_HD void Count(Mbarrier barrier, Change change, bool drops) const {
    MbarrierState& state = StateOf(barrier);
    if (!state.has_phases()) return;
    if (change.arrivals > state.pending) return LosePhases(state);
    Once([&] {
      state.pending -= change.arrivals;
      state.owed_bytes += change.bytes;
      // Once all have dropped out nobody arrives again, and a count of 0 would mean something else.
      if (drops) state.count = state.count > change.arrivals ? state.count - change.arrivals : 1;
    });
    if (state.can_end_phase()) EndPhase(barrier);
  }

  WARPSAN_HD_CALLED void EndPhase(Mbarrier barrier) const {
    MbarrierState& state = StateOf(barrier);
    const VectorClocks& all = place_.clocks();
    const Node clock = state.current().clock;
    all.Join(state.PhaseAt(state.ended + 1).clock, place_.last_slot(), {{clock}});
    Once([&] {
      // With too few bytes expected, the phase may end while any of its copies is on its way.
      if (state.owed_bytes < 0 && launch_.protocols.attached_copies) {
        all.Attached(clock, barrier.rank, barrier.slot) =
            all.Attached(state.PhaseAt(state.ended + 2).clock, barrier.rank, barrier.slot);
        state.got_surplus = true;
      }
      state.current().ended = time_;
      ++state.ended;
      state.pending = state.count;
      state.ended_by_copy_of = 0;
    });
  }

  // The GPU did what the count so far rules out.
  WARPSAN_HD void LosePhases(MbarrierState& state) const {
    Once([&] {
      state.count = 0;
      launch_.progress.lost_phases = true;
    });
  }

  // Run by one lane. Two waits for one phase are usual, but not with work between them.
  WARPSAN_HD void NoteWait(MbarrierState& state, uint32_t phases, bool saw_none) const {
    WarpPipeline& own = place_.own();
    MbarrierState::Wait& last = state.waits[place_.warp()];
    own.repeated_wait =
        last.time != 0 && last.phases == phases && last.time < own.last_shared_access;
    own.last_mbarrier_use = time_;
    state.stale_warps &= ~LaneBit(place_.warp());
    if (saw_none || own.repeated_wait) state.stale_warps |= LaneBit(place_.warp());
    if (!own.repeated_wait) last = {phases, time_};
  }

  WARPSAN_HD void Log(SyncKind kind, LaneMask lanes, Channel channel, Time until = kNever) const {
    if (launch_.protocols.order_warps)
      LogForSearch(view_, launch_, place_, kind, lanes, channel, time_, until);
  }

  const OrderView& view_;
  LaunchState& launch_;
  const ClusterPlace& place_;
  PipelineClocks clocks_;
  Time time_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_MBARRIER_EVENTS_H_
