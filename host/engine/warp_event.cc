#include "host/engine/warp_event.h"

namespace warpsan {

WarpEvent Unpack(const RingView& ring, uint32_t ticket) {
  const Record& record = *ring.RecordAt(ticket);
  WarpEvent event = {.operation = static_cast<Operation>(record.operation),
                     .launch = record.launch,
                     .block = record.block,
                     .warp = record.warp,
                     .lanes = record.lanes,
                     .pc = record.pc};
  if (HasTransfer(event.operation)) event.transfer = ring.TransferAt(record.payload);
  if (HasTensorMap(event.operation)) {
    event.map = ring.TensorMapAt(record.payload);
    event.tensor = ring.TensorOperandsAt(record.payload);
  }
  if (HasMbarrier(event.operation)) event.argument = record.data;
  if (!HasAddresses(event.operation)) {
    event.argument = record.address;
    return event;
  }
  const bool is_store = HasValues(event.operation);
  event.shared = record.shared != 0;
  event.size = record.size();
  ForLanes(record.lanes, [&](int lane) {
    event.addresses[lane] = ring.AddressOf(record, lane);
    if (is_store) event.values[lane] = ring.ValueHashAt(record, lane);
  });
  return event;
}

}  // namespace warpsan
