// Infers from a block's records the events that no record shows.
//
// When a lane records, three things are known to be over, and get the time just before: its open
// read, and then the fences and the arrivals that may lie between its last record and this one. The
// first record of a barrier tells the same of every lane that the barrier waited for.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_TRACKER_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_TRACKER_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/order/channel.h"
#include "shadow/order/events/order_view.h"
#include "shadow/order/events/signal_events.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/signal_state.h"
#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/segment.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// For one record. All methods are collective.
class SignalTracker {
 public:
  // `code` is the record's instruction, or kNoCode. `place` is null unless the launch is pipelined.
  WARPSAN_HD SignalTracker(const OrderView& view, const LaunchDescription& launch,
                           BlockState& block, const ClusterPlace* place, const Record& record,
                           CodeIndex code, Time time)
      : view_(view),
        place_(place),
        launch_(launch),
        block_(block),
        signals_(block.signals),
        record_(record),
        warp_(static_cast<int>(record.warp)),
        code_(code == kNoCode ? kAnyCode : code),
        time_(time) {}

  // Comes first. False if the pool is empty.
  WARPSAN_HD bool StartWarp(Owner owner) {
    BlockSignals::Warp& warp = signals_.warps[warp_];
    if (warp.started) return true;
    const Node chunk = warp.lanes != 0 ? warp.lanes : view_.pool.Take(owner);
    if (chunk == 0) return false;
    Once([&] {
      warp.lanes = chunk;
      warp.started = true;
    });
    WarpSignals& own = LanesOf(warp_);
    ForLanes(kAllLanes, [&](int lane) {
      own.last[lane] = own.followed[lane] = kNoCode;
      own.seen[lane] = own.awaited[lane] = {};
      own.acquired_epoch[lane] = own.fenced_own[lane] = kNever;
      own.fenced_for_device[lane] = false;
    });
    return true;
  }

  // Whether the record is a poll's third turn or a later one, which add nothing to the second.
  WARPSAN_HD bool IsSpinning() const {
    return (record_.lanes & ~signals_.warps[warp_].spinning) == 0 && Rereads(true) == record_.lanes;
  }

  // Instead of Reach, if IsSpinning.
  WARPSAN_HD void Spin() {
    const LaneMask away =
        LanesWhere(record_.lanes, [&](int lane) { return LanesOf(warp_).last[lane] != code_; });
    if (away != 0) MoveTo(away, [&](int) { return code_; });
  }

  // Instead of Reach, for a call or a return. Under -G a poll has both in each turn, so they end an
  // open read only if that is their role, or if a step follows it.
  WARPSAN_HD void ReachCall() {
    const bool ends_reads = code_ != kAnyCode && view_.code.instructions[code_].roles.ends_reads;
    const LaneMask ending = LanesWhere(record_.lanes, [&](int lane) {
      return ends_reads || EffectsBetween(warp_, lane, code_, false).any();
    });
    if (ending != 0) CatchUp(warp_, ending, code_, false);
    Once([&] {
      BlockSignals::Warp& warp = signals_.warps[warp_];
      warp.open &= ~ending;
      warp.spinning &= ~ending;
      warp.announced = 0;
    });
    MoveTo(record_.lanes, [&](int) { return code_; });
  }

  // Applies what the record's lanes did before it, and leaves them at its instruction.
  WARPSAN_HD void Reach() {
    BlockSignals::Warp& warp = signals_.warps[warp_];
    if (warp.IsQuiet(record_.lanes) && code_ != kAnyCode &&
        view_.code.instructions[code_].is_inert()) {
      return;
    }
    if (const LaneMask fresh = record_.lanes & ~warp.recorded; fresh != 0) StartLanes(fresh);
    // A read that is repeated has been superseded, unless it served an acquire of its own.
    const LaneMask repeating = Rereads(true);
    LaneMask superseded = Rereads(false);
    if (superseded != repeating) {
      superseded = LanesWhere(superseded, [&](int lane) {
        return HasLane(repeating, lane) || !EffectsBetween(warp_, lane, code_, false).any();
      });
    }
    const LaneMask followers = Followers();
    if ((superseded | warp.spinning) != 0 || warp.announced != 0) {
      Once([&] {
        warp.open &= ~superseded;
        warp.spinning = (warp.spinning & ~record_.lanes) | repeating;
        warp.announced = 0;
      });
    }
    CatchUp(warp_, record_.lanes | followers, code_, false);
    Close(warp_, record_.lanes | followers);
    MoveTo(record_.lanes, [&](int) { return code_; });
    if (followers == 0) return;
    // These may be elsewhere, so they keep their own place too.
    ForLanes(followers, [&](int lane) { LanesOf(warp_).followed[lane] = code_; });
    Once([&] {
      warp.unsettled |= followers;
      if (HasLane(warp.arriving, FirstLane(record_.lanes))) warp.arriving |= followers;
    });
  }

