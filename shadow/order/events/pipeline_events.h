// Applies a warp's operations on mbarriers, the cluster barrier and groups of asynchronous
// operations.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_PIPELINE_EVENTS_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_PIPELINE_EVENTS_H_

#include <cstdint>

#include "shadow/order/channel.h"
#include "shadow/order/events/order_view.h"
#include "shadow/order/events/signal_events.h"
#include "shadow/order/pipeline/pipeline_clocks.h"
#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"

namespace warpsan {

struct Mbarrier {
  uint32_t rank;
  uint32_t slot;
};

// For the record of one time. All methods are collective.
class PipelineEvents {
 public:
  WARPSAN_HD PipelineEvents(const OrderView& view, LaunchState& launch, const ClusterPlace& place,
                            Time time)
      : view_(view),
        launch_(launch),
        place_(place),
        clocks_(place),
        own_(place.own()),
        time_(time) {}

  // The mbarrier at an offset of a block of the cluster. Its slot is 0 if the pool is empty.
  WARPSAN_HD_CALLED Mbarrier Find(Arena arena, uint32_t rank, uint32_t offset) const {
    BlockPipeline& block = place_.BlockOf(rank);
    const uint32_t count = block.mbarrier_count;
    for (uint32_t first = 1; first <= count; first += kLanes) {
      const LaneMask found = LanesWhere(kAllLanes, [&](int lane) {
        return first + lane <= count && block.mbarrier_offsets[first + lane] == offset;
      });
      if (found != 0) return {rank, first + FirstLane(found)};
    }
    if (count == kBarrierSlots - 1) {
      Once([&] { launch_.progress.barriers_overflowed = true; });
      return {rank, 1 + offset / kMbarrierBytes % count};
    }
    const Node clock = place_.clocks().Make(arena);
    if (clock == 0) return {rank, 0};
    Once([&] {
      block.mbarrier_count = count + 1;
      if (count == place_.last_slot()) place_.BlockOf(0).most_mbarriers = count + 1;
      block.mbarrier_offsets[count + 1] = offset;
      block.mbarriers[count + 1] = clock;
    });
    return {rank, count + 1};
  }

  WARPSAN_HD void Arrive(Mbarrier barrier, LaneMask lanes) const {
    clocks_.Release(ClockOf(barrier), lanes, time_ + 1);
    Log(SyncKind::kArrive, lanes, Channel::Mbarrier(barrier.rank, barrier.slot));
  }

  WARPSAN_HD void ArriveOnCopies(Mbarrier barrier, LaneMask lanes) const {
    Once([&] {
      place_.clocks().Add(ClockOf(barrier), place_.rank(), ClockRow::kCopies, place_.warp(),
                          Progress::Of(place_.Whole(lanes), time_));
    });
    clocks_.Release(ClockOf(barrier), lanes, time_ + 1);
    Log(SyncKind::kArrive, lanes, Channel::Mbarrier(barrier.rank, barrier.slot), time_);
  }

  // The record's copy completes on the barrier. That releases what came before the copy, too.
  WARPSAN_HD void Attach(Mbarrier barrier, LaneMask lanes) const {
    Once([&] {
      place_.clocks().Attached(ClockOf(barrier), barrier.rank, barrier.slot) = time_ + 1;
    });
    Arrive(barrier, lanes);
  }

  // What the record has attached to `stand_in` completes on `barrier`. For a path of signals it is
  // complete at once.
  WARPSAN_HD void CompleteWith(Mbarrier stand_in, Mbarrier barrier, LaneMask lanes) const {
    Once([&] {
      place_.clocks().Attached(ClockOf(barrier), stand_in.rank, stand_in.slot) = time_ + 1;
    });
    Log(SyncKind::kObserve, lanes, Channel::Mbarrier(stand_in.rank, stand_in.slot));
  }

  WARPSAN_HD void Wait(Mbarrier barrier, LaneMask lanes) const {
    clocks_.Acquire(ClockOf(barrier), lanes);
    Log(SyncKind::kObserve, lanes, Channel::Mbarrier(barrier.rank, barrier.slot));
  }

  WARPSAN_HD void CommitCopies(LaneMask lanes) const {
    Once([&] { own_.copy_groups.Add(lanes, time_); });
    place_.block_clock().Tick(time_);
  }

