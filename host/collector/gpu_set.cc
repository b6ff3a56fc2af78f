#include "host/collector/gpu_set.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <string_view>

#include "shadow/trace/ring.h"

namespace warpsan {
namespace {

constexpr size_t kRingShareOfMemory = 6;

// The program may choose other GPUs than our environment names. A MIG instance, though, is visible
// only where it is named.
void SeeAllGpus() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && !std::string_view(visible).starts_with("MIG-")) {
    unsetenv("CUDA_VISIBLE_DEVICES");
  }
}

}  // namespace

absl::StatusOr<Gpu*> GpuSet::Open(const protocol::Uuid& uuid) {
  if (gpus_.empty()) SeeAllGpus();
  const auto [entry, is_new] = gpus_.try_emplace(uuid);
  absl::StatusOr<std::unique_ptr<Gpu>>& gpu = entry->second;
  if (is_new) gpu = Gpu::Open(std::bit_cast<cudaUUID_t>(uuid), options_.limit);
  if (!gpu.ok()) return gpu.status();
  WARPSAN_RETURN_IF_ERROR((*gpu)->MakeCurrent());
  return gpu->get();
}

size_t GpuSet::LeastFreeBytes() const {
  size_t least = SIZE_MAX;
  for (const auto& [uuid, gpu] : gpus_) {
    if (gpu.ok() && (*gpu)->MakeCurrent().ok()) least = std::min(least, (*gpu)->FreeBytes());
  }
  return least;
}

std::optional<size_t> GpuSet::MostHeldBytes() const {
  std::optional<size_t> most;
  for (const auto& [uuid, gpu] : gpus_) {
    if (gpu.ok()) most = std::max(most.value_or(0), (*gpu)->held_bytes());
  }
  return most;
}

uint32_t GpuSet::RingCapacity(const Gpu& gpu) const {
  const size_t share = gpu.AvailableBytes() / kRingShareOfMemory;
  const size_t bytes =
      std::max(std::min(options_.buffer_bytes.value_or(share), share), kMinBufferBytes);
  return std::bit_floor(std::min<size_t>(bytes / kRingBytesPerRecord, kMaxRingCapacity));
}

}  // namespace warpsan
