#include "host/engine/cpu_processor.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>
#include <vector>

#include "host/base/posix.h"
#include "shadow/run/pass.h"
#include "shadow/run/segmentation.h"
#include "shadow/run/steps.h"
#include "shadow/run/sweep.h"
#include "shadow/run/worker.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/plan.h"
#include "shadow/witness/footprint.h"
#include "shadow/witness/mark_review.h"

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

  absl::Status Clear(size_t kept_bytes) override {
    if (madvise(data(), size_, MADV_DONTNEED) != 0) return ErrnoStatus("madvise");
    const size_t freed = size_ - std::min(size_, kept_bytes);
    available_ += freed;
    size_ -= freed;
    return absl::OkStatus();
  }

 private:
  Mapping<char> memory_;
  size_t& available_;
  size_t size_ = 0;
};

// What a batch needs besides the workspace's tables.
struct BatchMemory {
  std::vector<uint64_t> keys;
  std::vector<uint32_t> indices;
  std::vector<RecordSummary> summaries;
  WrittenRegions written{};
  std::vector<LineClaim> claims;
};

// The executor of shadow/run/steps.h for the CPU: a loop for each step.
class CpuExecutor {
 public:
  CpuExecutor(Pass& pass, BatchMemory& memory, const StepListener& listener)
      : pass_(pass), memory_(memory), listener_(listener) {}

  template <auto kStep>
  void ForRecords(const char* name, uint32_t stride = 1) {
    for (uint32_t i = 0; i < pass_.batch.claimed; i += stride) RunStep<kStep>(pass_, i);
    listener_(name);
  }

  template <auto kStep>
  void ForWarpsOfRecords(const char* name) {
    ForRecords<kStep>(name, kLanes);
  }

  template <typename Step>
  void ForSegments(const char* name) {
    const SieveView view = pass_.sieve_view();
    Step step(view);
    for (uint32_t i = 0; i < pass_.batch.status->segments; ++i) step(i);
    listener_(name);
  }

  template <typename Step>
  void ForShares(const char* name) {
    // One would do, but more keep the CPU a check on what the GPU does.
    constexpr uint32_t kShares = 2;
    const SieveView view = pass_.sieve_view();
    typename Step::Scratch scratch;
    Step step(view, scratch);
    for (uint32_t i = 0; i < pass_.batch.status->segments * kShares; ++i) {
      step(i / kShares, Share{i % kShares, kShares});
    }
    listener_(name);
  }

  void Sort(const char* name) {
    std::vector<uint64_t> unsorted(pass_.batch.claimed);
    for (uint32_t i = 0; i < unsorted.size(); ++i) unsorted[i] = SortKey(pass_, i);
    const auto key_of = [&](uint32_t index) { return unsorted[index]; };
    memory_.indices.resize(unsorted.size());
    std::iota(memory_.indices.begin(), memory_.indices.end(), 0);
    std::ranges::stable_sort(memory_.indices, {}, key_of);
    memory_.keys.resize(unsorted.size());
    std::ranges::transform(memory_.indices, memory_.keys.begin(), key_of);
    pass_.batch.keys = memory_.keys.data();
    pass_.batch.indices = memory_.indices.data();
    listener_(name);
  }

 private:
  Pass& pass_;
  BatchMemory& memory_;
  const StepListener& listener_;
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

  absl::Status Wait() override { return absl::OkStatus(); }

  absl::Status Sweep(const Pass& pass) override {
    for (uint32_t first = 0; first < pass.pool.chunks; first += kLanes) SweepChunks(pass, first);
    return absl::OkStatus();
  }

  absl::Status Prepare(Pass& pass, const StepListener& listener) override {
    const uint32_t claims = SieveTables::ClaimsFor(pass.batch.claimed, pass.batch.ring.capacity());
    batch_.summaries.resize(pass.batch.claimed);
    batch_.claims.assign(claims, {});
    batch_.written = {};
    pass.sieve = {batch_.summaries.data(), &batch_.written, batch_.claims.data(), claims};
    CpuExecutor executor(pass, batch_, listener);
    PrepareBatch(pass, executor);
    return absl::OkStatus();
  }

  absl::Status RunWorkers(const Pass& pass, Variant variant) override {
    WithVariant(variant, [&]<Variant kVariant>() { RunWorker<kVariant>(pass, 0, 1); });
    return absl::OkStatus();
  }

  absl::Status ReadFootprints(const Pass& pass) override {
    for (uint32_t chunk = 0; chunk < pass.pool.chunks; ++chunk) {
      ReadFootprint(pass.pool, pass.launches, pass.footprints, chunk);
    }
    return absl::OkStatus();
  }

  absl::Status ReviewAllMarks(const Pass& pass) override {
    for (uint32_t chunk = 0; chunk < pass.pool.chunks; ++chunk) {
      ReviewMarks(pass.pool, pass.launches, pass.footprints, chunk);
    }
    return absl::OkStatus();
  }

 private:
  size_t available_;
  BatchMemory batch_;
};

// What `ulimit -v` still allows.
size_t AddressSpaceLeft() {
  rlimit limit = {RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return limit.rlim_cur - std::min<size_t>(limit.rlim_cur, pages * sysconf(_SC_PAGESIZE));
}

}  // namespace

std::unique_ptr<Processor> MakeCpuProcessor(size_t memory_limit) {
  // A workspace reserves up to five times its limit, and the rest of the process needs room too.
  constexpr size_t kShareOfAddressSpace = 8;
  return std::make_unique<CpuProcessor>(
      std::min(memory_limit, AddressSpaceLeft() / kShareOfAddressSpace));
}

}  // namespace warpsan
