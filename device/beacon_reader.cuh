// Turns a beacon's frame into the record of the instruction that it stands for.

#ifndef WARPSAN_DEVICE_BEACON_READER_CUH_
#define WARPSAN_DEVICE_BEACON_READER_CUH_

#include <cstddef>
#include <cstdint>

#include "device/beacon_accesses.cuh"
#include "device/beacon_frame.h"
#include "device/beacon_operands.cuh"
#include "device/record_writer.cuh"
#include "shadow/trace/async_operands.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"

namespace warpsan {

class BeaconReader {
 public:
  // `address` is that of any prefetch.
  __device__ __forceinline__ explicit BeaconReader(uint64_t address)
      : frame_(static_cast<uint32_t>(address)),
        subject_(BitCast<BeaconSubject>(
            address >> 32 == kBeaconMark ? frame_.WordAt(offsetof(BeaconFrame, subject)) : 0)) {}

  __device__ __forceinline__ bool has_subject() const {
    return subject_.operation != Operation::kLoad;
  }

  __device__ __forceinline__ void Record(const RecordWriter& writer, uint64_t beacon_pc) const {
    const Operation operation = subject_.operation;
    const uint64_t pc =
        beacon_pc - uint64_t{frame_.WordAt(offsetof(BeaconFrame, distance))} * kInstructionBytes;
    if (operation == Operation::kNote) return BeaconAccesses(frame_, writer).Record(subject_, pc);
    if (HasAddresses(operation)) return writer.WriteMbarrier(operation, pc, ReadUse().Pack());
    if (!TouchesMemory(operation)) return writer.WriteEvent(operation, pc, 0);
    writer.WriteOperands(operation, pc, [&](RingView ring, uint32_t unit) {
      if (operation == Operation::kMma) {
        ring.TransferAt(unit) = ReadMma();
      } else {
        ring.TensorOperandsAt(unit) = ReadTensorOperands();
        CopyMap(ring.TensorMapAt(unit));
      }
    });
  }

 private:
  __device__ __forceinline__ bool Has(uint8_t detail) const {
    return (subject_.details & detail) != 0;
  }

  __device__ __forceinline__ MbarrierUse ReadUse() const {
    // An init writes the barrier's whole state: the negative of the count from bit 1, and the
    // parity in bit 63.
    constexpr uint32_t kCountMask = (1U << 20) - 1;
    const auto action = static_cast<MbarrierAction>(subject_.number);
    const uint32_t address = frame_.ShortAddress();
    const uint32_t value = frame_.At(kValue);
    return {.address = Has(BeaconSubject::kMayBeRemote)
                           ? static_cast<uint32_t>(RecordedRemoteAddress(address))
                           : OffsetOfAddress(address),
            .amount = action == MbarrierAction::kInit   ? (0 - (value >> 1)) & kCountMask
                      : action == MbarrierAction::kWait ? value >> 31
                                                        : value,
            .action = action == MbarrierAction::kInit && frame_.At(kUpperValue) >> 31 != 0
                          ? MbarrierAction::kInitOdd
                          : action,
            .drops = Has(BeaconSubject::kDrops)};
  }

  // Each row of an operand has 32 bytes, but twice as many in a sparse product's B.
  __device__ __forceinline__ Transfer ReadMma() const {
    constexpr uint32_t kRowsOfA = 64;
    constexpr uint32_t kRowBytes = 32;
    const uint32_t rows = subject_.number;
    const uint32_t of_a = rows != 0 && !Has(kMmaAInRegisters) ? kRowsOfA * kRowBytes : 0;
    return {.ends = {{of_a != 0 ? frame_.Wide(kDescriptorOfA) : 0, of_a, true},
                     {frame_.Wide(kDescriptorOfB), rows * kRowBytes << Has(kMmaSparse), true}},
            .form = subject_.details};
  }

  __device__ __forceinline__ TensorOperands ReadTensorOperands() const {
    const bool loads = subject_.operation == Operation::kTensorLoad;
    const uint32_t address = frame_.At(kSharedAddress);
    const uint32_t rest = frame_.At(kOffsetsAndRanks);
    TensorOperands operands = {
        .map_address = frame_.Wide(kMapAddress),
        .shared_address = loads ? static_cast<uint32_t>(RecordedRemoteAddress(address))
                                : OffsetOfAddress(address),
        .mbarrier = OffsetOfAddress(frame_.At(kMbarrierAddress)),
        .offsets = static_cast<uint16_t>(Has(BeaconSubject::kIm2col) ? rest : 0),
        .multicast = static_cast<uint16_t>(Has(BeaconSubject::kMulticast) ? rest >> 16 : 0),
        .rank = static_cast<uint8_t>(subject_.number),
        .im2col = Has(BeaconSubject::kIm2col)};
    // cuDNN gives a block with no share of a tile a multicast to nobody.
    if (Has(BeaconSubject::kMulticast) && operands.multicast == 0) operands.rank = 0;
#pragma unroll
    for (int i = 0; i < kMaxTensorRank; ++i) {
      if (i < operands.rank)
        operands.coordinates[i] = static_cast<int32_t>(frame_.At(kFirstCoordinate + i));
    }
    return operands;
  }

  // The map may have been changed on the device, so this passes the cache.
  __device__ __forceinline__ void CopyMap(TensorMapWords& copy) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* map = reinterpret_cast<const uint4*>(frame_.Wide(kMapAddress));
#pragma unroll
    for (size_t i = 0; i < sizeof(copy) / sizeof(uint4); ++i)
      reinterpret_cast<uint4*>(&copy)[i] = __ldcg(map + i);
  }

  BeaconOperands frame_;
  BeaconSubject subject_;
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_BEACON_READER_CUH_