  // Puts each of `lanes` at place(lane), from where its next steps are inferred.
  template <typename Place>
  WARPSAN_HD void MoveTo(LaneMask lanes, Place place) {
    WarpSignals& own = LanesOf(warp_);
    PerLane<NearbySteps> nearby;
    const LaneMask unsettled = LanesWhere(lanes, [&](int lane) {
      own.last[lane] = place(lane);
      own.followed[lane] = kNoCode;
      nearby[lane] = StepsNear(own.last[lane]);
      return nearby[lane].before_sync != 0;
    });
    const LaneMask stepping =
        LanesWhere(lanes, [&](int lane) { return nearby[lane].lead_anywhere(); });
    const LaneMask arriving =
        !launch_.protocols.named_barriers ? 0 : LanesWhere(lanes, [&](int lane) {
          return own.last[lane] == kAnyCode ||
                 EffectsOf(nearby[lane].first, nearby[lane].ahead, warp_, lane).arrivals != 0;
        });
    BlockSignals::Warp& warp = signals_.warps[warp_];
    if ((warp.stepping & lanes) == stepping && (warp.unsettled & lanes) == unsettled &&
        (warp.arriving & lanes) == arriving) {
      return;
    }
    Once([&] {
      warp.stepping = (warp.stepping & ~lanes) | stepping;
      warp.unsettled = (warp.unsettled & ~lanes) | unsettled;
      warp.arriving = (warp.arriving & ~lanes) | arriving;
    });
  }

  // The record is the first of a __syncwarp of `mask`.
  WARPSAN_HD void GatherWarp(LaneMask mask) { Settle(warp_, mask & ~record_.lanes); }

  // The record is the first of a whole-block barrier.
  WARPSAN_HD void GatherBlock() {
    const LaneMask warps = LanesWhere(kAllLanes, [&](int warp) {
      return (signals_.warps[warp].unsettled | signals_.warps[warp].open) != 0;
    });
    for (LaneMask rest = warps; rest != 0; rest = WithoutFirstLane(rest)) {
      Settle(FirstLane(rest), FirstLane(rest) == warp_ ? ~record_.lanes : kAllLanes);
    }
    Events(warp_).EndEpoch(time_);
  }

  // The record's lanes have passed a barrier of part of the block.
  WARPSAN_HD void PassNamedBarrier(uint32_t index, const Segment& segment) {
    const auto barrier = static_cast<uint16_t>(1U << index);
    Events(warp_).Arrive(record_.lanes, barrier, time_ - 1);
    const LaneMask warps = LanesWhere(kAllLanes, [&](int warp) {
      return signals_.warps[warp].arriving != 0 && (signals_.warps[warp].announced & barrier) == 0;
    });
    for (LaneMask rest = warps; rest != 0; rest = WithoutFirstLane(rest)) {
      AnnounceArrivals(FirstLane(rest), index, segment);
    }
    Events(warp_).PassNamedBarrier(record_.lanes, index, time_);
  }

  // The record's access has been checked. `sites` holds each lane's.
  WARPSAN_HD void Accessed(AccessType type, PerLane<Site> sites) {
    BlockSignals::Warp& warp = signals_.warps[warp_];
    const LaneMask touched = record_.shared != 0 ? 0 : record_.lanes;
    if ((touched & ~warp.unfenced) != 0) Once([&] { warp.unfenced |= touched; });
    const Roles roles = view_.code.instructions[code_].roles;
    if (!roles.signals && !roles.observes) return;

    const int leader = FirstLane(record_.lanes);
    const Site leader_site = ValueOfLane(sites, leader);
    const LaneMask signallers = record_.lanes | Followers();
    const LaneMask lanes = roles.broadcast && CountLanes(signallers) == 1 ? kAllLanes : signallers;
    LogOpenReads(warp_, lanes & ~signallers);
    PerLane<Channel> channels;
    ForLanes(lanes, [&](int lane) {
      const bool follows = !HasLane(record_.lanes, lane);
      channels[lane] = ChannelOf(follows ? leader : lane, !type.is_block_scoped());
      if (follows) sites[lane] = leader_site;
      if (!roles.observes) return;
      LanesOf(warp_).open[lane] = channels[lane];
      LanesOf(warp_).open_site[lane] = sites[lane];
      LanesOf(warp_).open_code[lane] = code_;
    });
    if (roles.signals) Events(warp_).Signal(signallers, channels, sites, time_);
    if (roles.observes) Once([&] { warp.open |= lanes; });
  }

