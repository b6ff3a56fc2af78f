#include "host/gpu/gpu.h"

#include <algorithm>
#include <cstring>

#include "device/analysis.h"
#include "host/protocol/messages.h"

namespace warpsan {
namespace {

absl::StatusOr<int> FindOrdinal(const cudaUUID_t& uuid) {
  int count = 0;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaGetDeviceCount, &count));
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUuuid candidate;
    WARPSAN_RETURN_IF_ERROR(WARPSAN_DRIVER(cuDeviceGetUuid, &candidate, ordinal));
    if (std::memcmp(&candidate, &uuid, sizeof(uuid)) == 0) return ordinal;
  }
  return absl::NotFoundError("the program's GPU is not visible to warpsan");
}

// Asked before a context exists, as ours would lock the application out of an exclusive GPU.
absl::Status CheckTimeSlicing(int ordinal) {
  int mode = 0;
  int mps = 0;
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_CUDA(cudaDeviceGetAttribute, &mode, cudaDevAttrComputeMode, ordinal));
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_CUDA(cudaDeviceGetAttribute, &mps, cudaDevAttrMpsEnabled, ordinal));
  if (mps != 0) {
    return absl::FailedPreconditionError(
        "the GPU is shared through MPS, where the analysis gets no time slice; run without MPS");
  }
  if (mode != cudaComputeModeDefault) {
    return absl::FailedPreconditionError(
        "the GPU's compute mode allows no second process, which the analysis needs; an "
        "administrator can change it with `nvidia-smi -c DEFAULT`");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Gpu>> Gpu::Open(const cudaUUID_t& uuid,
                                               std::optional<size_t> memory_limit) {
  WARPSAN_ASSIGN_OR_RETURN(const int ordinal, FindOrdinal(uuid));
  WARPSAN_RETURN_IF_ERROR(CheckTimeSlicing(ordinal));
  std::unique_ptr<Gpu> gpu(new Gpu(ordinal));
  WARPSAN_RETURN_IF_ERROR(gpu->MakeCurrent());
  // The default reserves a kilobyte for every thread that the GPU can hold. The driver raises it to
  // what a kernel needs.
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaDeviceSetLimit, cudaLimitStackSize, 256));
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_CUDA(cudaStreamCreateWithFlags, &gpu->stream_, cudaStreamNonBlocking));
  WARPSAN_RETURN_IF_ERROR(gpu->CountResidentWorkers());
  size_t free = 0;
  size_t total = 0;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaMemGetInfo, &free, &total));
  gpu->limit_ = memory_limit.value_or(total / protocol::kDefaultShareOfMemory);
  return gpu;
}

absl::Status Gpu::CountResidentWorkers() {
  int processors = 0;
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_CUDA(cudaDeviceGetAttribute, &processors, cudaDevAttrMultiProcessorCount, ordinal_));
  for (const Variant variant : kVariants) {
    WARPSAN_RETURN_IF_ERROR(WithVariant(variant, [&]<Variant kVariant>() {
      return WARPSAN_CUDA(WorkerKernel<kVariant>::CountResident, processors,
                          resident_workers_.at(static_cast<size_t>(kVariant)));
    }));
  }
  return absl::OkStatus();
}

Gpu::~Gpu() {
  if (stream_ != nullptr) WARPSAN_CUDA(cudaStreamDestroy, stream_).IgnoreError();
}

size_t Gpu::FreeBytes() const {
  size_t free = 0;
  size_t total = 0;
  return WARPSAN_CUDA(cudaMemGetInfo, &free, &total).ok() ? free : 0;
}

size_t Gpu::AvailableBytes() const { return std::min(FreeBytes(), limit_ - held_); }

absl::Status Gpu::Charge(size_t bytes) {
  if (bytes > limit_ - held_) {
    return absl::ResourceExhaustedError("the analysis needs more GPU memory; raise --memory-limit");
  }
  held_ += bytes;
  return absl::OkStatus();
}

absl::Status Gpu::Write(void* target, const void* source, size_t bytes) const {
  return WARPSAN_CUDA(cudaMemcpyAsync, target, source, bytes, cudaMemcpyHostToDevice, stream_);
}

absl::Status Gpu::Read(void* target, const void* source, size_t bytes) const {
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_CUDA(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDeviceToHost, stream_));
  return Wait();
}

absl::Status Gpu::Zero(void* target, size_t bytes) const {
  return WARPSAN_CUDA(cudaMemsetAsync, target, 0, bytes, stream_);
}

}  // namespace warpsan
