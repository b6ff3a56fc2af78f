#include "host/recording/record_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "shadow/trace/record.h"

namespace warpsan {
namespace {

// An operation's code in the file is its place here. Only append.
constexpr std::array kOperations = {
    Operation::kLoad,         Operation::kStore,           Operation::kAtomic,
    Operation::kBarrier,      Operation::kWarpSync,        Operation::kExit,
    Operation::kCall,         Operation::kReturn,          Operation::kCopyLoad,
    Operation::kCopyStore,    Operation::kAsyncStore,      Operation::kAsyncReduce,
    Operation::kMbarrierSet,  Operation::kMbarrierArrive,  Operation::kMbarrierArriveOnCopies,
    Operation::kMbarrierWait, Operation::kBulkCopy,        Operation::kBulkReduce,
    Operation::kMma,          Operation::kCommit,          Operation::kWait,
    Operation::kMmaWait,      Operation::kClusterArrive,   Operation::kClusterWait,
    Operation::kUnknown,      Operation::kTensorLoad,      Operation::kTensorStore,
    Operation::kTensorReduce, Operation::kWarpgroupArrive, Operation::kWarpgroupWait,
    Operation::kNote,         Operation::kAllocate};

constexpr uint64_t kMax16 = 0xFFFF;
constexpr uint64_t kMax32 = 0xFFFF'FFFF;

}  // namespace

void RecordEncoder::Put(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
}

void RecordEncoder::PutChange(uint64_t& previous, uint64_t value) {
  const uint64_t change = value - std::exchange(previous, value);
  Put(change << 1 ^ (0 - (change >> 63)));
}

void RecordEncoder::Add(const WarpEvent& event) {
  Put(std::ranges::find(kOperations, event.operation) - kOperations.begin());
  PutChange(baseline_.launch, event.launch);
  PutChange(baseline_.block, event.block);
  Put(event.warp);
  Put(~event.lanes);
  PutChange(baseline_.pc, event.pc);
  if (HasAddresses(event.operation)) {
    PutAccess(event);
  } else if (HasTransfer(event.operation)) {
    PutTransfer(event.transfer);
  } else if (HasTensorMap(event.operation)) {
    PutTensorCopy(event);
  } else {
    Put(event.argument);
  }
}

void RecordEncoder::PutAccess(const WarpEvent& event) {
  Put(event.shared ? 1 : 0);
  Put(event.size);
  uint64_t& first = baseline_.addresses[event.shared ? 1 : 0];
  PutChange(first, event.addresses[FirstLane(event.lanes)]);
  uint64_t address = first;
  ForLanes(WithoutFirstLane(event.lanes),
           [&](int lane) { PutChange(address, event.addresses[lane]); });
  if (HasValues(event.operation)) {
    uint64_t value = 0;
    ForLanes(event.lanes, [&](int lane) { PutChange(value, event.values[lane]); });
  }
  if (HasMbarrier(event.operation)) Put(event.argument);
}

void RecordEncoder::PutTransfer(const Transfer& transfer) {
  for (const Transfer::End& end : transfer.ends) {
    Put(end.shared ? 1 : 0);
    PutChange(baseline_.addresses[end.shared ? 1 : 0], end.address);
    Put(end.bytes);
  }
  Put(transfer.mbarrier);
  Put(transfer.multicast);
  Put(transfer.form);
}

void RecordEncoder::PutTensorCopy(const WarpEvent& event) {
  for (const uint32_t word : event.map.words) Put(word);
  const TensorOperands& tensor = event.tensor;
  Put(tensor.map_address);
  Put(tensor.shared_address);
  Put(tensor.mbarrier);
  Put(tensor.offsets);
  Put(tensor.multicast);
  Put(tensor.im2col ? 1 : 0);
  Put(tensor.rank);
  for (int i = 0; i < tensor.rank; ++i) Put(static_cast<uint32_t>(tensor.coordinates[i]));
}

std::string RecordEncoder::Take() {
  baseline_ = {};
  return std::exchange(bytes_, {});
}

uint64_t RecordDecoder::Get(uint64_t max) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes_.front());
    bytes_.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte >= 0x80) continue;
    if (value <= max) return value;
    break;
  }
  valid_ = false;
  return 0;
}

uint64_t RecordDecoder::GetChange(uint64_t& previous, uint64_t max) {
  const uint64_t folded = Get();
  previous += folded >> 1 ^ (0 - (folded & 1));
  valid_ &= previous <= max;
  return previous;
}

absl::StatusOr<WarpEvent> RecordDecoder::Next() {
  WarpEvent event;
  event.operation = kOperations.at(Get(kOperations.size() - 1));
  event.launch = GetChange(baseline_.launch, LaunchTag(kMax32));
  event.block = GetChange(baseline_.block, kMax32);
  event.warp = Get(kMaxWarps - 1);
  event.lanes = ~static_cast<LaneMask>(Get(kMax32 - 1));
  event.pc = GetChange(baseline_.pc, kMax32);
  if (HasAddresses(event.operation)) {
    GetAccess(event);
  } else if (HasTransfer(event.operation)) {
    GetTransfer(event.transfer);
  } else if (HasTensorMap(event.operation)) {
    GetTensorCopy(event);
  } else {
    event.argument = event.operation == Operation::kAllocate ? Get() : Get(kMax32);
  }
  if (!valid_) return absl::DataLossError("it holds a record that no GPU could have made");
  return event;
}

void RecordDecoder::GetAccess(WarpEvent& event) {
  event.shared = Get(1) != 0;
  event.size = Get(kMaxAccessBytes);
  valid_ &= std::has_single_bit(event.size);
  uint64_t address = GetChange(baseline_.addresses[event.shared ? 1 : 0]);
  event.addresses[FirstLane(event.lanes)] = address;
  ForLanes(WithoutFirstLane(event.lanes),
           [&](int lane) { event.addresses[lane] = GetChange(address); });
  if (HasValues(event.operation)) {
    uint64_t value = 0;
    ForLanes(event.lanes, [&](int lane) { event.values[lane] = GetChange(value, kMax16); });
  }
  if (HasMbarrier(event.operation)) event.argument = Get(kMax16);
}

void RecordDecoder::GetTransfer(Transfer& transfer) {
  for (Transfer::End& end : transfer.ends) {
    end.shared = Get(1) != 0;
    end.address = GetChange(baseline_.addresses[end.shared ? 1 : 0]);
    end.bytes = Get(kMax32);
  }
  transfer.mbarrier = Get(kMax32);
  transfer.multicast = Get(kMax16);
  transfer.form = Get(kAllMmaForms);
}

void RecordDecoder::GetTensorCopy(WarpEvent& event) {
  for (uint32_t& word : event.map.words) word = Get(kMax32);
  TensorOperands& tensor = event.tensor;
  tensor.map_address = Get();
  tensor.shared_address = Get(kMax32);
  tensor.mbarrier = Get(kMax32);
  tensor.offsets = Get(kMax16);
  tensor.multicast = Get(kMax16);
  tensor.im2col = Get(1) != 0;
  tensor.rank = Get(kMaxTensorRank);
  for (int i = 0; i < tensor.rank; ++i) tensor.coordinates[i] = static_cast<int32_t>(Get(kMax32));
}

}  // namespace warpsan
