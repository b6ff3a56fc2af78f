// The GPUs that the collector has opened, and how their memory is divided.

#ifndef WARPSAN_HOST_COLLECTOR_GPU_SET_H_
#define WARPSAN_HOST_COLLECTOR_GPU_SET_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "host/base/status.h"
#include "host/gpu/gpu.h"
#include "host/protocol/messages.h"

namespace warpsan {

// Below this, the tables of one context do not fit.
inline constexpr size_t kMinMemoryLimit = size_t{64} << 20;
inline constexpr size_t kMinBufferBytes = size_t{96} << 10;

struct MemoryOptions {
  std::optional<size_t> limit;         // For each GPU.
  std::optional<size_t> buffer_bytes;  // For each context's ring.
  std::optional<size_t> read_shadow_bytes;
};

class GpuSet {
 public:
  explicit GpuSet(const MemoryOptions& options) : options_(options) {}

  const MemoryOptions& options() const { return options_; }

  // Also makes it current. A failure is remembered.
  absl::StatusOr<Gpu*> Open(const protocol::Uuid& uuid);

  // Over the GPUs that are open. With none, all is free and nothing is held.
  size_t LeastFreeBytes() const;
  std::optional<size_t> MostHeldBytes() const;

  // For a new ring on `gpu`: as large as was asked for, but leaving most memory to the shadow.
  uint32_t RingCapacity(const Gpu& gpu) const;

 private:
  MemoryOptions options_;
  std::map<protocol::Uuid, absl::StatusOr<std::unique_ptr<Gpu>>> gpus_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_GPU_SET_H_
