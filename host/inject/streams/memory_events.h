// Tells the collector of allocations and frees.

#ifndef WARPSAN_HOST_INJECT_STREAMS_MEMORY_EVENTS_H_
#define WARPSAN_HOST_INJECT_STREAMS_MEMORY_EVENTS_H_

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// For any thread.
class MemoryEvents {
 public:
  MemoryEvents(StepLog& log, StreamTable& streams) : log_(log), streams_(streams) {}

  // `id` is of the resource domain. Those that are not about memory are ignored.
  void OnResource(Sanitizer_CallbackId id, const void* data);
  void OnExternal(Sanitizer_CallbackId id, const Sanitizer_ExternalMemoryData& memory);

  // No callback tells of the memory that goes with a context or an external object.
  void OwnerDestroyed(const void* owner);

 private:
  void Allocated(const Sanitizer_ResourceMemoryData& memory, MemoryKind kind,
                 SyncObject queue = {});
  void Released(uint64_t address, SyncObject queue = {});
  void Own(uint64_t address, const void* owner);

  StepLog& log_;
  StreamTable& streams_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, const void*> owners_;  // By address.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_MEMORY_EVENTS_H_