  // `row` is one that each thread completes for itself.
  WARPSAN_HD void WaitForGroups(ClockRow row, LaneMask lanes, uint32_t left) const {
    const CommitHistory& history = row == ClockRow::kCopies ? own_.copy_groups : own_.bulk_groups;
    PerLane<uint32_t> inverted;
    lanes = LanesWhere(lanes, [&](int lane) {
      inverted[lane] = ~history.CompleteUntil(lane, left);
      return ~inverted[lane] != 0;
    });
    if (lanes == 0) return;
    const Time until{~LeastOf(lanes, inverted)};
    Progress& completed = own_.completed[static_cast<int>(row)];
    Once([&] { completed = completed.Joined(Progress::Of(place_.Whole(lanes), until)); });
    LogCompletion(row, lanes, until);
  }

  // When the group that the warp's next wgmma belongs to counts as issued.
  WARPSAN_HD Time MmaStamp() const { return warpgroup().StartOf(own_.mma_groups, time_); }

  WARPSAN_HD void IssueMma(bool commits) const {
    Once([&] {
      Warpgroup& group = warpgroup();
      if (own_.mma_groups == group.started) {
        group.starts[group.started++ % Warpgroup::kHistory] = time_;
      }
      own_.last_mma = time_;
      own_.mma_groups += commits ? 1 : 0;
    });
    place_.block_clock().Tick(time_ + 1);
  }

  WARPSAN_HD void WaitForMma(uint32_t left) const {
    if (own_.mma_groups <= left) return;
    const Time until = warpgroup().StartOf(own_.mma_groups - left, time_);
    clocks_.Learn(ClockRow::kMma, KeeperOf(ClockRow::kMma, place_.warp()),
                  Progress::Of(kAllLanes, until));
    Once([&] { own_.has_waited_for_mma = true; });
    place_.block().operands.Forget(place_.warp() / kWarpsPerWarpgroup, until);
    LogCompletion(ClockRow::kMma, kAllLanes, until);
  }

  // No thread can arrive for a phase before all have passed the last but one, so two clocks keep a
  // wait from what comes after it. An arrival that releases has a fence before it.
  WARPSAN_HD void ArriveAtCluster(LaneMask lanes, bool relaxed = true) const {
    for (uint32_t phase = 0; phase < 2; ++phase) {
      const LaneMask part = lanes & (phase == 0 ? ~own_.cluster_phases : own_.cluster_phases);
      if (part == 0) continue;
      clocks_.Release(place_.BlockOf(0).cluster_barriers[phase], part, time_, relaxed);
      Log(SyncKind::kArrive, part, Channel::ClusterBarrier(phase));
    }
  }

  WARPSAN_HD void StartClusterPhase(LaneMask lanes) const {
    Once([&] { own_.cluster_phases ^= lanes; });
  }

  WARPSAN_HD void WaitForCluster(LaneMask lanes) const {
    for (uint32_t phase = 0; phase < 2; ++phase) {
      const LaneMask part = lanes & (phase == 0 ? own_.cluster_phases : ~own_.cluster_phases);
      if (part == 0) continue;
      clocks_.Acquire(place_.BlockOf(0).cluster_barriers[phase], part);
      Log(SyncKind::kObserve, part, Channel::ClusterBarrier(phase));
    }
  }

  // A thread that has exited counts as arrived at the cluster barrier.
  WARPSAN_HD void Exit(LaneMask lanes) const {
    if (place_.clocks().Has(ClockRow::kReleased)) ArriveAtCluster(lanes, false);
    if (place_.clocks().ranks() > 1) clocks_.Release(place_.block().exit_clock, lanes, time_);
  }

 private:
  WARPSAN_HD Node ClockOf(Mbarrier barrier) const {
    return place_.BlockOf(barrier.rank).mbarriers[barrier.slot];
  }

  WARPSAN_HD Warpgroup& warpgroup() const {
    return place_.block().warpgroups[place_.warp() / kWarpsPerWarpgroup];
  }

  WARPSAN_HD_CALLED void Log(SyncKind kind, LaneMask lanes, Channel channel,
                             Time until = kNever) const {
    SignalEvents(view_, launch_, place_.state(), place_.warp(), &place_)
        .LogForSearch(kind, lanes, channel, time_, until);
  }

  WARPSAN_HD void LogCompletion(ClockRow row, LaneMask lanes, Time until) const {
    const uint32_t warp = KeeperOf(row, place_.warp());
    Log(SyncKind::kObserve, lanes, Channel::Completions(place_.rank(), warp, row), until);
  }

  const OrderView& view_;
  LaunchState& launch_;
  const ClusterPlace& place_;
  PipelineClocks clocks_;
  WarpPipeline& own_;
  Time time_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_PIPELINE_EVENTS_H_
