#include "host/engine/signal_review.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/hazard.h"
#include "shadow/rule/kinds.h"

namespace warpsan {
namespace {

// What a record infers has the time before its own, and time 0 stands for never.
constexpr Time kFirstTime{2};
constexpr Time kLastTime = kEndOfTime - 1;

}  // namespace

void SignalReview::StartBatch(std::span<LaunchState> launches, uint32_t claimed) {
  for (LaunchState& launch : launches) {
    if (!launch.plan.follows_signals()) continue;
    if (!started_.contains(launch.tag)) launch.progress.batch_time = kFirstTime;
    launch.progress.clock_overflowed |= claimed > kLastTime - launch.progress.batch_time;
  }
}

absl::Status SignalReview::ReviewPass(std::span<const LaunchState> launches, PassResult& result,
                                      std::vector<JudgedHazard>& hazards) {
  const uint64_t oldest_kept = OldestKept(result.log_length);
  for (const LaunchState& state : launches) {
    if (!state.plan.follows_signals() || !state.progress.started) continue;
    Launch& launch =
        started_.try_emplace(state.tag, Launch{state.serial, state.cluster, length_}).first->second;
    if (result.log_length == length_) continue;
    launch.marks.push_back({result.log_length, state.progress.batch_time + result.batch.sorted()});
    while (launch.unread < oldest_kept) {
      launch.lost_until = std::max(launch.lost_until, launch.marks.front().time);
      launch.unread = std::min(oldest_kept, launch.marks.front().length);
      if (launch.unread == launch.marks.front().length) launch.marks.pop_front();
    }
  }
  length_ = result.log_length;
  if (result.suspects.empty()) return absl::OkStatus();

  WARPSAN_RETURN_IF_ERROR(ReadLog());
  std::ranges::sort(result.suspects, {}, &Hazard::launch);
  absl::flat_hash_set<uint64_t> known_races;
  for (std::span<Hazard> rest = result.suspects; !rest.empty();) {
    const uint32_t tag = rest.front().launch;
    const std::span suspects(rest.begin(),
                             std::ranges::upper_bound(rest, tag, {}, &Hazard::launch));
    rest = rest.subspan(suspects.size());
    const Launch& launch = started_.at(tag);
    launch.judge->Try(suspects, hazards);
    for (const Hazard& suspect : suspects) {
      if (launch.judge->IsKnownRace(suspect)) {
        known_races.insert(SuspectList::PairKey(launch.serial, suspect));
      }
    }
  }
  for (const uint64_t key : known_races) WARPSAN_RETURN_IF_ERROR(workspace_.AddKnownRace(key));
  return absl::OkStatus();
}

uint64_t SignalReview::OldestKept(uint64_t length) const {
  return length - std::min<uint64_t>(length, workspace_.log_capacity());
}

absl::Status SignalReview::ReadLog() {
  uint64_t first = length_;
  for (const auto& [tag, launch] : started_) first = std::min(first, launch.unread);
  // A launch that ended earlier in the batch has no marks for what was written after it.
  first = std::max(first, OldestKept(length_));
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<SyncEvent> events, workspace_.ReadLog(first, length_));

  absl::flat_hash_map<uint32_t, std::vector<SyncEvent>> by_launch;
  for (const SyncEvent& event : events) by_launch[uint32_t{event.launch}].push_back(event);
  for (auto& [tag, launch] : started_) {
    if (launch.judge == nullptr) {
      launch.judge =
          std::make_unique<SignalJudge>(workspace_.log_capacity(), launch.cluster, limits_);
    }
    launch.judge->graph().NoteLoss(launch.lost_until);
    launch.judge->graph().Add(std::move(by_launch[tag]));
    launch.unread = length_;
    launch.marks.clear();
  }
  return absl::OkStatus();
}

absl::Status SignalReview::EndBatch(std::span<LaunchState> launches, uint32_t records,
                                    std::span<JudgedHazard> hazards) {
  bool has_read = false;
  for (JudgedHazard& hazard : hazards) {
    const auto launch = started_.find(hazard.launch);
    if (launch == started_.end() || !SignalJudge::MayDiagnose(hazard)) continue;
    if (!std::exchange(has_read, true)) WARPSAN_RETURN_IF_ERROR(ReadLog());
    launch->second.judge->Diagnose(hazard);
  }
  std::erase_if(started_, [&](const auto& entry) {
    return !std::ranges::binary_search(launches, entry.first, {}, &LaunchState::tag);
  });
  for (LaunchState& launch : launches) {
    if (started_.contains(launch.tag) && !launch.progress.clock_overflowed)
      launch.progress.batch_time = launch.progress.batch_time + records;
  }
  return absl::OkStatus();
}

}  // namespace warpsan
