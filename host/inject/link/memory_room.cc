#include "host/inject/link/memory_room.h"

#include <algorithm>
#include <limits>

#include "host/inject/driver/relaxed_capture.h"

namespace warpsan {
namespace {

// Other processes take memory too.
constexpr uint64_t kMostBytesBetweenLooks = uint64_t{256} << 20;

}  // namespace

MemoryRoom::MemoryRoom(const CudaApi& api, CollectorLink& link, uint64_t collector_limit,
                       CallHooks& hooks)
    : api_(api), link_(link), collector_limit_(collector_limit) {
  const auto hook = [&](CallHooks::Ids ids, auto bytes_of) {
    hooks.OnEntry(ids, [=, this](const DriverCall& call) { Allocating(bytes_of(call)); });
    hooks.OnExit(ids, [=, this](const DriverCall& call) {
      if (call.result() != CUDA_ERROR_OUT_OF_MEMORY) return;
      link_.Ask(protocol::AllocationFailed{bytes_of(call), Measure().free});
    });
  };
  // The arguments of all start alike.
  hook({WARPSAN_ID(cuMemAlloc_v2), WARPSAN_ID(cuMemCreate), WARPSAN_ASYNC_IDS(cuMemAllocAsync),
        WARPSAN_ASYNC_IDS(cuMemAllocFromPoolAsync)},
       [](const DriverCall& call) { return call.As<cuMemAlloc_v2_params>().bytesize; });
  hook({WARPSAN_ID(cuMemAllocPitch_v2)}, [](const DriverCall& call) {
    const auto& arguments = call.As<cuMemAllocPitch_v2_params>();
    return arguments.WidthInBytes * arguments.Height;
  });
  hooks.OnEntry({WARPSAN_ID(cuMemGetInfo_v2)}, [this](const DriverCall& /*call*/) {
    link_.Ask(protocol::MakeRoom{std::numeric_limits<uint64_t>::max()});
  });
}

// With no current context, nothing counts as free.
MemoryRoom::Memory MemoryRoom::Measure() const {
  const RelaxedCapture relaxed(api_);
  Memory memory;
  return api_.cuMemGetInfo(&memory.free, &memory.total) == CUDA_SUCCESS ? memory : Memory();
}

// The collector may be growing its shadow at this moment, so its whole limit counts as taken.
void MemoryRoom::Allocating(uint64_t bytes) {
  uint64_t safe = safe_bytes_;
  if (bytes > safe) {
    const auto [free, total] = Measure();
    const uint64_t limit =
        collector_limit_ != 0 ? collector_limit_ : total / protocol::kDefaultShareOfMemory;
    safe = free - std::min(free, limit);
    if (bytes > safe) link_.Ask(protocol::MakeRoom{bytes});
  }
  safe_bytes_ = std::min(safe - std::min(safe, bytes), kMostBytesBetweenLooks);
}

}  // namespace warpsan
