// Applies a warp's fences, signals and observations to its block's state, and logs them.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_EVENTS_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_EVENTS_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/order/channel.h"
#include "shadow/order/events/order_view.h"
#include "shadow/order/pipeline/pipeline_clocks.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/signal_state.h"
#include "shadow/order/signals/release_cache.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// The warp has started. All methods are collective.
class SignalEvents {
 public:
  // `place` is that of any warp of the block, or null unless the launch is pipelined.
  WARPSAN_HD SignalEvents(const OrderView& view, const LaunchDescription& launch, BlockState& block,
                          int warp, const ClusterPlace* place)
      : view_(view),
        place_(place),
        launch_(launch),
        block_(block),
        signals_(block.signals),
        warp_(warp),
        own_(*view.pool.At<WarpSignals>(block.signals.warps[warp].lanes)) {}

  // `lanes` have seen what was signalled on their channels up to `time`.
  WARPSAN_HD void Observe(LaneMask lanes, const PerLane<Channel>& channels,
                          const PerLane<Site>& sites, const PerLane<Purpose>& purposes, Time time,
                          bool polled = false) {
    const PerLane<LaneMask> groups = ByChannel(lanes, channels);
    const LaneMask leaders = Leaders(lanes, groups);
    Log(leaders, [&](int lane) {
      SyncEvent event = Event(SyncKind::kObserve, groups[lane], time, channels[lane], sites[lane]);
      event.purpose = purposes[lane];
      return event;
    });
    PerLane<uint32_t> bits;
    const LaneMask global = LanesWhere(lanes, [&](int lane) {
      own_.seen[lane] = {channels[lane], time, false};
      if (purposes[lane] != Purpose::kData) own_.awaited[lane] = own_.seen[lane];
      bits[lane] = BlockSignals::FilterBit(channels[lane]);
      return channels[lane].is_global();
    });
    const uint32_t filter = UnionOf(lanes, bits);
    Once([&] { signals_.observed_filter |= filter; });
    // A barrier may pass it on to the rest of the cluster.
    ForLanes(LanesBelow(place_ != nullptr ? static_cast<int>(place_->clocks().ranks()) : 1),
             [&](int rank) {
               BlockSignals& signals = place_ != nullptr ? place_->StateOf(rank).signals : signals_;
               signals.last_observed = time;
               if (polled) signals.last_polled = time;
               if (global != 0) signals.last_observed_global = time;
             });
    if (CountLanes(leaders) > kMaxChannelsWorthSharing) return;
    signals_.seen.Add(leaders, [&](int lane) {
      return Observation{channels[lane], time, time, groups[lane], static_cast<uint8_t>(warp_)};
    });
  }

  WARPSAN_HD void Fence(LaneMask lanes, Effects effects, Time time) {
    Log(LaneBit(FirstLane(lanes)), [&](int) {
      SyncEvent event = Event(SyncKind::kFence, lanes, time);
      event.effects = effects;
      return event;
    });
    if (effects.acquire && !effects.is_doubtful) Acquire(lanes, time);
    if (!effects.block_release && !effects.device_release) return;
    block_.clock.Tick(time + 1);
    // A release of only the block's own shared memory to the cluster compiles as a proxy fence
    // does.
    if (place_ != nullptr && (effects.device_release || effects.proxy_fence)) {
      PipelineClocks(place_->InWarp(warp_)).Fence(ClockRow::kReleased, lanes, time + 1);
    }
    // Only the host's search takes a path through it.
    if (effects.is_doubtful) return;
    ForLanes(lanes, [&](int lane) {
      own_.fenced_own[lane] = time + 1;
      own_.fenced_warp[lane] = block_.clock.synced(warp_);
      own_.fenced_block[lane] = block_.clock.epoch_start();
      own_.fenced_for_device[lane] = effects.device_release;
    });
    if (!effects.device_release) return;
    Once([&] {
      signals_.fenced_in_epoch = true;
      signals_.warps[warp_].unfenced &= ~lanes;
    });
  }

  // The proxy fences, the commits and the wait among `effects`.
  WARPSAN_HD void PrepareAsync(LaneMask lanes, Effects effects, Time time) {
    if (place_ == nullptr) return;
    const ClusterPlace place = place_->InWarp(warp_);
    if (effects.proxy_fence) PipelineClocks(place).Fence(ClockRow::kFencedHere, lanes, time + 1);
    if (effects.commits != 0) {
      Once([&] {
        for (int i = 0; i < effects.commits; ++i) place.own().bulk_groups.Add(lanes, time + 1);
      });
      block_.clock.Tick(time + 1);
    }
    if (effects.awaits_bulk_reads) WaitForGroups(ClockRow::kBulkReads, lanes, 0, time);
  }

