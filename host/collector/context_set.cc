#include "host/collector/context_set.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace warpsan {
namespace {

// Each open launch costs memory and a place in every pass.
constexpr size_t kLaunchesBetweenDrains = 4096;

// A warp that was switched out in mid-record finishes it in its next time slice, unless it faulted.
constexpr auto kLongestWaitForHole = std::chrono::seconds(1);

}  // namespace

ContextSet::ContextSet(ProcessFeed& feed, ProgressLine& progress,
                       std::function<void()> read_messages)
    : feed_(feed), progress_(progress), read_messages_(std::move(read_messages)) {}

void ContextSet::Add(uint64_t id, Context context) {
  context.drain_at_launches = kLaunchesBetweenDrains;
  contexts_.emplace(id, std::move(context));
}

const ContextSet::Context* ContextSet::Find(uint64_t id) const {
  const auto found = contexts_.find(id);
  return found != contexts_.end() ? &found->second : nullptr;
}

bool ContextSet::has_open_launches() const {
  return std::ranges::any_of(contexts_, [this](const auto& entry) {
    return feed_.check().OpenLaunches(entry.first) != 0;
  });
}

void ContextSet::DrainRings(bool all) {
  ForEachBusyContext([&](uint64_t id, Context& context) -> absl::StatusOr<uint64_t> {
    const bool crowded = feed_.check().OpenLaunches(id) > context.drain_at_launches;
    if (all || crowded) return Drain(id, context, Occasion::kAny);
    if (!feed_.check().WantsEarlyDrain(id) && !context.ring->is_full()) return 0;
    return Drain(id, context, Occasion::kFullRing);
  });
}

uint64_t ContextSet::FlushRings() {
  return ForEachBusyContext([this](uint64_t id, Context& c) { return Flush(id, c); });
}

template <typename Step>
uint64_t ContextSet::ForEachBusyContext(Step step) {
  uint64_t records = 0;
  std::vector<uint64_t> failed;
  for (auto& [id, context] : contexts_) {
    // A launch that was given up is not open, but its warps still need room.
    if (feed_.check().OpenLaunches(id) == 0 && !context.ring->is_full()) continue;
    const absl::StatusOr<uint64_t> result = step(id, context);
    records += result.value_or(0);
    if (result.ok()) continue;
    context.ring->Stop();
    feed_.Fail(result.status());
    failed.push_back(id);
  }
  for (const uint64_t id : failed) {
    feed_.Emit(ContextEnded{id});
    contexts_.erase(id);
  }
  return records;
}

absl::StatusOr<uint32_t> ContextSet::Drain(uint64_t id, Context& context, Occasion occasion) {
  const bool last = occasion == Occasion::kLast;
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  const bool early = occasion == Occasion::kFullRing && feed_.check().WantsEarlyDrain(id);
  WARPSAN_ASSIGN_OR_RETURN(Batch batch, context.ring->Pending(early));
  // Warps may raise the flag again before they see the room that the last drain made.
  if (occasion == Occasion::kFullRing && !batch.is_interrupted) {
    context.ring->ClearFull();
    return 0;
  }
  // Warps that were told to stop may have left holes in the middle of what they recorded.
  batch.skip_holes = last && !context.ring->is_stopped();
  batch.is_interrupted &= !last;
  read_messages_();  // A launch is announced before its first record is claimed.
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  WARPSAN_ASSIGN_OR_RETURN(const Analysis analysis, feed_.Consume(id, *context.ring, batch));
  progress_.AddRecords(analysis.records);
  context.is_idle &= analysis.records == 0;
  context.ring->ClearFull();
  context.drain_at_launches = feed_.check().OpenLaunches(id) + kLaunchesBetweenDrains;
  return analysis.records;
}

absl::StatusOr<uint64_t> ContextSet::Flush(uint64_t id, Context& context) {
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  WARPSAN_ASSIGN_OR_RETURN(const Batch wanted, context.ring->Pending());
  uint64_t records = 0;
  std::chrono::steady_clock::time_point last_progress = std::chrono::steady_clock::now();
  while (records < wanted.claimed) {
    WARPSAN_ASSIGN_OR_RETURN(const uint32_t taken, Drain(id, context, Occasion::kAny));
    records += taken;
    const uint32_t hole = context.ring->tail().record;
    if (taken != 0) {
      last_progress = std::chrono::steady_clock::now();
    } else if (context.dead_hole == hole ||
               std::chrono::steady_clock::now() - last_progress > kLongestWaitForHole) {
      context.dead_hole = hole;
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  return records;
}

void ContextSet::EndContext(uint64_t id) {
  auto node = contexts_.extract(id);
  if (node.empty()) return;
  const absl::StatusOr<uint32_t> records = Drain(id, node.mapped(), Occasion::kLast);
  if (!records.ok()) feed_.Fail(records.status());
  feed_.Emit(ContextEnded{id});
}

void ContextSet::GiveBackMemory(Which which) {
  for (auto& [id, context] : contexts_) {
    if (!std::exchange(context.is_idle, true) && which == Which::kIdle) continue;
    absl::Status status = context.gpu->MakeCurrent();
    if (status.ok()) status = feed_.check().GiveBackMemory(id);
    if (!status.ok()) feed_.Fail(status);
  }
}

void ContextSet::StopAll() {
  for (auto& [id, context] : contexts_) context.ring->Stop();
}

void ContextSet::EndAll() {
  while (!contexts_.empty()) EndContext(contexts_.begin()->first);
}

}  // namespace warpsan
