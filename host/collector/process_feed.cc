#include "host/collector/process_feed.h"

#include <spdlog/fmt/chrono.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include "host/recording/record_codec.h"

namespace warpsan {
namespace {

constexpr size_t kRunBytes = size_t{4} << 20;

}  // namespace

ProcessFeed::ProcessFeed(uint64_t source, int process, Findings& findings,
                         RecordingWriter* recording)
    : source_(source),
      process_(process),
      findings_(findings),
      recording_(recording),
      check_(
          process, [this](uint64_t /*context*/) { return std::move(next_workspace_); }, findings) {}

bool ProcessFeed::Emit(Event event) {
  if (const absl::Status status = check_.Handle(event); !status.ok()) {
    Fail(status);
    return false;
  }
  if (recording_ != nullptr) Keep({source_, process_, std::move(event)});
  return true;
}

// The recording is an output too, and may be finished while the collector is stuck.
void ProcessFeed::Keep(Entry entry) {
  const auto lock = findings_.Lock();
  recording_->Add(std::move(entry));
}

void ProcessFeed::EmitStack(uint64_t stack, std::vector<CapturedFrame> captured) {
  check_.Handle(StackSeen{.stack = stack, .captured = std::move(captured)}).IgnoreError();
  // A recording is read where the program's files are not.
  if (recording_ != nullptr) {
    Keep({source_, process_, StackSeen{stack, check_.DescribeStack(stack)}});
  }
}

void ProcessFeed::Fail(const absl::Status& status) {
  Emit(CheckFailed{std::string(status.message())});
}

bool ProcessFeed::StartContext(uint64_t context, std::unique_ptr<Workspace> workspace) {
  next_workspace_ = std::move(workspace);
  return Emit(ContextStarted{context});
}

absl::StatusOr<Analysis> ProcessFeed::Consume(uint64_t context, DeviceRing& ring,
                                              const Batch& batch) {
  if (batch.claimed == 0) return Analysis{};
  const spdlog::stopwatch stopwatch;
  WARPSAN_ASSIGN_OR_RETURN(Analysis analysis, check_.Analyze(context, batch));
  spdlog::debug(
      "process {}: analysed {} of {} records in {:.3f} ms; {} sifted out, {} hazards, {} launches "
      "ended, {} KiB of shadow",
      process_, analysis.records, batch.claimed, stopwatch.elapsed().count() * 1e3, analysis.sifted,
      analysis.hazards.size(), analysis.ended.size(), analysis.shadow_bytes >> 10);
  if (recording_ != nullptr) WARPSAN_RETURN_IF_ERROR(Record(context, ring, batch, analysis.end));
  // Past a hole the end is a guess, and nobody is left to use the room.
  if (!batch.skip_holes) ring.Release(analysis.end);
  return analysis;
}

absl::Status ProcessFeed::Record(uint64_t context, const DeviceRing& ring, const Batch& batch,
                                 RingPosition end) {
  const uint32_t capacity = batch.ring.capacity();
  if (mirror_ == nullptr || mirror_->view().capacity() != capacity) {
    mirror_ = std::make_unique<HostRing>(capacity);
  }
  if (batch.skip_holes) end.payload = batch.tail.payload + capacity;
  WARPSAN_RETURN_IF_ERROR(ring.CopyTo(*mirror_, end));
  const RingView view = mirror_->view();
  RecordEncoder encoder;
  for (uint32_t ticket = batch.tail.record; ticket != end.record; ++ticket) {
    if (view.IsCommitted(ticket)) encoder.Add(Unpack(view, ticket));
    if (encoder.size() >= kRunBytes || ticket + 1 == end.record) {
      Keep({source_, process_, RecordRun{context, encoder.Take()}});
    }
  }
  return absl::OkStatus();
}

}  // namespace warpsan