  // `row` is one that each thread completes for itself. So many groups may be `left`.
  WARPSAN_HD void WaitForGroups(ClockRow row, LaneMask lanes, uint32_t left, Time time) {
    const ClusterPlace place = place_->InWarp(warp_);
    WarpPipeline& own = place.own();
    const CommitHistory& history = row == ClockRow::kCopies ? own.copy_groups : own.bulk_groups;
    PerLane<uint32_t> inverted;
    lanes = LanesWhere(lanes, [&](int lane) {
      inverted[lane] = ~history.CompleteUntil(lane, left);
      return ~inverted[lane] != 0;
    });
    if (lanes == 0) return;
    const Time until{~LeastOf(lanes, inverted)};
    Progress& completed = own.completed[static_cast<int>(row)];
    Once([&] { completed = completed.Joined(Progress::Of(place.Whole(lanes), until)); });
    LogForSearch(SyncKind::kObserve, lanes, Channel::Completions(place.rank(), warp_, row), time,
                 until);
  }

  // Logs what the vector clocks follow, in case a path of signals leads through it.
  WARPSAN_HD void LogForSearch(SyncKind kind, LaneMask lanes, Channel channel, Time time,
                               Time completed_until = kNever) {
    if (!launch_.protocols.order_warps) return;
    Log(LaneBit(0), [&](int) {
      SyncEvent event = Event(kind, lanes, time, channel);
      event.completed_until = completed_until;
      return event;
    });
  }

  WARPSAN_HD void PassNamedBarrier(LaneMask lanes, uint32_t index, Time time) {
    if (place_ != nullptr) {
      if (!launch_.protocols.named_barriers) return;
      PipelineClocks(place_->InWarp(warp_)).Acquire(place_->block().named_barriers[index], lanes);
      return LogForSearch(SyncKind::kObserve, lanes, Channel::Barrier(place_->rank(), index), time);
    }
    PerLane<Channel> channels;
    ForLanes(lanes, [&](int lane) { channels[lane] = Channel::Barrier(0, index); });
    Observe(lanes, channels, {}, {}, time);
  }

  WARPSAN_HD void Signal(LaneMask lanes, const PerLane<Channel>& channels,
                         const PerLane<Site>& sites, Time time) {
    const PerLane<LaneMask> groups = ByChannel(lanes, channels);
    const LaneMask leaders = Leaders(lanes, groups);
    // The note is of the lanes that execute it, which may do so for others.
    const LaneMask repeating = signals_.warps[warp_].repeating;
    const LaneMask stale = WholeGroups(leaders, groups, repeating);
    if (repeating != 0) Once([&] { signals_.warps[warp_].repeating &= ~lanes; });
    Log(leaders, [&](int lane) {
      SyncEvent event = Event(SyncKind::kSignal, groups[lane], time, channels[lane], sites[lane]);
      event.is_stale = HasLane(stale, lane);
      return event;
    });
    ForLanes(leaders & ~stale,
             [&](int lane) { CacheRelease(lane, groups[lane], channels[lane], time); });
  }

  // `barriers` has a bit for each that `lanes` may have arrived at. An arrival needs no fence.
  WARPSAN_HD void Arrive(LaneMask lanes, uint16_t barriers, Time time) {
    if (place_ != nullptr) return ArriveWithClocks(lanes, barriers, time);
    Log(barriers, [&](int index) {
      return Event(SyncKind::kArrive, lanes, time, Channel::Barrier(0, index));
    });
    ForLanes(barriers, [&](int index) {
      const Channel channel = Channel::Barrier(0, index);
      // A barrier that is passed at `time` has not seen this arrival.
      Cache(channel, Releasers::LanesOf(block_.block, warp_), {time + 1, time + 1, lanes});
      if (block_.clock.synced(warp_) <= block_.clock.epoch_start()) return;
      Cache(channel, Releasers::Warp(block_.block, warp_),
            {time + 1, block_.clock.synced(warp_), kAllLanes});
    });
    block_.clock.Tick(time + 1);
  }

  // The whole block is about to pass a barrier at `time`.
  WARPSAN_HD void EndEpoch(Time time) {
    if (signals_.logged_in_epoch) {
      Log(LaneBit(0), [&](int) { return Event(SyncKind::kEpoch, kAllLanes, time); });
    }
    const bool all_fenced = LanesWhere(kAllLanes, [&](int warp) {
                              const bool unfenced = signals_.warps[warp].unfenced != 0;
                              signals_.warps[warp].unfenced = 0;
                              return unfenced;
                            }) == 0;
    Once([&] {
      if (signals_.fenced_in_epoch) {
        signals_.fenced_block = all_fenced ? time : block_.clock.epoch_start();
      }
      signals_.fenced_in_epoch = signals_.logged_in_epoch = false;
    });
  }

 private:
  // Lanes with a channel each would push out all that the block shares.
  static constexpr int kMaxChannelsWorthSharing = 4;

  WARPSAN_HD static PerLane<LaneMask> ByChannel(LaneMask lanes, const PerLane<Channel>& channels) {
    return GroupBy(lanes, [&](int lane) { return AtomicWord{channels[lane].bits()}; });
  }

