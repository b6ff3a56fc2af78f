#include "host/gpu/gpu_processor.h"

#include <algorithm>

#include "device/analysis.h"
#include "host/gpu/device_buffer.h"

namespace warpsan {
namespace {

// Each worker holds a few chunks that it has not filled. Too many would starve each other.
constexpr uint32_t kChunksPerWorker = 16;

class GpuProcessor : public Processor {
 public:
  GpuProcessor(Gpu& gpu, std::unique_ptr<DeviceBuffer> batch_memory, const SortSpace& sort_space,
               const SieveTables& sieve)
      : gpu_(gpu), batch_memory_(std::move(batch_memory)), sort_space_(sort_space), sieve_(sieve) {}

  absl::StatusOr<std::unique_ptr<Buffer>> Reserve(size_t max_bytes) override {
    return DeviceBuffer::Reserve(gpu_, max_bytes);
  }

  size_t AvailableBytes() const override { return gpu_.AvailableBytes(); }

  absl::Status Write(void* target, const void* source, size_t bytes) override {
    return gpu_.Write(target, source, bytes);
  }

  absl::Status Read(void* target, const void* source, size_t bytes) override {
    return gpu_.Read(target, source, bytes);
  }

  absl::Status Zero(void* target, size_t bytes) override { return gpu_.Zero(target, bytes); }

  absl::Status Wait() override { return gpu_.Wait(); }

  absl::Status Sweep(const Pass& pass) override {
    return WARPSAN_CUDA(EnqueueSweep, pass, gpu_.stream());
  }

  absl::Status Prepare(Pass& pass, const StepListener& listener) override {
    pass.sieve = sieve_;
    pass.sieve.claim_count = SieveTables::ClaimsFor(pass.batch.claimed, pass.batch.ring.capacity());
    WARPSAN_RETURN_IF_ERROR(
        Zero(sieve_.written, sizeof(WrittenRegions) + pass.sieve.claim_count * sizeof(LineClaim)));
    return WARPSAN_CUDA(EnqueuePreparation, pass, sort_space_, gpu_.stream(), listener);
  }

  absl::Status RunWorkers(const Pass& pass, Variant variant) override {
    const uint32_t workers =
        std::min({std::max(pass.pool.chunks / kChunksPerWorker, 1U), gpu_.resident_workers(variant),
                  variant == Variant::kBarriers ? kMaxWorkers : pass.plan.max_signal_workers});
    return WithVariant(variant, [&]<Variant kVariant>() {
      return WARPSAN_CUDA(WorkerKernel<kVariant>::Enqueue, pass, workers, gpu_.stream());
    });
  }

  absl::Status ReadFootprints(const Pass& pass) override {
    return WARPSAN_CUDA(EnqueueFootprints, pass, gpu_.stream());
  }

  absl::Status ReviewAllMarks(const Pass& pass) override {
    return WARPSAN_CUDA(EnqueueMarkReview, pass, gpu_.stream());
  }

 private:
  Gpu& gpu_;
  std::unique_ptr<DeviceBuffer> batch_memory_;
  SortSpace sort_space_;
  SieveTables sieve_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Processor>> MakeGpuProcessor(Gpu& gpu, uint32_t max_records) {
  size_t scratch_bytes = 0;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(GetSortScratchBytes, max_records, scratch_bytes));
  const size_t count = max_records;
  const uint32_t claim_count = SieveTables::ClaimsFor(max_records, max_records);
  const size_t bytes = sizeof(WrittenRegions) + claim_count * sizeof(LineClaim) +
                       count * (sizeof(RecordSummary) + 2 * (sizeof(uint64_t) + sizeof(uint32_t))) +
                       scratch_bytes;
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<DeviceBuffer> memory, DeviceBuffer::Reserve(gpu, bytes));
  WARPSAN_RETURN_IF_ERROR(memory->Grow(bytes));
  auto* written = reinterpret_cast<WrittenRegions*>(memory->data());
  auto* claims = reinterpret_cast<LineClaim*>(written + 1);
  auto* summaries = reinterpret_cast<RecordSummary*>(claims + claim_count);
  auto* keys = reinterpret_cast<uint64_t*>(summaries + count);
  auto* indices = reinterpret_cast<uint32_t*>(keys + 2 * count);
  const SortSpace space = {
      {keys, keys + count}, {indices, indices + count}, indices + 2 * count, scratch_bytes};
  return std::make_unique<GpuProcessor>(gpu, std::move(memory), space,
                                        SieveTables{summaries, written, claims, claim_count});
}

}  // namespace warpsan
