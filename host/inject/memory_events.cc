#include "host/inject/memory_events.h"

namespace warpsan {
namespace {

MemoryKind KindOf(const Sanitizer_ResourceMemoryData& memory, Sanitizer_CallbackId id) {
  if ((memory.flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0) return MemoryKind::kManaged;
  if (id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC) return MemoryKind::kPinned;
  if (id != SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC) return MemoryKind::kPool;
  // What cuMemMap maps belongs to no context.
  return memory.context != nullptr ? MemoryKind::kDevice : MemoryKind::kVirtual;
}

}  // namespace

void TellOfMemory(Sanitizer_CallbackId id, const void* data, CollectorLink& link, StepLog& log) {
  const bool stream_ordered = id == SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC ||
                              id == SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC;
  const bool frees = id == SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE ||
                     id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE ||
                     id == SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC;
  if (!stream_ordered && !frees && id != SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC &&
      id != SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC &&
      id != SANITIZER_CBID_RESOURCE_MEMPOOL_IMPORT_POINTER) {
    return;
  }
  const auto& memory = *static_cast<const Sanitizer_ResourceMemoryData*>(data);
  // Another GPU's view of memory that is known already.
  if ((memory.flags & SANITIZER_MEMORY_FLAG_PEER) != 0) return;
  const Party queue = stream_ordered ? log.StreamOf(memory.stream, memory.hStream) : Party();
  if (!frees) {
    link.Tell(
        protocol::Allocate{memory.address, memory.size, KindOf(memory, id), queue, log.Stack()});
    return;
  }
  // cudaFree and cudaFreeHost wait for the GPU, unless the memory is a pool's.
  if (id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE) {
    log.Tell(Ordered{Party::Everything(), Party::Host()});
  } else if (!stream_ordered && memory.context != nullptr) {
    log.Tell(Ordered{Party::Context(IdOf(memory.context)), Party::Host()});
  }
  link.Tell(protocol::Free{{memory.address, queue, stream_ordered ? log.Stack() : 0}});
  if (stream_ordered) log.CountOperation();
}

void TellOfMapping(const Sanitizer_ExternalMemoryData& memory, CollectorLink& link, StepLog& log) {
  link.Tell(
      protocol::Allocate{memory.address, memory.size, MemoryKind::kExternal, {}, log.Stack()});
}

}  // namespace warpsan
