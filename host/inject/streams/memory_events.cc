#include "host/inject/streams/memory_events.h"

namespace warpsan {

void MemoryEvents::OnResource(Sanitizer_CallbackId id, const void* data) {
  const bool is_memory = (id >= SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC &&
                          id <= SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC) ||
                         id == SANITIZER_CBID_RESOURCE_MEMPOOL_IMPORT_POINTER;
  if (!is_memory) return;
  const auto& memory = As<Sanitizer_ResourceMemoryData>(data);
  // Another GPU's view of memory that is known already.
  if ((memory.flags & SANITIZER_MEMORY_FLAG_PEER) != 0) return;
  switch (id) {
    // What cuMemMap maps, and a pool's memory, belong to no context.
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
      return Allocated(memory,
                       memory.context != nullptr ? MemoryKind::kDevice : MemoryKind::kVirtual);
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC:
      return Allocated(memory, MemoryKind::kPinned);
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
      return Allocated(memory, MemoryKind::kPool, streams_.StreamOf(memory.stream, memory.hStream));
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
      return Released(memory.address, streams_.StreamOf(memory.stream, memory.hStream));
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
      if (memory.context != nullptr) {
        log_.Tell(Ordered::Implicitly(SyncObject::Context(IdOf(memory.context))));
      }
      return Released(memory.address);
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE:
      log_.Tell(Ordered::Implicitly(SyncObject::Everything()));
      return Released(memory.address);
    default:
      return Allocated(memory, MemoryKind::kPool);
  }
}

void MemoryEvents::OnExternal(Sanitizer_CallbackId id, const Sanitizer_ExternalMemoryData& memory) {
  if (id == SANITIZER_CBID_EXTERNAL_MEMORY_DESTROYED) OwnerDestroyed(memory.extMemory);
  if (id != SANITIZER_CBID_EXTERNAL_MEMORY_MAPPED) return;
  log_.Tell(
      protocol::Allocate{memory.address, memory.size, MemoryKind::kExternal, {}, log_.Stack()});
  Own(memory.address, memory.extMemory);
}

void MemoryEvents::Allocated(const Sanitizer_ResourceMemoryData& memory, MemoryKind kind,
                             SyncObject queue) {
  if ((memory.flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0) kind = MemoryKind::kManaged;
  log_.Tell(protocol::Allocate{memory.address, memory.size, kind, queue, log_.Stack()});
  Own(memory.address, memory.context);
}

void MemoryEvents::Released(uint64_t address, SyncObject queue) {
  log_.Tell(Freed{address, queue, queue.exists() ? log_.Stack() : 0});
  Own(address, nullptr);
}

void MemoryEvents::Own(uint64_t address, const void* owner) {
  const std::scoped_lock lock(mutex_);
  if (owner != nullptr) {
    owners_[address] = owner;
  } else {
    owners_.erase(address);
  }
}

void MemoryEvents::OwnerDestroyed(const void* owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(owners_, [&](const auto& entry) {
    if (entry.second == owner) log_.Tell(Freed{entry.first});
    return entry.second == owner;
  });
}

}  // namespace warpsan
