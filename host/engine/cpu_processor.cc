#include "host/engine/cpu_processor.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "host/base/posix.h"
#include "shadow/deferral.h"
#include "shadow/ended_blocks.h"
#include "shadow/keeping.h"
#include "shadow/mark_review.h"
#include "shadow/sieve.h"
#include "shadow/signal_worker.h"
#include "shadow/worker.h"

namespace warpsan {
namespace {

class HostBuffer : public Buffer {
 public:
  HostBuffer(Mapping<char> memory, size_t& available)
      : memory_(std::move(memory)), available_(available) {}
  ~HostBuffer() override { available_ += size_; }

  char* data() const override { return memory_.get(); }

  absl::Status Grow(size_t bytes) override {
    if (bytes <= size_) return absl::OkStatus();
    if (bytes - size_ > available_ || bytes > memory_.get_deleter().bytes ||
        mprotect(data(), bytes, PROT_READ | PROT_WRITE) != 0) {
      return absl::ResourceExhaustedError("the analysis needs more memory than its limit");
    }
    available_ -= bytes - size_;
    size_ = bytes;
    return absl::OkStatus();
  }

 private:
  Mapping<char> memory_;
  size_t& available_;
  size_t size_ = 0;
};

class CpuProcessor : public Processor {
 public:
  explicit CpuProcessor(size_t memory_limit) : available_(memory_limit) {}

  absl::StatusOr<std::unique_ptr<Buffer>> Reserve(size_t max_bytes) override {
    void* memory = mmap(nullptr, max_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return ErrnoStatus("cannot reserve memory for the analysis");
    return std::make_unique<HostBuffer>(Mapping<char>(static_cast<char*>(memory), Unmap{max_bytes}),
                                        available_);
  }

  size_t AvailableBytes() const override { return available_; }

  absl::Status Write(void* target, const void* source, size_t bytes) override {
    std::copy_n(static_cast<const char*>(source), bytes, static_cast<char*>(target));
    return absl::OkStatus();
  }

  absl::Status Read(void* target, const void* source, size_t bytes) override {
    return Write(target, source, bytes);
  }

  absl::Status Zero(void* target, size_t bytes) override {
    std::memset(target, 0, bytes);
    return absl::OkStatus();
  }

  absl::Status Sweep(const Pass& pass) override {
    for (uint32_t first = 0; first < pass.pool.chunks; first += kLanes) SweepChunks(pass, first);
    return absl::OkStatus();
  }

  absl::Status Segment(Pass& pass) override {
    const uint32_t records = pass.batch.claimed;
    for (uint32_t i = 0; i < records; ++i) FindHole(pass, i);
    for (uint32_t i = 0; i < records; ++i) FindLastLaunch(pass, i);
    std::vector<uint64_t> unsorted(records);
    for (uint32_t i = 0; i < records; ++i) unsorted[i] = SortKey(pass, i);

    order_.resize(records);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](uint32_t index) { return unsorted[index]; });
    keys_.resize(records);
    std::ranges::transform(order_, keys_.begin(), [&](uint32_t index) { return unsorted[index]; });
    pass.keys = keys_.data();
    pass.order = order_.data();

    for (uint32_t i = 0; i < records; ++i) FindSegment(pass, i);
    return absl::OkStatus();
  }

  absl::Status Sift(Pass& pass) override {
    const uint32_t records = pass.batch.claimed;
    const uint32_t segments = pass.batch_status->segments;
    notes_.resize(records);
    claims_.assign(SieveTables::ClaimsFor(records, pass.batch.ring.capacity()), {});
    written_ = {};
    pass.sieve = {notes_.data(), &written_, claims_.data(), static_cast<uint32_t>(claims_.size())};
    SharedSieve sieve(pass, words_.data());
    const auto run = [&](void (*step)(const Pass&, uint32_t), uint32_t count) {
      for (uint32_t i = 0; i < count; ++i) step(pass, i);
    };
    for (const auto step : {NoteRecord, ClaimLines, ContestLines, ClearLines}) run(step, records);
    run(FindRunningBlock, segments);
    run(DeferSegment, segments);
    run(MarkAnalysed, records);
    for (uint32_t i = 0; i < segments * kShares; ++i) {
      const Share share = {i % kShares, kShares};
      Tally whole_blocks;
      SiftShared(pass, i / kShares, share, sieve, whole_blocks);
      if (pass.tracks_signals) SiftOperands(pass, i / kShares, share, lines_);
    }
    run(MarkEndedBlock, segments);
    for (const auto step : {SiftGlobal, KeepRuns}) run(step, records);
    for (uint32_t first = 0; first < records; first += kLanes) {
      PackLanes(pass, first);
      if (pass.tracks_signals) PlantLanes(pass, first);
    }
    Tally accesses;
    Tally blocks;
    for (uint32_t i = 0; i < segments; ++i) RetireSegment(pass, i, accesses, blocks);
    return absl::OkStatus();
  }

  absl::Status RunWorkers(const Pass& pass) override {
    RunWorker(pass, 0);
    if (pass.tracks_signals) SignalWorker(pass, 0, 1).Run();
    return absl::OkStatus();
  }

  absl::Status ReadFootprints(const Pass& pass) override {
    for (uint32_t chunk = 0; chunk < pass.pool.chunks; ++chunk) {
      ReadFootprint(pass.pool, pass.code, pass.launches, pass.footprints, chunk);
    }
    return absl::OkStatus();
  }

  absl::Status ReviewAllMarks(const Pass& pass) override {
    for (uint32_t chunk = 0; chunk < pass.pool.chunks; ++chunk) ReviewMarks(pass, chunk);
    return absl::OkStatus();
  }

 private:
  // One would do, but more keep the CPU a check on what the GPU does.
  static constexpr uint32_t kShares = 2;

  size_t available_;
  std::vector<uint64_t> keys_;
  std::vector<uint32_t> order_;
  std::vector<Note> notes_;
  WrittenRegions written_{};
  std::vector<LineClaim> claims_;
  std::array<WordUsers, WordTable::kWords> words_{};
  SharedLines lines_{};
};

}  // namespace

std::unique_ptr<Processor> MakeCpuProcessor(size_t memory_limit) {
  return std::make_unique<CpuProcessor>(memory_limit);
}

}  // namespace warpsan
