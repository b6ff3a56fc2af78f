#include "host/engine/host_ring.h"

#include <bit>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"

namespace warpsan {
namespace {

// Sets the record's address, stride and form.
void CompressAddresses(const WarpEvent& event, Record& record) {
  const int leader = FirstLane(event.lanes);
  record.address = event.addresses[leader];
  const auto offset = [&](int lane) {
    return static_cast<int64_t>(event.addresses[lane] - event.addresses[leader]);
  };
  const auto all = [&](auto predicate) {
    return LanesWhere(event.lanes, predicate) == event.lanes;
  };
  const int next = HasLane(event.lanes >> 1, leader) ? leader + 1 : leader;
  record.stride = static_cast<int16_t>(offset(next) >> record.size_log);
  const int64_t step = int64_t{record.stride} * record.size();

  AddressForm form = AddressForm::kAbsolute;
  if (all([&](int lane) { return offset(lane) == (lane - leader) * step; })) {
    form = AddressForm::kAffine;
    record.address -= leader * step;
  } else if (all([&](int lane) { return offset(lane) == static_cast<int16_t>(offset(lane)); })) {
    form = AddressForm::kShortOffsets;
  } else if (all([&](int lane) { return offset(lane) == static_cast<int32_t>(offset(lane)); })) {
    form = AddressForm::kOffsets;
  }
  record.form = static_cast<uint32_t>(form);
}

Record Pack(const WarpEvent& event) {
  Record record{};
  record.address = event.argument;
  record.pc = event.pc;
  record.lanes = event.lanes;
  record.block = event.block;
  record.launch = event.launch;
  record.warp = event.warp;
  record.operation = static_cast<uint32_t>(event.operation);
  if (HasTransfer(event.operation) || HasTensorMap(event.operation)) record.MakeRoomForOperands();
  if (!HasAddresses(event.operation)) return record;

  record.shared = event.shared ? 1 : 0;
  record.size_log = std::countr_zero(event.size);
  if (HasMbarrier(event.operation)) record.data = event.argument;
  if (HasValues(event.operation)) {
    record.data = event.values[FirstLane(event.lanes)];
    const auto differs = [&](int lane) { return event.values[lane] != record.data; };
    record.listed_values = LanesWhere(event.lanes, differs) != 0 ? 1 : 0;
  }
  CompressAddresses(event, record);
  return record;
}

}  // namespace

HostRing::HostRing(uint32_t capacity)
    : memory_(RingView::BufferBytes(capacity) / sizeof(RingHeader) + 1) {
  header().capacity = capacity;
}

bool HostRing::Append(const WarpEvent& event) {
  const RingView ring = view();
  const auto position = std::bit_cast<RingPosition>(header().cursor);
  if (!ring.HasRoom(position, header().tail)) return false;
  Record record = Pack(event);
  header().cursor += AtomicWord{record.payload_units()} << 32 | 1;

  ForLanes(HasAddresses(event.operation) ? event.lanes : 0, [&](int lane) {
    ring.ListAddress(record, position.payload, lane, event.addresses[lane]);
    if (record.listed_values != 0 && HasValues(event.operation)) {
      *ring.Payload<ValueHash>(position.payload + record.address_units(), lane) =
          event.values[lane];
    }
  });
  if (HasTransfer(event.operation)) ring.TransferAt(position.payload) = event.transfer;
  if (HasTensorMap(event.operation)) {
    ring.TensorMapAt(position.payload) = event.map;
    ring.TensorOperandsAt(position.payload) = event.tensor;
  }
  record.payload = position.payload;
  record.lap = ring.LapOf(position.record);
  *ring.RecordAt(position.record) = record;
  return true;
}

Batch HostRing::Pending() {
  const auto cursor = std::bit_cast<RingPosition>(header().cursor);
  return {.ring = view(), .tail = header().tail, .claimed = cursor.record - header().tail.record};
}

}  // namespace warpsan