 private:
  WARPSAN_HD WarpSignals& LanesOf(int warp) const {
    return *view_.pool.At<WarpSignals>(signals_.warps[warp].lanes);
  }
  WARPSAN_HD SignalEvents Events(int warp) const { return {view_, launch_, block_, warp, place_}; }

  // A fence before a lane's first record releases nothing, but tells what a signal was meant for.
  // One before a barrier must not seem to follow it.
  WARPSAN_HD void StartLanes(LaneMask lanes) {
    if (IsAccess(static_cast<Operation>(record_.operation))) {
      ForLanes(lanes, [&](int lane) {
        CodeIndex& last = LanesOf(warp_).last[lane];
        if (last == kNoCode) last = kAnyCode;
      });
    }
    Once([&] { signals_.warps[warp_].recorded |= lanes; });
  }

  WARPSAN_HD Channel ChannelOf(int lane, bool device_scope) const {
    uint64_t address = view_.batch.ring.AddressOf(record_, lane);
    if (place_ != nullptr && record_.shared != 0) {
      address = ResolveSharedAddress(address, place_->rank());
    }
    return Channel::Memory(record_.shared != 0, address, record_.size_log, device_scope);
  }

  WARPSAN_HD Roles RecordRoles() const {
    const bool known = code_ != kAnyCode && IsAccess(static_cast<Operation>(record_.operation));
    return known ? view_.code.instructions[code_].roles : Roles{};
  }

  // The record's lanes that read what their open read does, if `here` with the same instruction.
  WARPSAN_HD LaneMask Rereads(bool here) const {
    const LaneMask open = record_.lanes & signals_.warps[warp_].open;
    if (open == 0 || !RecordRoles().observes) return 0;
    const WarpSignals& own = LanesOf(warp_);
    const bool wide = view_.code.instructions[code_].traits.strength != Strength::kBlock;
    return LanesWhere(open, [&](int lane) {
      return own.open[lane] == ChannelOf(lane, wide) && (!here || own.open_code[lane] == code_);
    });
  }

  // The lanes for which the record's may execute an atomic.
  WARPSAN_HD LaneMask Followers() const {
    if (!RecordRoles().for_warp) return 0;
    if (RecordRoles().for_all_lanes) return ~record_.lanes;
    return LanesWhere(LanesBelow(FirstLane(record_.lanes)), [&](int lane) {
      return view_.code.BytesUsedBy(code_, launch_.ThreadX(warp_, lane)) != 0;
    });
  }

  WARPSAN_HD NearbySteps StepsNear(CodeIndex code) const {
    if (code == kNoCode) return {};
    if (code == kAnyCode) return {0, ~StepMask{0}, ~StepMask{0}, ~StepMask{0}};
    return view_.code.instructions[code].steps;
  }

  WARPSAN_HD Effects EffectsOf(uint32_t first, StepMask steps, int warp, int lane) const {
    Effects effects;
    for (; steps != 0; steps = WithoutFirstLane(steps)) {
      const UnrecordedStep& step = view_.code.steps[first + FirstLane(steps)];
      if (step.threads.Contains(launch_.ThreadX(warp, lane)) &&
          (step.blocks.is_all() || step.blocks.Contains(block_.block_x))) {
        effects.Add(step.effects);
      }
    }
    return effects;
  }

  // What a lane did on its way to `next`; or, if `any_sync`, to that or to any other barrier.
  WARPSAN_HD Effects EffectsBetween(int warp, int lane, CodeIndex next, bool any_sync) const {
    const NearbySteps to = StepsNear(next);
    Effects effects;
    if (to.behind == 0 && !any_sync) return effects;
    for (int place = 0; place < 2; ++place) {
      const CodeIndex last = place == 0 ? LanesOf(warp).last[lane] : LanesOf(warp).followed[lane];
      if (last == kNoCode || (last == kAnyCode && next == kAnyCode)) continue;
      const NearbySteps from = StepsNear(last);
      const bool one_function = last == kAnyCode || next == kAnyCode || from.first == to.first;
      const StepMask steps = (one_function ? from.ahead & to.behind : 0) |
                             (any_sync && last != kAnyCode ? from.before_sync : 0);
      effects.Add(EffectsOf(last == kAnyCode ? to.first : from.first, steps, warp, lane));
    }
    return effects;
  }

