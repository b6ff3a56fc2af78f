#include "host/engine/path_search.h"

#include <algorithm>

#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/signals/release_cache.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {
namespace {

// An event is compared with every reach of its block, and each thread may have one of its own.
constexpr size_t kReachesPerStep = 16;

int WarpOf(const HazardSide& side) { return side.thread / kLanes; }
LaneMask LaneOf(const HazardSide& side) { return LaneBit(side.thread % kLanes); }

bool IsRelease(const SyncEvent* event) {
  return event->kind == SyncKind::kFence &&
         (event->effects.block_release || event->effects.device_release);
}

// Returns whether it was added.
template <typename List, typename Element>
bool AddIfBetter(List& list, const Element& element) {
  if (std::ranges::any_of(list, [&](const Element& old) { return old.IsAsGoodAs(element); })) {
    return false;
  }
  list.push_back(element);
  return true;
}

void KeepBetter(std::optional<SignalPath>& best, const std::optional<SignalPath>& other) {
  if (other.has_value() && (!best.has_value() || other->flaws < best->flaws)) best = other;
}

}  // namespace

bool PathSearch::Tail::IsAsGoodAs(const Tail& other) const {
  return (path.flaws & ~other.path.flaws) == 0 && needs <= other.needs &&
         (acquires || !other.acquires) && (has_hop || !other.has_hop);
}

bool PathSearch::Reach::IsAsGoodAs(const Reach& other) const {
  const bool covers =
      (other.lanes & ~LanesOf(other.warp)) == 0 &&
      (!other.other_warps || (other_warps && (warp == other.warp || lanes == kAllLanes)));
  return until >= other.until && covers && tail.IsAsGoodAs(other.tail);
}

bool PathSearch::Listener::IsAsGoodAs(const Listener& other) const {
  return until >= other.until && (other.bytes & ~bytes) == 0 && tail.IsAsGoodAs(other.tail);
}

PathSearch::PathSearch(const SyncGraph& graph, const HazardSide& end, const View& view,
                       Options options)
    : graph_(graph), options_(options) {
  // The first reach of a block has to be its latest.
  if ((options.tolerated & flaw::kUnsharedAcquire) != 0) {
    const Events epoch = graph.OfEpoch(end.block, end.time);
    if (!epoch.empty() && epoch.back()->view.block <= end.time) {
      const Moment until = std::max(MomentOf(*epoch.back()) + 1, MomentOfAccess(end.time));
      AddReach(end.block,
               {until, WarpOf(end), ~LaneOf(end), true, {.path = {flaw::kUnsharedAcquire}}});
    }
  }
  ReachBefore(end.block, WarpOf(end), LaneOf(end), MomentOfAccess(end.time), view, {});
  if (options.only_block.value_or(end.block) != end.block) {
    reaches_[*options.only_block];
    Sweep(Before(graph.OfBlock(*options.only_block), MomentOfAccess(end.time)),
          Cursor::Over::kBlock);
  }
}

PathSearch::Answer PathSearch::From(const HazardSide& start, Channel byte, uint64_t& steps_left) {
  Time earliest = start.time;
  const bool may_be_early = (options_.tolerated & flaw::kEarlySignal) != 0;
  if (may_be_early) {
    const Events epoch = graph_.OfEpoch(start.block, start.time);
    if (!epoch.empty()) earliest = std::min(earliest, epoch.front()->time);
  }
  Answer answer = {Best(start, byte)};
  while (!answer.path.has_value() || answer.path->flaws != 0) {
    if (cursors_.empty() || cursors_.top().next < MomentOfAccess(earliest)) {
      answer.certain = graph_.IsCompleteFrom(earliest);
      break;
    }
    if (steps_left == 0) {
      answer.certain = false;
      break;
    }
    const SyncEvent& event = Step();
    const auto reaches = reaches_.find(event.block);
    const size_t compared = reaches != reaches_.end() ? reaches->second.size() : 0;
    steps_left -= std::min<uint64_t>(steps_left, 1 + compared / kReachesPerStep);
    if (graph_.cluster().FirstOf(event.block) == graph_.cluster().FirstOf(start.block) ||
        event.channel.granule() == byte.granule()) {
      answer.path = Best(start, byte);
    }
  }
  if (may_be_early) KeepBetter(answer.path, BestIfEarly(start));
  answer.lanes = FlawlessLanes(start);
  return answer;
}

void PathSearch::Sweep(Events events, Cursor::Over over) {
  if (!events.empty()) cursors_.push({MomentOf(*events.back()), events, over});
}

