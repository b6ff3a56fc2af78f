// Appends records to the ring from inside a patch. Only the lanes that run the patched instruction
// are here, and they leave together.
//
// No fence orders a record's parts. The analysis runs in another context, and the GPU completes a
// context's writes before it switches away; the collector refuses GPUs that run contexts at once.
// A switch may come between any two instructions, so the one that commits a record must be the
// last.

#ifndef WARPSAN_DEVICE_RECORD_WRITER_CUH_
#define WARPSAN_DEVICE_RECORD_WRITER_CUH_

#include <cstdint>
#include <cstring>

#include "device/image_table.h"
#include "device/own_place.cuh"
#include "device/poll_table.h"
#include "device/steering/steerer.cuh"
#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"

namespace warpsan {

class RecordWriter {
 public:
  // `callback_data` is not null. `lanes` all call this, and each method, together.
  __device__ __forceinline__ RecordWriter(const void* callback_data, LaneMask lanes)
      : data_(reinterpret_cast<uint64_t>(callback_data)), lanes_(lanes) {}

  // For those of the lanes that are `chosen`. The others may not use it.
  __device__ __forceinline__ RecordWriter Among(bool chosen) const {
    RecordWriter writer = *this;
    writer.lanes_ = __ballot_sync(lanes_, chosen);
    return writer;
  }

  __device__ __forceinline__ ImageTable* images() const {
    return ImageTable::Of(header(), header()->capacity);
  }

  __device__ __forceinline__ void WriteEvent(Operation operation, uint64_t pc,
                                             uint64_t argument) const {
    steerer().BeforeRecord(operation, pc);
    CountTurn(operation, pc, 0);
    Record record = Start(operation, pc);
    record.address = argument;
    RingPosition position;
    if (Claim(0, position)) Commit(record, position);
  }

  // `data` is each lane's value hash if the operation has values, and otherwise the same for all.
  __device__ __forceinline__ void WriteAccess(Operation operation, bool shared, uint64_t pc,
                                              uint64_t address, uint32_t size,
                                              uint32_t data) const {
    steerer().BeforeRecord(operation, pc);
    const bool is_left_out = CountTurn(operation, pc, address);
    Record record = Start(operation, pc);
    record.shared = shared;
    record.size_log = __ffs(static_cast<int>(size)) - 1;
    record.data = data;
    if (HasValues(operation)) {
      record.listed_values = __any_sync(lanes_, data != __shfl_sync(lanes_, data, leader()));
    }
    record.form = static_cast<uint32_t>(Compress(address, record));

    RingPosition position;
    if (!Claim(record.payload_units(), position, is_left_out)) return;
    const RingView ring = view();
    ring.ListAddress(record, position.payload, ThisLane(), address);
    if (record.listed_values != 0) {
      *ring.Payload<ValueHash>(position.payload + record.address_units(), ThisLane()) = data;
    }
    CommitAfterPayload(record, position);
    steerer().BeforeAccess(pc, shared, address, size);
  }

  // One lane calls fill(ring, unit), to write the operation's payload there.
  template <typename Fill>
  __device__ __forceinline__ void WriteOperands(Operation operation, uint64_t pc, Fill fill) const {
    steerer().BeforeRecord(operation, pc);
    CountTurn(operation, pc, 0);
    Record record = Start(operation, pc);
    record.MakeRoomForOperands();
    RingPosition position;
    if (!Claim(record.payload_units(), position)) return;
    if (ThisLane() == leader()) fill(view(), position.payload);
    CommitAfterPayload(record, position);
    steerer().BeforeAccess(pc, false, 0, 0);
  }

  __device__ __forceinline__ void WriteTransfer(Operation operation, uint64_t pc,
                                                const Transfer& transfer) const {
    WriteOperands(operation, pc,
                  [&](RingView ring, uint32_t unit) { ring.TransferAt(unit) = transfer; });
  }

  // `use` is each lane's packed MbarrierUse.
  __device__ __forceinline__ void WriteMbarrier(Operation operation, uint64_t pc,
                                                uint64_t use) const {
    // The whole warp may execute one thread's init.
    const bool is_due = operation != Operation::kMbarrierSet ||
                        FirstLane(__match_any_sync(lanes_, use)) == ThisLane();
    const RecordWriter writer = Among(is_due);
    if (is_due) writer.WriteAccess(operation, true, pc, use, kMbarrierBytes, 0);
    __syncwarp(lanes_);
  }

 private:
  __device__ __forceinline__ RingHeader* header() const {
    RingHeader* ring = RingOfCallbackData(data_);
    __builtin_assume(__isGlobal(ring));
    return ring;
  }
  __device__ __forceinline__ RingView view() const { return {header(), header()->capacity}; }
  __device__ __forceinline__ PatchSteerer steerer() const { return {data_, lanes_}; }
  __device__ __forceinline__ int leader() const { return FirstLane(lanes_); }

