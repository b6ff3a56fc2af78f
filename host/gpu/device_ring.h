// The collector's end of one context's ring.

#ifndef WARPSAN_HOST_GPU_DEVICE_RING_H_
#define WARPSAN_HOST_GPU_DEVICE_RING_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "host/base/status.h"
#include "host/engine/host_ring.h"
#include "host/gpu/device_buffer.h"
#include "host/gpu/gpu.h"
#include "shadow/pass.h"

namespace warpsan {

class DeviceRing {
 public:
  // `signals_address` is where the application's kernels find their RingSignals.
  static absl::StatusOr<std::unique_ptr<DeviceRing>> Create(Gpu& gpu, uint32_t capacity,
                                                            uint64_t signals_address);

  const DeviceBuffer& buffer() const { return *buffer_; }
  RingPosition tail() const { return tail_; }

  // The records that warps have claimed by now, as far as the ring holds them. The batch is
  // interrupted if the ring is full, or if `early` half full.
  absl::StatusOr<Batch> Pending(bool early = false) const;

  // Copies the records up to `end` to the same places in `mirror`, a ring of the same capacity.
  absl::Status CopyTo(HostRing& mirror, RingPosition end) const;

  // Lets warps overwrite the records up to `end`.
  absl::Status Release(RingPosition end);

 private:
  DeviceRing(Gpu& gpu, std::unique_ptr<DeviceBuffer> buffer, uint32_t capacity)
      : gpu_(gpu), buffer_(std::move(buffer)), view_(header(), capacity) {}

  RingHeader* header() const { return reinterpret_cast<RingHeader*>(buffer_->data()); }

  Gpu& gpu_;
  std::unique_ptr<DeviceBuffer> buffer_;
  RingView view_;
  RingPosition tail_{};
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_DEVICE_RING_H_
