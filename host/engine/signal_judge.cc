#include "host/engine/signal_judge.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "host/engine/volatile_data.h"
#include "shadow/order/channel.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/atomics.h"
#include "shadow/trace/record.h"

namespace warpsan {
namespace {

// A path with only these leaves no error.
constexpr Flaws kMildFlaws =
    flaw::kDoubtfulFence | flaw::kThroughOutside | flaw::kNoAcquire | flaw::kLockStep;

constexpr uint64_t kStepsToStart = 16;  // What a suspect costs before any step.
constexpr uint64_t kStepsKept = 1 << 20;
constexpr size_t kSearchesKept = 256;
constexpr int kDiagnosesPerPair = 32;
constexpr size_t kEventsToCompare = 256;

std::optional<WeakLink> LinkOf(const SignalPath& path) {
  const auto end = [](const SyncEvent& event) {
    const auto thread = static_cast<uint16_t>(event.warp * kLanes + FirstLane(event.lanes));
    return WeakLink::End{event.site, event.block, thread};
  };
  const auto [signal, observation] = path.weakest;
  if (signal == nullptr) return std::nullopt;
  return WeakLink{end(*signal), end(*observation)};
}

// Whether the kind already says what is missing, so that no path of signals could say more.
bool NamesItsCause(HazardKind kind) {
  using enum HazardKind;
  return kind == kScopeTooNarrow || kind == kReadOnlyLoad ||
         (kind >= kMissingWait && kind <= kPeerExited);
}

bool IsFlawless(const PathSearch::Answer& answer) {
  return answer.path.has_value() && answer.path->flaws == 0;
}

// Whether the side does not tell the one lane that it depends on.
bool IsOfWarp(const HazardSide& side) {
  return side.type.via() == Via::kMbarrier || side.type.is_spread();
}

}  // namespace

void SignalJudge::Try(std::span<Hazard> suspects, std::vector<JudgedHazard>& hazards) {
  std::ranges::sort(suspects, {}, [](const Hazard& suspect) {
    return std::tuple(suspect.second.block, suspect.second.time, suspect.second.thread);
  });
  steps_left_ += suspects.size() * limits_.more_steps_per_suspect;
  absl::flat_hash_map<AtomicWord, size_t> places;
  uint32_t block = 0;
  uint64_t steps_in_searches = 0;
  for (const Hazard& suspect : suspects) {
    if (IsKnownRace(suspect)) continue;
    if (suspect.second.block != block || steps_in_searches > kStepsKept) {
      block = suspect.second.block;
      searches_.clear();
      steps_in_searches = 0;
    }
    const uint64_t before = steps_left_;
    const size_t searches = searches_.size();
    const std::optional<JudgedHazard> hazard = Try(suspect);
    const uint64_t spent = before - steps_left_;
    if (searches_.size() > searches && searches > 0) steps_in_searches += spent;
    if (!hazard.has_value() && !spent_on_pair_.contains(suspect.sites())) continue;
    spent_on_pair_[suspect.sites()] += kStepsToStart + spent;
    if (!hazard.has_value()) continue;
    const auto [place, is_new] = places.try_emplace(HazardTable::KeyOf(*hazard), hazards.size());
    if (is_new) {
      hazards.push_back(*hazard);
    } else {
      hazards[place->second].count += hazard->count;
      hazards[place->second].hit_limit |= hazard->hit_limit;
    }
  }
  searches_.clear();
}

bool SignalJudge::IsKnownRace(const Hazard& hazard) const {
  const auto found = spent_on_pair_.find(hazard.sites());
  return found != spent_on_pair_.end() && found->second >= limits_.steps_per_pair;
}

std::optional<JudgedHazard> SignalJudge::Try(const Hazard& suspect) {
  const bool is_volatile = IsOfVolatileData(suspect.kind);
  if (is_volatile ? IsOnFlag(graph_, suspect) : WasObserved(suspect)) return std::nullopt;
  std::optional<JudgedHazard> worst;
  for (LaneMask rest = suspect.first_lanes; rest != 0; rest = WithoutFirstLane(rest)) {
    JudgedHazard hazard = {suspect};
    hazard.first.thread = suspect.first.thread / kLanes * kLanes + FirstLane(rest);
    const PathSearch::Answer answer = FindPath(suspect, hazard.first);
    if (IsFlawless(answer) && suspect.is_read_only) {
      hazard.kind = HazardKind::kReadOnlyLoad;
      return worst.value_or(hazard);
    }
    rest &= ~answer.lanes | LaneBit(FirstLane(rest));
    if (IsFlawless(answer)) continue;
    // A volatile access passes the cache that an acquire would empty.
    if (is_volatile && answer.path.has_value() && (answer.path->flaws & ~flaw::kNoAcquire) == 0)
      continue;
    if (answer.path.has_value() && answer.path->flaws == flaw::kLockStep &&
        (IsOfWarp(suspect.first) || IsOfWarp(suspect.second))) {
      continue;
    }
    if (!answer.certain ||
        (answer.path && KindOfFlaws(answer.path->flaws) == HazardKind::kUndecided)) {
      // An info is not worth a doubt.
      if (suspect.kind == HazardKind::kUnorderedVolatile) continue;
      hazard.kind = HazardKind::kUndecided;
      hazard.hit_limit = !answer.certain;
    } else if (answer.path.has_value() && IsError(hazard.kind)) {
      hazard.kind = KindOfFlaws(answer.path->flaws);
      hazard.link = LinkOf(*answer.path);
    }
    if (!worst.has_value() ||
        std::tie(hazard.kind, hazard.hit_limit) > std::tie(worst->kind, worst->hit_limit))
      worst = hazard;
    if (hazard.kind == suspect.kind) break;
  }
  return worst;
}

// The suspect's first access is plain, and its block may have read the second, a strong write.
bool SignalJudge::WasObserved(const Hazard& suspect) const {
  const auto& [read, write] = std::tie(suspect.first, suspect.second);
  if (!read.type.traits.after_observing || write.type.is_plain() || write.type.is_load())
    return false;
  const Channel byte = Channel::Memory(suspect.shared, suspect.address, 0, false);
  for (const SyncEvent* event :
       std::views::reverse(Before(graph_.OfBlock(read.block), MomentOfAccess(read.time)))) {
    if (event->time < write.time) break;
    if (event->kind == SyncKind::kObserve && event->channel.granule() == byte.granule() &&
        (event->channel.bytes() & byte.bytes()) != 0) {
      return true;
    }
  }
  return false;
}

// From the cheapest search to the widest.
PathSearch::Answer SignalJudge::FindPath(const Hazard& suspect, const HazardSide& start) {
  if (!searches_.contains(PastOf(suspect, 0))) {
    PathSearch direct(graph_, suspect.second, suspect.second_view,
                      {.only_block = start.block, .sights_data = !IsOfVolatileData(suspect.kind)});
    const PathSearch::Answer answer = Ask(direct, suspect, start, steps_left_);
    if (IsFlawless(answer)) return answer;
  }
  const PathSearch::Answer strict = AskShared(suspect, start, 0);
  if (IsFlawless(strict) || !strict.certain) return strict;
  const PathSearch::Answer mild = AskShared(suspect, start, kMildFlaws);
  return {mild.path, mild.certain || mild.path.has_value()};
}

PathSearch::Answer SignalJudge::AskShared(const Hazard& suspect, const HazardSide& start,
                                          Flaws tolerated) {
  const PathSearch::Options options = {.tolerated = tolerated,
                                       .sights_data = !IsOfVolatileData(suspect.kind)};
  const auto [search, is_new] = searches_.try_emplace(PastOf(suspect, tolerated), graph_,
                                                      suspect.second, suspect.second_view, options);
  return Ask(search->second, suspect, start, steps_left_);
}

bool SignalJudge::OrdersAllLanes(const Hazard& suspect) {
  if (searches_.size() > kSearchesKept) searches_.clear();
  steps_left_ += limits_.more_steps_per_suspect;
  const PathSearch::Answer answer = AskShared(suspect, suspect.first, 0);
  return IsFlawless(answer) && (WithoutFirstLane(suspect.first_lanes) & ~answer.lanes) == 0;
}

SignalJudge::Past SignalJudge::PastOf(const Hazard& suspect, Flaws tolerated) const {
  const HazardSide& end = suspect.second;
  const View& view = suspect.second_view;
  Events events = Before(graph_.OfBlock(end.block), MomentOfAccess(end.time));
  const auto in_epoch = [&] {
    return !events.empty() && events.back()->time >= view.block &&
           events.back()->kind != SyncKind::kEpoch;
  };
  const uint32_t warp = end.thread / kLanes;
  for (size_t i = 0; i < kEventsToCompare && in_epoch() && events.back()->warp != warp; ++i) {
    events = events.first(events.size() - 1);
  }
  const bool is_volatile = IsOfVolatileData(suspect.kind);
  // With no event in the epoch, the search starts from the block's last one before it.
  if (!in_epoch())
    return {nullptr, view.block, kNever, kNever, end.block, -1, tolerated, is_volatile};
  const int thread = events.back()->time < view.warp ? static_cast<int>(warp) * kLanes : end.thread;
  return {events.back(), view.block, view.warp, view.partner_time,
          view.partners, thread,     tolerated, is_volatile};
}

PathSearch::Answer SignalJudge::Ask(PathSearch& search, const Hazard& hazard,
                                    const HazardSide& start, uint64_t& steps_left) const {
  uint64_t allowed = std::min(steps_left, limits_.steps_per_search);
  steps_left -= allowed;
  const PathSearch::Answer answer =
      search.From(start, Channel::Memory(hazard.shared, hazard.address, 0, false), allowed);
  steps_left += allowed;
  return answer;
}

void SignalJudge::DiagnoseAsync(JudgedHazard& hazard) {
  HazardSide issue = hazard.first;
  issue.type = MakeAccessType(Operation::kLoad, 0, Via::kThread);
  PathSearch search(graph_, hazard.second, hazard.second_view, {});
  if (IsFlawless(Ask(search, hazard, issue, diagnosis_steps_left_))) {
    hazard.kind = HazardKind::kMissingWait;
    hazard.link.reset();
  }
}

void SignalJudge::DiagnoseLanes(JudgedHazard& hazard) {
  PathSearch search(graph_, hazard.second, hazard.second_view,
                    {flaw::kNoRelease, hazard.second.block});
  const std::optional<SignalPath> path =
      Ask(search, hazard, hazard.first, diagnosis_steps_left_).path;
  if (path.has_value() && path->flaws == flaw::kNoRelease) hazard.link = LinkOf(*path);
}

bool SignalJudge::MayDiagnose(const Hazard& hazard) {
  if (IsOfVolatileData(hazard.kind)) return true;
  if (hazard.kind == HazardKind::kMissingWarpSync) return hazard.relation == Relation::kSameWarp;
  return IsError(hazard.kind) && !NamesItsCause(hazard.kind) &&
         hazard.relation != Relation::kSameInstruction;
}

// The best path whose flaws make an error. Puts first the access that it starts from.
std::optional<SignalPath> SignalJudge::FindFlawedPath(JudgedHazard& hazard,
                                                      PathSearch::Options options) {
  const auto find = [&](const HazardSide& start, const HazardSide& end, const View& view) {
    PathSearch search(graph_, end, view, options);
    const std::optional<SignalPath> path = Ask(search, hazard, start, diagnosis_steps_left_).path;
    return path.has_value() && path->flaws != 0 && IsError(KindOfFlaws(path->flaws)) &&
                   LinkOf(*path)
               ? path
               : std::nullopt;
  };
  // Between blocks, either may be the one that was meant to come first. A witness has no View, but
  // the events of earlier epochs lie before it.
  const Events epoch = graph_.OfEpoch(hazard.first.block, hazard.first.time);
  const Time epoch_start =
      std::min(epoch.empty() ? hazard.first.time : epoch.front()->view.block, hazard.first.time);
  const std::optional<SignalPath> path = find(hazard.first, hazard.second, hazard.second_view);
  const std::optional<SignalPath> reverse = find(hazard.second, hazard.first, {epoch_start});
  if (!reverse.has_value() || (path.has_value() && path->flaws <= reverse->flaws)) return path;
  std::swap(hazard.first, hazard.second);
  return reverse;
}

void SignalJudge::DiagnoseVolatile(JudgedHazard& hazard) {
  const Flaws tolerated = flaw::kAll & ~(flaw::kThroughOutside | flaw::kUnsharedAcquire);
  if (const std::optional<SignalPath> path = FindFlawedPath(
          hazard, {.tolerated = tolerated, .sights_data = false, .needs_intent = true})) {
    hazard.kind = HazardKind::kVolatileData;
    hazard.link = LinkOf(*path);
  }
}

void SignalJudge::Diagnose(JudgedHazard& hazard) {
  if (IsOfVolatileData(hazard.kind) && IsOnFlag(graph_, hazard)) hazard.kind = HazardKind::kNone;
  if (hazard.kind == HazardKind::kNone || hazard.relation == Relation::kSameInstruction) return;
  if (IsOfVolatileData(hazard.kind) &&
      (IsUnderLock(graph_, hazard.first) || IsUnderLock(graph_, hazard.second))) {
    hazard.kind = HazardKind::kVolatileData;
  }
  if (++diagnoses_of_pair_[hazard.sites()] > kDiagnosesPerPair) return;
  if (IsOfVolatileData(hazard.kind)) return DiagnoseVolatile(hazard);
  if (!IsError(hazard.kind)) return DiagnoseLanes(hazard);
  if (hazard.first.type.is_async()) DiagnoseAsync(hazard);
  if (hazard.kind == HazardKind::kMissingWait) return;
  Flaws tolerated = flaw::kAll & ~flaw::kThroughOutside;
  if (hazard.relation != Relation::kOtherBlock) {
    tolerated &= ~(flaw::kUnsharedAcquire | flaw::kEarlySignal);
  }
  if (const std::optional<SignalPath> path = FindFlawedPath(hazard, {tolerated})) {
    hazard.kind = KindOfFlaws(path->flaws);
    hazard.link = LinkOf(*path);
  }
}

}  // namespace warpsan
