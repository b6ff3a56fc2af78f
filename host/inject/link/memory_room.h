// Sees that the program gets the GPU memory that it would get alone: the collector gives back what
// it does not need before an allocation could fail, and before the program asks what is free.

#ifndef WARPSAN_HOST_INJECT_LINK_MEMORY_ROOM_H_
#define WARPSAN_HOST_INJECT_LINK_MEMORY_ROOM_H_

#include <atomic>
#include <cstdint>

#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/collector_link.h"

namespace warpsan {

// For any thread.
class MemoryRoom {
 public:
  // `collector_limit` is the most that the collector may take of a GPU, or 0 for the default.
  MemoryRoom(const CudaApi& api, CollectorLink& link, uint64_t collector_limit, CallHooks& hooks);

 private:
  struct Memory {
    size_t free = 0;
    size_t total = 0;
  };

  Memory Measure() const;
  void Allocating(uint64_t bytes);

  const CudaApi api_;
  CollectorLink& link_;
  uint64_t collector_limit_;
  std::atomic<uint64_t> safe_bytes_ = 0;  // May be allocated before the GPU is looked at again.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LINK_MEMORY_ROOM_H_
