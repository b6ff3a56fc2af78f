// The collector's end of one context's ring.

#ifndef WARPSAN_HOST_GPU_DEVICE_RING_H_
#define WARPSAN_HOST_GPU_DEVICE_RING_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "device/image_table.h"
#include "device/poll_table.h"
#include "device/steering/steering_table.h"
#include "host/base/posix.h"
#include "host/base/status.h"
#include "host/engine/host_ring.h"
#include "host/gpu/device_buffer.h"
#include "host/gpu/gpu.h"
#include "shadow/trace/batch.h"

namespace warpsan {

class DeviceRing {
 public:
  // `signals_address` is where the application's kernels find `signals`.
  static absl::StatusOr<std::unique_ptr<DeviceRing>> Create(Gpu& gpu, uint32_t capacity,
                                                            Mapping<RingSignals> signals,
                                                            uint64_t signals_address,
                                                            const Steering& steering);

  const DeviceBuffer& buffer() const { return *buffer_; }
  RingPosition tail() const { return tail_; }

  // A function has been loaded at `pc`, as CompactPc gives it. `polls` are among its instructions.
  absl::Status AnnouncePolls(uint32_t pc, size_t instructions,
                             std::span<const PollTable::Poll> polls);

  // The same for the instructions that steering has to do with.
  absl::Status AnnouncePoints(uint32_t pc, size_t instructions,
                              std::span<const SteeredPoint> points);

  // Tells the patches where a texture or a surface lies.
  absl::Status AnnounceImage(const Image& image);

  // The records that warps have claimed by now, as far as the ring holds them. The batch is
  // interrupted if the ring is full, or if `early` half full.
  absl::StatusOr<Batch> Pending(bool early = false) const;

  // Copies the records up to `end` to the same places in `mirror`, a ring of the same capacity.
  absl::Status CopyTo(HostRing& mirror, RingPosition end) const;

  // Lets warps overwrite the records up to `end`.
  void Release(RingPosition end);

  // Whether a warp has waited for room since the last ClearFull.
  bool is_full() const { return std::atomic_ref(signals_->full) != 0; }
  void ClearFull() { std::atomic_ref(signals_->full) = 0; }

  // Tells the warps to record no more. So may the application, if it loses the collector.
  void Stop() { std::atomic_ref(signals_->stop) = 1; }
  bool is_stopped() const { return std::atomic_ref(signals_->stop) != 0; }

 private:
  using Polls = std::array<PollTable::Poll, PollTable::kInstructions>;

  DeviceRing(Gpu& gpu, std::unique_ptr<DeviceBuffer> buffer, Mapping<RingSignals> signals,
             uint32_t capacity)
      : gpu_(gpu),
        buffer_(std::move(buffer)),
        signals_(std::move(signals)),
        view_(header(), capacity) {}

  RingHeader* header() const { return reinterpret_cast<RingHeader*>(buffer_->data()); }

  Gpu& gpu_;
  std::unique_ptr<DeviceBuffer> buffer_;
  Mapping<RingSignals> signals_;
  RingView view_;
  RingPosition tail_{};
  Polls polls_{};  // As in the PollTable.
  std::vector<SteeredPoint> points_ = std::vector<SteeredPoint>(SteeringTable::kPoints);
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_DEVICE_RING_H_