const SyncEvent& PathSearch::Step() {
  const Cursor cursor = cursors_.top();
  cursors_.pop();
  Sweep(cursor.events.first(cursor.events.size() - 1), cursor.over);
  const SyncEvent& event = *cursor.events.back();
  switch (cursor.over) {
    case Cursor::Over::kBlock:
      VisitInBlock(event);
      break;
    case Cursor::Over::kGranule:
      HopBack(event, kAnyBlock);
      break;
    case Cursor::Over::kAllSignals:
      HopBackFromOutside(event);
      break;
  }
  return event;
}

bool PathSearch::IsTolerated(const SignalPath& path) const {
  return (path.flaws & ~options_.tolerated) == 0 && !path.is_far_fetched();
}

uint32_t PathSearch::HomeOf(Channel channel, uint32_t block) const {
  return channel.is_global() ? block : graph_.cluster().FirstOf(block);
}

// Any of its blocks may have signalled on a barrier or on shared memory.
void PathSearch::SweepCluster(uint32_t block, Moment until) {
  const uint32_t first = graph_.cluster().FirstOf(block);
  for (uint32_t peer = first; peer < first + graph_.cluster().size(); ++peer) {
    if (reaches_.try_emplace(peer).second)
      Sweep(Before(graph_.OfBlock(peer), until), Cursor::Over::kBlock);
  }
}

void PathSearch::AddReach(uint32_t block, const Reach& reach) {
  if (reach.until == 0 || !IsTolerated(reach.tail.path)) return;
  const auto [reaches, is_new] = reaches_.try_emplace(block);
  AddIfBetter(reaches->second, reach);
  if (is_new) Sweep(Before(graph_.OfBlock(block), reach.until), Cursor::Over::kBlock);
}

void PathSearch::ReachBefore(uint32_t block, int warp, LaneMask lanes, Moment moment,
                             const View& view, Tail tail) {
  AddReach(block, {moment, warp, lanes, false, tail});
  AddReach(block, {MomentOfAccess(view.block), warp, kAllLanes, true, tail});
  AddReach(block, {MomentOfAccess(view.warp), warp, kAllLanes, false, tail});
  AddReach(block, {MomentOfAccess(view.partner_time), warp, view.partners, false, tail});
  tail.path.Add(flaw::kLockStep, tail.next_hop);
  AddReach(block, {moment, warp, kAllLanes, false, tail});
}

void PathSearch::ReachBefore(const SyncEvent& event, LaneMask lanes, const Tail& tail) {
  ReachBefore(event.block, static_cast<int>(event.warp), lanes, MomentOf(event), event.view, tail);
}

void PathSearch::VisitInBlock(const SyncEvent& event) {
  if (event.kind == SyncKind::kSignal || event.kind == SyncKind::kArrive) {
    HopBack(event, HomeOf(event.channel, event.block));
    if (options_.only_block.has_value() && event.channel.is_global()) HopBack(event, kAnyBlock);
    return;
  }
  if (event.kind == SyncKind::kEpoch) return;
  if (event.kind == SyncKind::kObserve && !event.channel.is_global())
    SweepCluster(event.block, MomentOf(event));
  // No other block is added meanwhile, and what is added to this one lies before the event.
  const std::vector<Reach>& reaches = reaches_.at(event.block);
  const auto lanes_of = [&](const Reach& reach) {
    const bool in_time = MomentOf(event) < reach.until;
    return in_time ? event.lanes & reach.LanesOf(static_cast<int>(event.warp)) : 0;
  };
  for (size_t i = 0, count = reaches.size(); i < count; ++i) {
    LaneMask lanes = lanes_of(reaches[i]);
    // A tail that ignores a fence would blame a link that is sound.
    for (size_t later = i + 1; later < count && lanes != 0; ++later) {
      if (reaches[later].tail.IsAsGoodAs(reaches[i].tail)) lanes &= ~lanes_of(reaches[later]);
    }
    if (lanes == 0) continue;
    if (event.kind == SyncKind::kFence) {
      PassFence(event, lanes, reaches[i].tail);
    } else {
      Listen(event, reaches[i].tail);
    }
  }
}

