#include "host/order/transfer_rules.h"

#include "shadow/trace/value_hash.h"

namespace warpsan {
namespace {

struct End {
  bool on_host() const { return pageable || named_host || kind == MemoryKind::kPinned; }
  bool host_can_read() const { return on_host() || kind == MemoryKind::kManaged; }

  MemoryKind kind;
  bool pageable;
  bool named_host;
  std::optional<Box> box;
};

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
  // Within device memory, even cudaMemcpy and cudaMemset return at once.
  const bool blocks = transfer.synchronous
                          ? source.host_can_read() || destination.host_can_read()
                          : destination.pageable || (source.on_host() && destination.on_host());
  return {source.box, destination.box, blocks && transfer.queue.kind == SyncObject::Kind::kStream};
}

}  // namespace warpsan
