// Applies a warp's operations on the barriers of its cluster and its warpgroup, and on groups of
// asynchronous operations.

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

  WARPSAN_HD void CommitCopies(LaneMask lanes) const {
    Once([&] { own_.copy_groups.Add(lanes, time_); });
    place_.block_clock().Tick(time_);
  }

  // `row` is one that each thread completes for itself.
  WARPSAN_HD void WaitForGroups(ClockRow row, LaneMask lanes, uint32_t left) const {
    SignalEvents(view_, launch_, place_.state(), place_.warp(), &place_)
        .WaitForGroups(row, lanes, left, time_);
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
    const uint32_t keeper = KeeperOf(ClockRow::kMma, place_.warp());
    clocks_.Learn(ClockRow::kMma, keeper, Progress::Of(kAllLanes, until));
    Once([&] { own_.has_waited_for_mma = true; });
    Log(SyncKind::kObserve, kAllLanes, Channel::Completions(place_.rank(), keeper, ClockRow::kMma),
        until);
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

  // It has two clocks as the cluster barrier has. False if the pool is empty.
  WARPSAN_HD_CALLED bool ArriveAtWarpgroup(Arena arena) const {
    Node& clock = warpgroup().barriers[own_.warpgroup_phase];
    if (clock == 0) {
      const Node made = place_.clocks().Make(arena);
      if (made == 0) return false;
      Once([&] { clock = made; });
    }
    clocks_.Release(clock, kAllLanes, time_);
    Log(SyncKind::kArrive, kAllLanes, WarpgroupChannel());
    return true;
  }

  WARPSAN_HD void WaitForWarpgroup() const {
    const Node clock = warpgroup().barriers[own_.warpgroup_phase];
    if (clock == 0) return;
    clocks_.Acquire(clock, kAllLanes);
    Log(SyncKind::kObserve, kAllLanes, WarpgroupChannel());
    Once([&] { own_.warpgroup_phase ^= 1; });
  }

  // A thread that has exited counts as arrived at the cluster barrier.
  WARPSAN_HD void Exit(LaneMask lanes) const {
    if (place_.clocks().Has(ClockRow::kReleased)) ArriveAtCluster(lanes, false);
    if (place_.block().exit_clock != 0) clocks_.Release(place_.block().exit_clock, lanes, time_);
  }

 private:
  WARPSAN_HD Warpgroup& warpgroup() const {
    return place_.block().warpgroups[place_.warp() / kWarpsPerWarpgroup];
  }

  WARPSAN_HD Channel WarpgroupChannel() const {
    return Channel::WarpgroupBarrier(place_.rank(), place_.warp(), own_.warpgroup_phase);
  }

  WARPSAN_HD void Log(SyncKind kind, LaneMask lanes, Channel channel, Time until = kNever) const {
    if (launch_.protocols.order_warps)
      LogForSearch(view_, launch_, place_, kind, lanes, channel, time_, until);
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
