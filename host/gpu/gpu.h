// A GPU on which the collector has a context of its own, and its share of that GPU's memory.

#ifndef WARPSAN_HOST_GPU_GPU_H_
#define WARPSAN_HOST_GPU_GPU_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "device/analysis.h"
#include "host/base/status.h"
#include "host/gpu/cuda_calls.h"

namespace warpsan {

class Gpu {
 public:
  // Fails, saying why, where the analysis could not take turns with the application. Without a
  // `memory_limit`, it may use a quarter of the GPU's memory.
  static absl::StatusOr<std::unique_ptr<Gpu>> Open(const cudaUUID_t& uuid,
                                                   std::optional<size_t> memory_limit);
  ~Gpu();

  absl::Status MakeCurrent() const { return WARPSAN_CUDA(cudaSetDevice, ordinal_); }

  int ordinal() const { return ordinal_; }
  cudaStream_t stream() const { return stream_; }
  uint32_t resident_workers(Variant variant) const {
    return resident_workers_.at(static_cast<size_t>(variant));
  }

  size_t FreeBytes() const;  // It is current.
  size_t held_bytes() const { return held_; }
  // What the limit still allows, or what the GPU has free if that is less.
  size_t AvailableBytes() const;
  absl::Status Charge(size_t bytes);
  void Refund(size_t bytes) { held_ -= bytes; }

  // These run on stream(). Only Read waits.
  absl::Status Write(void* target, const void* source, size_t bytes) const;
  absl::Status Read(void* target, const void* source, size_t bytes) const;
  absl::Status Zero(void* target, size_t bytes) const;
  absl::Status Wait() const { return WARPSAN_CUDA(cudaStreamSynchronize, stream_); }

 private:
  explicit Gpu(int ordinal) : ordinal_(ordinal) {}

  absl::Status CountResidentWorkers();

  int ordinal_;
  cudaStream_t stream_ = nullptr;
  std::array<uint32_t, kVariants.size()> resident_workers_ = {};
  size_t limit_ = 0;
  size_t held_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_GPU_H_
