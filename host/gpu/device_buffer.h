// GPU memory that grows in place, charged to the memory limit.

#ifndef WARPSAN_HOST_GPU_DEVICE_BUFFER_H_
#define WARPSAN_HOST_GPU_DEVICE_BUFFER_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "host/base/posix.h"
#include "host/base/status.h"
#include "host/engine/processor.h"
#include "host/gpu/gpu.h"

namespace warpsan {

class DeviceBuffer : public Buffer {
 public:
  enum class Sharing { kPrivate, kExportable };

  // `gpu` outlives the buffer.
  static absl::StatusOr<std::unique_ptr<DeviceBuffer>> Reserve(Gpu& gpu, size_t max_bytes,
                                                               Sharing sharing = Sharing::kPrivate);
  ~DeviceBuffer() override;

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  char* data() const override { return reinterpret_cast<char*>(address_); }
  size_t size() const { return size_; }
  absl::Status Grow(size_t bytes) override;
  absl::Status Clear(size_t kept_bytes) override;

  // A handle by which another process can map an exportable buffer that has grown once.
  absl::StatusOr<UniqueFd> Export() const;

 private:
  struct Part {
    CUmemGenericAllocationHandle handle;
    size_t bytes;
  };

  DeviceBuffer(Gpu& gpu, Sharing sharing);
  size_t RoundUp(size_t bytes) const { return (bytes + unit_ - 1) / unit_ * unit_; }
  absl::Status MapPart(size_t bytes);

  Gpu& gpu_;
  CUmemAllocationProp properties_{};
  size_t unit_ = 0;
  CUdeviceptr address_ = 0;
  size_t reserved_ = 0;
  size_t size_ = 0;
  std::vector<Part> parts_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_DEVICE_BUFFER_H_