void PathSearch::PassFence(const SyncEvent& fence, LaneMask lanes, Tail tail) {
  const Tail before = tail;
  const Effects effects = fence.effects;
  tail.acquires |= effects.acquire;
  if (effects.device_release || (effects.block_release && tail.needs == Release::kBlock)) {
    tail.needs = Release::kNone;
  }
  const bool has_helped = !before.IsAsGoodAs(tail);
  if (effects.is_doubtful) tail.path.Add(flaw::kDoubtfulFence, tail.next_hop);
  if (has_helped) ReachBefore(fence, lanes, tail);
  if (!effects.block_release || tail.needs == Release::kNone) return;
  tail.needs = Release::kNone;
  tail.path.Add(flaw::kNarrowScope, tail.next_hop);
  ReachBefore(fence, lanes, tail);
}

void PathSearch::Listen(const SyncEvent& observation, Tail tail) {
  const Channel channel = observation.channel;
  const ChannelKey near = {channel.granule(), HomeOf(channel, observation.block)};
  const bool is_bounded =
      channel.tells_completions() || (channel.is_barrier() && observation.completed_until != 0);
  const Moment moment =
      is_bounded ? MomentOfAccess(observation.completed_until) : MomentOf(observation);
  if (!channel.is_barrier()) {
    const bool is_of_data = observation.purpose == Purpose::kData;
    if (options_.needs_intent && (is_of_data || observation.purpose == Purpose::kCount)) return;
    if (tail.needs == Release::kNone && (tail.path.flaws & ~flaw::kLockStep) == 0 &&
        (options_.sights_data || !is_of_data)) {
      const Listener sighting = {moment, channel.bytes(), {tail.path}};
      AddIfBetter(sightings_[near], sighting);
      if (channel.reaches_other_blocks()) {
        AddIfBetter(sightings_[{channel.granule(), kAnyBlock}], sighting);
      }
    }
    if (channel.is_global()) ListenToOtherBlocks(observation, tail);
    tail.needs = std::max(tail.needs, Release::kBlock);
    tail.next_hop = {.observation = &observation};
  }
  tail.has_hop = true;
  AddIfBetter(listeners_[near], Listener{moment, channel.bytes(), tail});
}

void PathSearch::ListenToOtherBlocks(const SyncEvent& observation, Tail tail) {
  const Channel channel = observation.channel;
  const Hop hop = {.observation = &observation};
  if (tail.needs != Release::kNone) tail.path.Add(flaw::kNoRelease, tail.next_hop);
  if (!tail.acquires) tail.path.Add(flaw::kNoAcquire, hop);
  if (!channel.reaches_other_blocks()) tail.path.Add(flaw::kNarrowScope, hop);
  const bool is_signalled = graph_.IsSignalled(channel);
  if (!is_signalled) tail.path.Add(flaw::kThroughOutside, hop);
  if (!IsTolerated(tail.path)) return;

  const Listener listener = {
      MomentOf(observation), channel.bytes(), {tail.path, hop, Release::kDevice, false, true}};
  if (is_signalled) {
    const auto [listeners, is_new] = listeners_.try_emplace({channel.granule(), kAnyBlock});
    AddIfBetter(listeners->second, listener);
    if (is_new && !options_.only_block.has_value()) {
      Sweep(Before(graph_.SignalsOnGranule(channel), listener.until), Cursor::Over::kGranule);
    }
  } else if (!outside_listener_.has_value()) {
    outside_listener_ = listener;
    Sweep(Before(graph_.all_signals(), listener.until), Cursor::Over::kAllSignals);
  }
}

void PathSearch::HopBack(const SyncEvent& signal, uint32_t block_key) {
  const auto found = listeners_.find({signal.channel.granule(), block_key});
  if (found == listeners_.end()) return;
  // A copy, as listeners may be added.
  for (const Listener& listener : Listeners(found->second)) {
    if ((listener.bytes & signal.channel.bytes()) == 0) continue;
    // An arrival at an mbarrier may be for a later phase than the wait.
    if (signal.channel.is_barrier() && MomentOf(signal) > listener.until) continue;
    Tail tail = listener.tail;
    if (!signal.channel.is_barrier()) {
      tail.next_hop.signal = &signal;
      if (tail.path.weakest.signal == nullptr) tail.path.weakest = tail.next_hop;
      if (signal.is_stale) tail.path.Add(flaw::kStaleSignal, tail.next_hop);
    }
    if (block_key == kAnyBlock && !signal.channel.reaches_other_blocks()) {
      tail.path.Add(flaw::kNarrowScope, tail.next_hop);
    }
    ReachBefore(signal, signal.lanes, tail);
    if (signal.kind == SyncKind::kArrive && signal.completed_until != 0) {
      const Channel copies =
          Channel::Completions(signal.block - block_key, signal.warp, ClockRow::kCopies);
      AddIfBetter(listeners_[{copies.granule(), block_key}],
                  Listener{MomentOfAccess(signal.completed_until), copies.bytes(), tail});
    }
  }
}

