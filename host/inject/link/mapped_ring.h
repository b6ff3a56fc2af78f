// The application's end of one context's ring.

#ifndef WARPSAN_HOST_INJECT_LINK_MAPPED_RING_H_
#define WARPSAN_HOST_INJECT_LINK_MAPPED_RING_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "host/base/posix.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/collector_link.h"
#include "shadow/trace/ring.h"

namespace warpsan {

struct SignalPage {
  CUdeviceptr OnDevice(const volatile void* inside) const {
    return device_address +
           (reinterpret_cast<uintptr_t>(inside) - reinterpret_cast<uintptr_t>(signals.get()));
  }

  std::shared_ptr<RingSignals> signals;
  CUdeviceptr device_address = 0;
};

// Lives until its context has been destroyed.
class MappedRing {
 public:
  MappedRing(const CudaApi& api, CollectorLink& link) : api_(api), link_(link) {}
  MappedRing(const MappedRing&) = delete;
  MappedRing& operator=(const MappedRing&) = delete;
  ~MappedRing();

  // Has the collector make a ring for the current context, and maps it. Throws CheckError if the
  // failure is on this side.
  void Attach(uint64_t id);

  // Whether the collector has a ring for the context.
  bool attached() const { return attached_; }

  // Whether kernels may record into it.
  bool usable() const { return mapped_ && std::atomic_ref(page_.signals->stop) == 0; }

  uint64_t address() const { return address_; }
  const SignalPage& page() const { return page_; }

 private:
  void Map(const UniqueFd& handle_file, CUdevice device);

  const CudaApi& api_;
  CollectorLink& link_;
  SignalPage page_;
  CUdeviceptr address_ = 0;
  size_t bytes_ = 0;
  bool attached_ = false;
  bool mapped_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LINK_MAPPED_RING_H_
