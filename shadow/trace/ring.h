// The buffer between the patches and the analysis: a ring of records and a ring of payload units,
// both claimed by one addition to one cursor. A record's place in the ring is its time stamp.

#ifndef WARPSAN_SHADOW_TRACE_RING_H_
#define WARPSAN_SHADOW_TRACE_RING_H_

#include <cstddef>
#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/trace/record.h"

namespace warpsan {

// Counts from the start of the run, modulo 2^32. As one 64-bit word, an overflow of `record`
// carries into `payload`, where it only skips a unit.
struct alignas(8) RingPosition {
  uint32_t record;
  uint32_t payload;
};

// A page of host memory that the GPU, the application and the collector all see.
struct RingSignals {
  // The RingPosition before which everything has been analysed. The collector could write to the
  // GPU only in a time slice of its own, and the warps would wait through one of theirs for that.
  AtomicWord tail;
  uint32_t full;  // Set by warps that wait for room, cleared by the collector.
  uint32_t stop;  // Tells them to give up and run on unrecorded.
};

// The first bytes of the buffer. The cursor is hot, so it has a cache line to itself.
struct alignas(128) RingHeader {
  AtomicWord cursor;               // The next free RingPosition.
  alignas(128) RingPosition tail;  // As a warp last saw it in the signals.
  uint32_t capacity;               // Of each ring; a power of two.
  uint32_t stopped;                // A warp has seen RingSignals::stop.
  RingSignals* signals;            // In the application's address space.
};

inline constexpr uint32_t kMaxRingCapacity = 1U << kPayloadPositionBits;
inline constexpr size_t kRingBytesPerRecord = sizeof(Record) + kPayloadUnitBytes;

// Addresses the two rings, which follow the header.
class RingView {
 public:
  RingView() = default;
  WARPSAN_HD RingView(RingHeader* header, uint32_t capacity)
      : records_(reinterpret_cast<Record*>(header + 1)), capacity_(capacity) {}

  WARPSAN_HD static constexpr size_t BufferBytes(uint32_t capacity) {
    return sizeof(RingHeader) + capacity * kRingBytesPerRecord;
  }

  WARPSAN_HD uint32_t capacity() const { return capacity_; }

  WARPSAN_HD Record* RecordAt(uint32_t ticket) const {
    return records_ + (ticket & (capacity_ - 1));
  }

  // The lap bit that commits `ticket`. It is 1 on the first lap, as the buffer starts zeroed.
  WARPSAN_HD uint32_t LapOf(uint32_t ticket) const { return (ticket & capacity_) == 0 ? 1 : 0; }
  WARPSAN_HD bool IsCommitted(uint32_t ticket) const {
    return RecordAt(ticket)->lap == LapOf(ticket);
  }

  // Element `lane` of the array of T that starts at payload unit `unit`.
  template <typename T>
  WARPSAN_HD T* Payload(uint32_t unit, int lane) const {
    const uint32_t offset = unit * kPayloadUnitBytes + lane * static_cast<uint32_t>(sizeof(T));
    return reinterpret_cast<T*>(reinterpret_cast<char*>(records_ + capacity_) +
                                (offset & (capacity_ * kPayloadUnitBytes - 1)));
  }

  // Whether any record fits at `position`.
  WARPSAN_HD bool HasRoom(RingPosition position, RingPosition tail) const {
    return position.record - tail.record < capacity_ &&
           position.payload - tail.payload <= capacity_ - kMaxPayloadUnits;
  }

  // The tail once `count` committed records have been taken from it.
  WARPSAN_HD RingPosition Advance(RingPosition tail, uint32_t count) const {
    if (count == 0) return tail;
    const Record& last = *RecordAt(tail.record + count - 1);
    const uint32_t before_last = (last.payload - tail.payload) & (capacity_ - 1);
    return {tail.record + count, tail.payload + before_last + last.payload_units()};
  }