  // Whether the record is a turn of a poll that can be left out.
  __device__ __forceinline__ bool CountTurn(Operation operation, uint64_t pc,
                                            uint64_t address) const {
    constexpr uint32_t kBetweenLaunches = 0x9E3779B1;
    if ((data_ & kMayPoll) == 0) return false;
    const uint32_t warp = static_cast<uint32_t>(GridId()) * kBetweenLaunches +
                          LinearBlock() * WarpsOfBlock() + LinearThread() / kLanes;
    const bool reads = operation == Operation::kLoad || operation == Operation::kAtomic;
    const bool repeats = PollTable::Of(header(), header()->capacity)
                             ->CountTurn(warp, ThisLane(), CompactPc(pc), reads, address);
    return reads && __all_sync(lanes_, repeats);
  }

  __device__ __forceinline__ Record Start(Operation operation, uint64_t pc) const {
    Record record{};
    record.pc = CompactPc(pc);
    record.lanes = lanes_;
    record.block = LinearBlock();
    record.launch = TagOfCallbackData(data_, GridId());
    record.warp = LinearThread() / kLanes;
    record.operation = static_cast<uint32_t>(operation);
    return record;
  }

  // Sets the record's address and stride.
  __device__ __forceinline__ AddressForm Compress(uint64_t address, Record& record) const {
    record.address = __shfl_sync(lanes_, address, leader());
    const auto offset = static_cast<int32_t>(address - record.address);
    if (__any_sync(lanes_, record.address + offset != address)) return AddressForm::kAbsolute;

    // Only the leader's next lane is tried for the stride, which spares a division.
    const int next = HasLane(lanes_ >> 1, leader()) ? leader() + 1 : leader();
    record.stride = static_cast<int16_t>(__shfl_sync(lanes_, offset, next) >> record.size_log);
    const int step = record.stride * static_cast<int>(record.size());
    if (__any_sync(lanes_, offset != (ThisLane() - leader()) * step)) {
      return __any_sync(lanes_, offset != static_cast<int16_t>(offset))
                 ? AddressForm::kOffsets
                 : AddressForm::kShortOffsets;
    }
    record.address -= leader() * step;
    return AddressForm::kAffine;
  }

  // Takes the next place in the ring and waits until it is free. False if recording has stopped, or
  // if it `only_waits`: a poll that ran on while the others wait could use up the turns that the
  // program allows it.
  __device__ __forceinline__ bool Claim(uint32_t payload_units, RingPosition& position,
                                        bool only_waits = false) const {
    AtomicWord ticket = 0;
    bool has_room = true;
    if (ThisLane() == leader()) {
      ticket = atomicAdd(&header()->cursor, only_waits ? 0 : AtomicWord{payload_units} << 32 | 1);
      // The cached tail may be old, which only errs toward waiting.
      has_room = view().HasRoom(Split(ticket), header()->tail) || WaitForRoom(Split(ticket));
    }
    position = Split(__shfl_sync(lanes_, ticket, leader()));
    return __all_sync(lanes_, has_room && !only_waits);
  }

  __device__ __forceinline__ static RingPosition Split(AtomicWord word) {
    return {static_cast<uint32_t>(word), static_cast<uint32_t>(word >> 32)};
  }

  __device__ __forceinline__ bool WaitForRoom(RingPosition position) const {
    constexpr uint32_t kNapNanoseconds = 20'000;
    constexpr uint32_t kNapsBetweenSignals = 64;
    volatile RingHeader* ring = header();
    auto* known = reinterpret_cast<volatile AtomicWord*>(&header()->tail);
    for (uint32_t naps = 0; ring->stopped == 0; ++naps) {
      const RingPosition tail = Split(*known);
      if (view().HasRoom(position, tail)) return true;
      // Host memory is slow to reach, so thousands of waiting warps take turns.
      if ((naps + position.record - tail.record) % kNapsBetweenSignals == 0) {
        volatile RingSignals* signals = ring->signals;
        const AtomicWord latest = signals->tail;
        if (Split(latest).record != tail.record) {
          // This may undo a later one, which only errs toward waiting until the next turn.
          *known = latest;
          continue;
        }
        signals->full = 1;
        if (signals->stop != 0) ring->stopped = 1;
      }
      __nanosleep(kNapNanoseconds);
    }
    return false;
  }

  // The compiler may swap any other two stores.
  __device__ __forceinline__ static void StoreInOrder(uint4* target, uint4 words) {
    asm volatile("st.volatile.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(target), "r"(words.x),
                 "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
  }

  __device__ __forceinline__ void CommitAfterPayload(const Record& record,
                                                     RingPosition position) const {
    __syncwarp(lanes_);
    Commit(record, position);
  }

  __device__ __forceinline__ void Commit(Record record, RingPosition position) const {
    if (ThisLane() == leader()) {
      const RingView ring = view();
      record.payload = position.payload;
      record.lap = ring.LapOf(position.record);
      uint4 halves[2];
      memcpy(halves, &record, sizeof(record));
      auto* slot = reinterpret_cast<uint4*>(ring.RecordAt(position.record));
      StoreInOrder(slot, halves[0]);
      StoreInOrder(slot + 1, halves[1]);
    }
    __syncwarp(lanes_);
  }

  uint64_t data_;
  LaneMask lanes_;
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_RECORD_WRITER_CUH_