  WARPSAN_HD SyncEvent Event(SyncKind kind, LaneMask lanes, Time time, Channel channel = {},
                             Site site = {}) const {
    return SyncEvent{.channel = channel,
                     .launch = launch_.tag,
                     .warp = static_cast<uint32_t>(warp_),
                     .kind = kind,
                     .block = block_.block,
                     .lanes = lanes,
                     .time = time,
                     .site = site,
                     .effects = {},
                     .view = block_.clock.ViewOf(view_.pool, warp_, lanes)};
  }

  template <typename Make>
  WARPSAN_HD void Log(LaneMask lanes, Make make) {
    view_.signals.log.Append(lanes, make);
    Once([&] { signals_.logged_in_epoch = true; });
  }

  WARPSAN_HD void ArriveWithClocks(LaneMask lanes, uint32_t barriers, Time time) {
    if (!launch_.protocols.named_barriers) return;
    const ClusterPlace place = place_->InWarp(warp_);
    for (; barriers != 0; barriers = WithoutFirstLane(barriers)) {
      const int index = FirstLane(barriers);
      PipelineClocks(place).Release(place.block().named_barriers[index], lanes, time + 1);
      LogForSearch(SyncKind::kArrive, lanes, Channel::Barrier(place.rank(), index), time);
    }
  }

  WARPSAN_HD void Cache(Channel channel, Releasers who, Release release) const {
    view_.signals.releases.Add(launch_.serial, channel, who, release);
  }

  // `lane` speaks for `group`, which signals on one channel.
  WARPSAN_HD void CacheRelease(int lane, LaneMask group, Channel channel, Time time) const {
    const bool wide = channel.reaches_other_blocks();
    const bool far = wide && own_.fenced_for_device[lane];
    // Within the block, barriers order all that a release by the whole block would.
    const Time of_lane = far ? own_.fenced_block[lane] : kNever;
    const Time of_block = of_lane > signals_.fenced_block ? of_lane : signals_.fenced_block;
    if (wide && of_block != 0) {
      Cache(channel, Releasers::Block(block_.block), {time, of_block, kAllLanes, true});
    }
    const Time until = own_.fenced_own[lane];
    if (until == 0) return;
    if (own_.fenced_warp[lane] > own_.fenced_block[lane]) {
      Cache(channel, Releasers::Warp(block_.block, warp_),
            {time, own_.fenced_warp[lane], kAllLanes, far});
    }
    if (group == LaneBit(lane)) {
      return Cache(channel, Releasers::Lane(block_.block, warp_, lane), {time, until, group, far});
    }
    LaneMask alike = 0;
    for (; group != 0; group = WithoutFirstLane(group)) {
      const int other = FirstLane(group);
      if (own_.fenced_own[other] >= until && (own_.fenced_for_device[other] || !far)) {
        alike |= LaneBit(other);
      }
    }
    Cache(channel, Releasers::LanesOf(block_.block, warp_), {time, until, alike, far});
  }

  WARPSAN_HD void Acquire(LaneMask lanes, Time time) {
    ForLanes(lanes, [&](int lane) {
      own_.seen[lane].acquired = own_.awaited[lane].acquired = true;
      own_.acquired_epoch[lane] = block_.clock.epoch_start();
    });
    PerLane<Observation> found;
    const LaneMask ages = LanesWhere(kAllLanes, [&](int age) {
      if (static_cast<uint32_t>(age) >= signals_.seen.size()) return false;
      Observation& entry = signals_.seen.At(age);
      if (entry.acquired || !entry.channel.reaches_other_blocks()) return false;
      const bool same_warp = entry.warp == warp_;
      const bool inherited = !block_.clock.InThisEpoch(entry.seen_at) ||
                             (same_warp && entry.seen_at < block_.clock.synced(warp_));
      const LaneMask acquirers = inherited ? lanes : same_warp ? lanes & entry.lanes : 0;
      found[age] = {entry.channel, entry.seen_at, time, acquirers, static_cast<uint8_t>(warp_)};
      return entry.acquired = acquirers != 0;
    });
    if (ages != 0) signals_.acquired.Add(ages, [&](int age) { return found[age]; });
  }

  const OrderView& view_;
  const ClusterPlace* place_;
  const LaunchDescription& launch_;
  BlockState& block_;
  BlockSignals& signals_;
  int warp_;
  WarpSignals& own_;
};

// SignalEvents::LogForSearch for the warp at `place`, out of line.
WARPSAN_HD_CALLED void LogForSearch(const OrderView& view, const LaunchDescription& launch,
                                    const ClusterPlace& place, SyncKind kind, LaneMask lanes,
                                    Channel channel, Time time, Time completed_until) {
  SignalEvents(view, launch, place.state(), place.warp(), &place)
      .LogForSearch(kind, lanes, channel, time, completed_until);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_EVENTS_H_
