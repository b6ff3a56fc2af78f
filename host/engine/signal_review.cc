#include "host/engine/signal_review.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/hazard.h"
#include "shadow/rule/kinds.h"

namespace warpsan {
namespace {

// What a record infers has the time before its own, and time 0 stands for never.
constexpr Time kFirstTime{2};
constexpr Time kLastTime = kEndOfTime - 1;

// Few enough that their memory is used again.
constexpr uint64_t kEventsPerRead = 1 << 16;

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
  for (const LaunchState& state : launches) {
    if (!state.plan.follows_signals() || !state.progress.started) continue;
    Launch& launch =
        started_
            .try_emplace(state.tag, Launch{state.serial, state.cluster, LogCursor(lengths_.sync),
                                           LogCursor(lengths_.crowds)})
            .first->second;
    const Time end = state.progress.batch_time + result.batch.sorted();
    launch.sync_log.NoteGrowth(result.logs.sync, end, workspace_.log_capacity());
    launch.crowd_log.NoteGrowth(result.logs.crowds, end, workspace_.log_capacity());
  }
  lengths_ = result.logs;
  for (const LaunchState& state : launches) {
    if (state.progress.crowd_questions != 0)
      WARPSAN_RETURN_IF_ERROR(ReviewCrowds(state, started_.at(state.tag), hazards));
  }
  if (result.suspects.empty()) return absl::OkStatus();

  WARPSAN_RETURN_IF_ERROR(ReadSyncLog());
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

absl::Status SignalReview::ReviewCrowds(const LaunchState& state, Launch& launch,
                                        std::vector<JudgedHazard>& hazards) {
  const uint32_t asked = state.progress.crowd_questions - launch.questions;
  if (asked == 0) return absl::OkStatus();
  launch.questions += asked;
  WARPSAN_RETURN_IF_ERROR(ReadSyncLog());
  WARPSAN_ASSIGN_OR_RETURN(std::vector<CrowdEntry> entries,
                           workspace_.ReadCrowdLog(launch.crowd_log.unread(), lengths_.crowds));
  std::erase_if(entries, [&](const CrowdEntry& entry) { return entry.launch != state.tag; });
  if (launch.crowds == nullptr)
    launch.crowds = std::make_unique<CrowdReview>(*launch.judge, workspace_.log_capacity());
  launch.crowds->NoteLoss(launch.crowd_log.lost_until());
  launch.crowd_log.NoteRead(lengths_.crowds);
  CrowdReview::Result result = launch.crowds->Review(entries);
  if (result.questions != asked) result.undecided.insert(SiteWithoutCaller(state.entry));
  for (const Site site : result.undecided) {
    const Hazard hazard = {.count = 1,
                           .launch = state.tag,
                           .kind = HazardKind::kUndecided,
                           .first = {site},
                           .second = {site}};
    hazards.push_back({hazard, std::nullopt, /*hit_limit=*/true});
  }
  launch.judge->Try(result.suspects, hazards);
  return absl::OkStatus();
}

uint64_t SignalReview::OldestKept(uint64_t length) const {
  return length - std::min<uint64_t>(length, workspace_.log_capacity());
}

absl::Status SignalReview::ReadSyncLog() {
  uint64_t first = lengths_.sync;
  for (const auto& [tag, launch] : started_) first = std::min(first, launch.sync_log.unread());
  // A launch that ended earlier in the batch has no marks for what was written after it.
  first = std::max(first, OldestKept(lengths_.sync));
  for (auto& [tag, launch] : started_) {
    if (launch.judge == nullptr) {
      launch.judge =
          std::make_unique<SignalJudge>(workspace_.log_capacity(), launch.cluster, limits_);
    }
    launch.judge->graph().NoteLoss(launch.sync_log.lost_until());
    launch.sync_log.NoteRead(lengths_.sync);
  }
  for (; first < lengths_.sync; first += kEventsPerRead) {
    WARPSAN_ASSIGN_OR_RETURN(
        const std::vector<SyncEvent> events,
        workspace_.ReadSyncLog(first, std::min<uint64_t>(first + kEventsPerRead, lengths_.sync)));
    for (const SyncEvent& event : events) {
      const auto launch = started_.find(event.launch);
      if (launch != started_.end()) launch->second.judge->graph().Add(event);
    }
  }
  return absl::OkStatus();
}

absl::Status SignalReview::EndBatch(std::span<LaunchState> launches, uint32_t records,
                                    std::vector<JudgedHazard>& hazards) {
  bool has_read = false;
  for (JudgedHazard& hazard : hazards) {
    const auto launch = started_.find(hazard.launch);
    if (launch == started_.end() || !SignalJudge::MayDiagnose(hazard)) continue;
    if (!std::exchange(has_read, true)) WARPSAN_RETURN_IF_ERROR(ReadSyncLog());
    launch->second.judge->Diagnose(hazard);
  }
  std::erase_if(hazards, [](const Hazard& hazard) { return hazard.kind == HazardKind::kNone; });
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