  WARPSAN_HD uint64_t AddressOf(const Record& record, int lane) const {
    switch (static_cast<AddressForm>(record.form)) {
      case AddressForm::kAffine:
        return record.address + int64_t{record.stride * lane} * record.size();
      case AddressForm::kShortOffsets:
        return record.address + *Payload<int16_t>(record.payload, lane);
      case AddressForm::kOffsets:
        return record.address + *Payload<int32_t>(record.payload, lane);
      default:
        return *Payload<uint64_t>(record.payload, lane);
    }
  }

  // Puts the lane's address in the payload at `unit`, if the record's form lists it there.
  WARPSAN_HD void ListAddress(const Record& record, uint32_t unit, int lane,
                              uint64_t address) const {
    const auto form = static_cast<AddressForm>(record.form);
    if (form == AddressForm::kShortOffsets) {
      *Payload<int16_t>(unit, lane) = static_cast<int16_t>(address - record.address);
    } else if (form == AddressForm::kOffsets) {
      *Payload<int32_t>(unit, lane) = static_cast<int32_t>(address - record.address);
    } else if (form == AddressForm::kAbsolute) {
      *Payload<uint64_t>(unit, lane) = address;
    }
  }

  WARPSAN_HD ValueHash ValueHashAt(const Record& record, int lane) const {
    if (record.listed_values == 0) return record.data;
    return *Payload<ValueHash>(record.payload + record.address_units(), lane);
  }

  WARPSAN_HD ValueHashes ValueHashesOf(const Record& record) const {
    if (record.listed_values != 0) {
      return *Payload<ValueHashes>(record.payload + record.address_units(), 0);
    }
    ValueHashes values{};
    for (ValueHash& value : values.of_lane) value = record.data;
    return values;
  }

  // Starts the record's payload on its way to the cache.
  WARPSAN_HD void PrefetchPayload(const Record& record) const {
    for (uint32_t unit = 0; unit < record.payload_units(); ++unit) {
      Prefetch(Payload<char>(record.payload + unit, 0));
      Prefetch(Payload<char>(record.payload + unit, kPayloadUnitBytes / 2));
    }
  }

  WARPSAN_HD Transfer& TransferAt(uint32_t unit) const { return *Payload<Transfer>(unit, 0); }
  WARPSAN_HD TensorMapWords& TensorMapAt(uint32_t unit) const {
    return *Payload<TensorMapWords>(unit, 0);
  }
  WARPSAN_HD TensorOperands& TensorOperandsAt(uint32_t unit) const {
    return *Payload<TensorOperands>(unit + 1, 0);
  }

 private:
  Record* records_ = nullptr;
  uint32_t capacity_ = 0;
};

// A launch's callback data is a value, not a pointer, so a launch needs no copy to the device. It
// holds the address of the buffer, which is aligned to make room for the rest: how far the launch's
// tag lies from the driver's id of its grid. The nodes of a graph have to share one value.
inline constexpr uint64_t kRingAlignment = uint64_t{1} << 21;
// Set in that value if the kernel may poll. Only then do the patches keep the PollTable.
inline constexpr uint64_t kMayPoll = uint64_t{1} << 63;
// Set if a Schedule delays the launch. The three bits below it are then its stream's rank.
inline constexpr uint64_t kDelayed = uint64_t{1} << 62;
inline constexpr int kStreamRankShift = 59;

WARPSAN_HD constexpr uint32_t StreamRankOf(uint64_t data) { return data >> kStreamRankShift & 7; }

WARPSAN_HD constexpr uint64_t MakeCallbackData(uint64_t ring_address, uint32_t tag,
                                               uint64_t grid_id) {
  return (ring_address / kRingAlignment) << kLaunchTagBits | LaunchTag(tag - grid_id);
}

WARPSAN_HD constexpr uint32_t TagOfCallbackData(uint64_t data, uint64_t grid_id) {
  return LaunchTag(data + grid_id);
}

WARPSAN_HD RingHeader* RingOfCallbackData(uint64_t data) {
  const uint64_t without_flags = data & ((uint64_t{1} << kStreamRankShift) - 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<RingHeader*>((without_flags >> kLaunchTagBits) * kRingAlignment);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_RING_H_