  WARPSAN_HD void LogOpenReads(int warp, LaneMask lanes) {
    const LaneMask open = lanes & signals_.warps[warp].open;
    if (open == 0) return;
    PerLane<Channel> channels;
    PerLane<Site> sites;
    PerLane<Purpose> purposes;
    const LaneMask polled = LanesWhere(open, [&](int lane) {
      const WarpSignals& own = LanesOf(warp);
      const Instruction& instruction = view_.code.instructions[own.open_code[lane]];
      channels[lane] = own.open[lane];
      sites[lane] = own.open_site[lane];
      purposes[lane] = instruction.roles.purpose;
      return instruction.traits.polled || instruction.traits.in_cas_loop;
    });
    Events(warp).Observe(open, channels, sites, purposes, time_ - 1,
                         place_ != nullptr && polled != 0);
  }

  // Logs the open reads of `lanes` and their steps up to `next`. If they are to stay where
  // they are, only their fences count.
  WARPSAN_HD void CatchUp(int warp, LaneMask lanes, CodeIndex next, bool any_sync,
                          bool stay = false) {
    LogOpenReads(warp, lanes);
    PerLane<uint32_t> packed;
    LaneMask rest = LanesWhere(lanes, [&](int lane) {
      Effects effects = EffectsBetween(warp, lane, next, any_sync);
      if (stay) effects.arrivals = effects.commits = 0;
      packed[lane] = effects.Pack();
      return effects.any();
    });
    while (rest != 0) {
      const uint32_t first = ValueOfLane(packed, FirstLane(rest));
      const LaneMask alike = LanesWhere(rest, [&](int lane) { return packed[lane] == first; });
      const Effects effects = Effects::Unpack(first);
      if (effects.has_fence()) Events(warp).Fence(alike, effects, time_ - 1);
      Events(warp).PrepareAsync(alike, effects, time_ - 1);
      if (effects.arrivals != 0) Events(warp).Arrive(alike, effects.arrivals, time_ - 1);
      rest &= ~alike;
    }
  }

  WARPSAN_HD void Close(int warp, LaneMask lanes) {
    if ((signals_.warps[warp].open & lanes) != 0) {
      Once([&] { signals_.warps[warp].open &= ~lanes; });
    }
  }

  // `lanes` have reached the record's synchronization, here or at another instruction.
  WARPSAN_HD void Settle(int warp, LaneMask lanes) {
    BlockSignals::Warp& state = signals_.warps[warp];
    lanes &= state.unsettled | state.open;
    if (lanes == 0) return;
    CatchUp(warp, lanes, code_, true);
    ForLanes(lanes,
             [&](int lane) { LanesOf(warp).last[lane] = LanesOf(warp).followed[lane] = kNoCode; });
    Once([&] {
      state.open &= ~lanes;
      state.unsettled &= ~lanes;
      state.arriving &= ~lanes;
    });
  }

  // Lanes of `warp` may have arrived at the barrier and not recorded since. Their next record
  // tells, if it is at hand. They stay where they are, as their arrival may also be yet to come.
  WARPSAN_HD void AnnounceArrivals(int warp, uint32_t index, const Segment& segment) {
    const auto barrier = static_cast<uint16_t>(1U << index);
    const LaneMask candidates =
        signals_.warps[warp].arriving & ~(warp == warp_ ? record_.lanes : 0);
    LaneMask announced = 0;
    for (LaneMask rest = candidates; rest != 0;) {
      const Record* next = segment.FindNext(warp, rest);
      const LaneMask lanes = next != nullptr ? next->lanes & rest : rest;
      CodeIndex code = next != nullptr ? view_.code.Find(launch_, next->pc) : kNoCode;
      if (code == kNoCode) code = kAnyCode;
      const bool waits_there = next != nullptr && next->IsPassOf(index);
      const LaneMask arrivers = LanesWhere(lanes, [&](int lane) {
        return waits_there || (code == kAnyCode && LanesOf(warp).last[lane] == kAnyCode) ||
               (EffectsBetween(warp, lane, code, false).arrivals & barrier) != 0;
      });
      if (arrivers != 0) {
        CatchUp(warp, arrivers, code, false, true);
        Events(warp).Arrive(arrivers, barrier, time_ - 1);
      }
      announced |= arrivers;
      rest &= ~lanes;
    }
    // An open read may yet see more, and a poll goes on without a Reach.
    if (announced == signals_.warps[warp].arriving && signals_.warps[warp].open == 0) {
      Once([&] { signals_.warps[warp].announced |= barrier; });
    }
  }

  const OrderView& view_;
  const ClusterPlace* place_;
  const LaunchDescription& launch_;
  BlockState& block_;
  BlockSignals& signals_;
  const Record& record_;
  int warp_;
  CodeIndex code_;
  Time time_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_SIGNAL_TRACKER_H_
