#include "host/engine/engine.h"

#include <algorithm>
#include <optional>

#include "shadow/rule/hazard.h"
#include "shadow/trace/plan.h"

namespace warpsan {

using How = EndedLaunch::How;

void Engine::Begin(const LaunchDescription& description) {
  LaunchState launch = {description};
  launch.plan = Plan::For(launch.protocols, workspace_->optimizations());
  launch.serial = next_serial_++;
  wants_early_drain_ |= long_launches_.Includes(launch);
  launches_.insert(std::ranges::upper_bound(launches_, launch.tag, {}, &LaunchState::tag), launch);
}

template <typename HowOf>
void Engine::EndIf(std::vector<EndedLaunch>& ended, HowOf how) {
  std::erase_if(launches_, [&](const LaunchState& launch) {
    const std::optional<How> end = how(launch);
    if (end.has_value()) {
      ended.push_back({launch.tag, *end, forgetful_.erase(launch.tag) != 0, launch.progress,
                       launch.in_batch.wants_footprint});
    }
    return end.has_value();
  });
}

absl::StatusOr<Analysis> Engine::Analyze(const Batch& batch) {
  Analysis analysis = {.end = batch.tail};
  if (batch.claimed == 0) return analysis;
  workspace_->StartTimer();
  WARPSAN_RETURN_IF_ERROR(workspace_->StartBatch(batch, launches_));
  review_.StartBatch(launches_, batch.claimed);
  just_forgot_ = false;

  for (RingPosition tail = batch.tail;; tail = analysis.end) {
    WARPSAN_ASSIGN_OR_RETURN(PassResult result, workspace_->RunPass(launches_));
    long_launches_.Learn(launches_, tail, result.batch.end, batch.ring.capacity());
    analysis.records = result.batch.taken();
    analysis.sifted = result.batch.sifted;
    analysis.shadow_bytes = std::max(analysis.shadow_bytes, result.shadow_bytes);
    analysis.end = result.batch.end;
    analysis.strays = result.batch.strays;
    for (const Hazard& hazard : result.hazards) analysis.hazards.push_back({hazard});
    WARPSAN_RETURN_IF_ERROR(review_.ReviewPass(launches_, result, analysis.hazards));
    workspace_->Lap("path-search");
    for (LaunchState& launch : launches_) launch.in_batch.forget_global = false;

    const size_t ended_before = analysis.ended.size();
    EndIf(analysis.ended, [](const LaunchState& launch) {
      return launch.has_finished() ? std::optional(How::kFinished) : std::nullopt;
    });
    for (size_t i = ended_before; i < analysis.ended.size() && result.footprints.has_value(); ++i) {
      analysis.ended[i].lost_footprint = false;
      analysis.ended[i].footprint = std::move((*result.footprints)[analysis.ended[i].tag]);
    }
    const PassStatus& status = result.pass;
    if (!status.stalled && !status.too_many_open_blocks) {
      WARPSAN_RETURN_IF_ERROR(KeepRoomToInsert(status.free_chunks));
      workspace_->Lap("make-room");
      break;
    }
    WARPSAN_RETURN_IF_ERROR(MakeRoom(status, analysis.ended.size() > ended_before, analysis));
    workspace_->Lap("make-room");
  }
  WARPSAN_RETURN_IF_ERROR(review_.EndBatch(launches_, analysis.records, analysis.hazards));
  workspace_->Lap("diagnosis");
  wants_early_drain_ = std::ranges::any_of(
      launches_, [this](const LaunchState& launch) { return long_launches_.Includes(launch); });
  return analysis;
}

// The sieve cannot wait for the pool to grow. It would leave the accesses to the workers, which
// take far more time and room.
absl::Status Engine::KeepRoomToInsert(FreeChunks chunks) {
  const auto inserts = [](const LaunchState& launch) {
    return (launch.progress.global.inserted | launch.progress.global.marks) != 0;
  };
  const size_t wanted = 3 * size_t{chunks.taken};
  if (wanted <= chunks.listed || std::ranges::none_of(launches_, inserts)) return absl::OkStatus();
  return workspace_->GrowPool(wanted * kChunkBytes).status();
}

// From the cheapest remedy to the most drastic. Forgetting accesses can hide a race, but never
// invents one; forgetting a block's barriers could, so its whole launch is given up instead.
absl::Status Engine::MakeRoom(const PassStatus& status, bool launches_ended, Analysis& analysis) {
  if (status.progressed) just_forgot_ = false;
  if (launches_ended) return absl::OkStatus();
  if (status.pool_empty) {
    WARPSAN_ASSIGN_OR_RETURN(const bool grew, workspace_->GrowPool(kMaxPoolBytes));
    if (grew || (!status.progressed && ForgetGlobalShadows())) return absl::OkStatus();
  }
  if (status.progressed || (status.hazards_full && workspace_->UseFewerWorkers())) {
    return absl::OkStatus();
  }
  Abandon(analysis);
  return absl::OkStatus();
}

bool Engine::ForgetGlobalShadows() {
  bool forgot = false;
  for (LaunchState& launch : launches_) {
    // If the last remedy was this one, and no record has been analysed since, it did not help.
    if (launch.progress.global.lines == 0 || just_forgot_) continue;
    launch.progress.global = {};
    launch.in_batch.forget_global = forgot = true;
    forgetful_.insert(launch.tag);
  }
  just_forgot_ = forgot;
  return forgot;
}

bool Engine::HasStartedLaunch() const {
  return std::ranges::any_of(launches_,
                             [](const LaunchState& launch) { return launch.progress.started; });
}

BarrierSigns Engine::BarrierSignsOf(uint32_t tag, const Analysis& analysis) const {
  const auto ended = std::ranges::find(analysis.ended, tag, &EndedLaunch::tag);
  if (ended != analysis.ended.end()) return ended->progress.barrier_signs;
  return std::ranges::lower_bound(launches_, tag, {}, &LaunchState::tag)->progress.barrier_signs;
}

absl::Status Engine::GiveBackMemory() {
  return HasStartedLaunch() ? absl::OkStatus() : workspace_->ShrinkPool();
}

void Engine::Abandon(Analysis& analysis) {
  const bool any_started = HasStartedLaunch();
  EndIf(analysis.ended, [&](const LaunchState& launch) {
    return launch.progress.started || !any_started ? std::optional(How::kAbandoned) : std::nullopt;
  });
}

std::vector<EndedLaunch> Engine::EndAll() {
  std::vector<EndedLaunch> ended;
  EndIf(ended, [](const LaunchState& launch) {
    return std::optional(launch.progress.started ? How::kCutShort : How::kNoRecords);
  });
  return ended;
}

}  // namespace warpsan