void PathSearch::HopBackFromOutside(const SyncEvent& signal) {
  if (outside_listener_.has_value() && signal.channel.reaches_other_blocks() &&
      !graph_.IsObserved(signal.channel)) {
    ReachBefore(signal, signal.lanes, outside_listener_->tail);
  }
}

LaneMask PathSearch::FlawlessLanes(const HazardSide& start) const {
  const auto found = reaches_.find(start.block);
  if (start.type.is_async() || found == reaches_.end()) return 0;
  LaneMask lanes = 0;
  for (const Reach& reach : found->second) {
    if (reach.tail.has_hop && reach.tail.needs == Release::kNone && reach.tail.path.flaws == 0 &&
        MomentOfAccess(start.time) < reach.until) {
      lanes |= reach.LanesOf(WarpOf(start));
    }
  }
  return lanes;
}

std::optional<SignalPath> PathSearch::Best(const HazardSide& start, Channel byte) const {
  if (start.type.is_async()) return BestFromCompletion(start);
  std::optional<SignalPath> best;
  const Moment moment = MomentOfAccess(start.time);
  if (const auto found = reaches_.find(start.block); found != reaches_.end()) {
    for (const Reach& reach : found->second) {
      // Without a hop the analysis has judged already, and more exactly than a View can.
      if (!reach.tail.has_hop || moment >= reach.until) continue;
      if ((reach.LanesOf(WarpOf(start)) & LaneOf(start)) == 0) continue;
      SignalPath path = reach.tail.path;
      if (reach.tail.needs != Release::kNone) path.Add(flaw::kNoRelease, reach.tail.next_hop);
      if (IsTolerated(path)) KeepBetter(best, path);
    }
  }
  if (start.type.is_plain() || start.type.is_load()) return best;
  for (const uint32_t block :
       {HomeOf(byte, start.block), start.type.is_block_scoped() ? start.block : kAnyBlock}) {
    const auto found = sightings_.find({byte.granule(), block});
    if (found == sightings_.end()) continue;
    for (const Listener& sighting : found->second) {
      if (moment < sighting.until && (sighting.bytes & byte.bytes()) != 0) {
        KeepBetter(best, sighting.tail.path);
      }
    }
  }
  return best;
}

std::optional<SignalPath> PathSearch::BestFromCompletion(const HazardSide& start) const {
  const uint32_t first = graph_.cluster().FirstOf(start.block);
  const ClockRow row = RowOf(start.type);
  const Channel channel =
      start.type.is_attached()
          ? Channel::Mbarrier(start.origin.rank(), start.origin.slot())
          : Channel::Completions(start.block - first, KeeperOf(row, WarpOf(start)), row);
  std::optional<SignalPath> best;
  const auto found = listeners_.find({channel.granule(), first});
  if (found == listeners_.end()) return best;
  for (const auto& [until, bytes, tail] : found->second) {
    if (MomentOfAccess(start.time) >= until) continue;
    SignalPath path = tail.path;
    if (tail.needs != Release::kNone) path.Add(flaw::kNoRelease, tail.next_hop);
    if (IsTolerated(path)) KeepBetter(best, path);
  }
  return best;
}

// Another thread signals to another block, in the epoch of `start`, and that epoch has a fence.
std::optional<SignalPath> PathSearch::BestIfEarly(const HazardSide& start) const {
  std::optional<SignalPath> best;
  const Events epoch = graph_.OfEpoch(start.block, start.time);
  const auto found = reaches_.find(start.block);
  if (found == reaches_.end() || std::ranges::none_of(epoch, IsRelease)) return best;
  for (const Reach& reach : found->second) {
    const auto [signal, observation] = reach.tail.next_hop;
    if (signal == nullptr || signal->block != start.block || observation->block == start.block ||
        signal->view.block > start.time || MomentOf(*signal) < MomentOf(*epoch.front()) ||
        MomentOf(*signal) > MomentOf(*epoch.back()) ||
        (signal->warp == WarpOf(start) && (signal->lanes & LaneOf(start)) != 0)) {
      continue;
    }
    SignalPath path = reach.tail.path;
    path.Add(flaw::kEarlySignal, reach.tail.next_hop);
    if (IsTolerated(path)) KeepBetter(best, path);
  }
  return best;
}

}  // namespace warpsan
