#include "host/order/transfer_rules.h"

#include "shadow/trace/value_hash.h"

namespace warpsan {
namespace {

struct End {
  bool on_host() const { return pageable || named_host || kind == MemoryKind::kPinned; }
  bool is_managed() const { return kind == MemoryKind::kManaged; }

  MemoryKind kind;
  bool pageable;
  bool named_host;
  std::optional<Box> box;
};

// As in "API synchronization behavior" of CUDA's manual. Within device memory, even cudaMemcpy and
// cudaMemset return at once.
bool IsSureToBeAwaited(const Transferred& transfer, const End& source, const End& destination) {
  if (!transfer.synchronous) return source.on_host() && destination.on_host();
  return destination.on_host() || source.kind == MemoryKind::kPinned;
}

}  // namespace

TransferEffects EffectsOf(const Transferred& transfer, const AllocationMap& allocations,
                          HostMoment now) {
  const auto end_of = [&](const Region& region) {
    const MemoryKind kind = allocations.KindAt(region.address, now);
    End end = {kind, region.address != 0 && kind == MemoryKind::kUnknown && !region.on_device,
               region.on_host};
    if (region.address != 0 && !end.pageable) {
      end.box = {region, transfer.width, transfer.height, transfer.depth};
    }
    return end;
  };
  const End source = end_of(transfer.source);
  End destination = end_of(transfer.destination);
  if (transfer.kind == OperationKind::kMemset && destination.box.has_value()) {
    destination.box->value = HashValue(&transfer.pattern, sizeof(transfer.pattern));
  }
  TransferEffects effects = {source.box, destination.box};
  if (transfer.queue.kind != SyncObject::Kind::kStream) return effects;
  if (IsSureToBeAwaited(transfer, source, destination)) {
    effects.awaited = Ordered::Kind::kFull;
  } else if (transfer.synchronous ? source.is_managed() || destination.is_managed()
                                  : destination.pageable) {
    effects.awaited = Ordered::Kind::kImplicit;
  }
  // From pageable memory, cudaMemcpy returns once the data is staged for the device.
  effects.awaits_earlier_work = transfer.synchronous && source.on_host();
  return effects;
}

}  // namespace warpsan
