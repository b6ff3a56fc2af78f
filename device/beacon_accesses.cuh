// Records the accesses that only a beacon tells of: those of constant memory, textures and
// surfaces, and what stmatrix stores. It also tells whether a signal will change its word.

#ifndef WARPSAN_DEVICE_BEACON_ACCESSES_CUH_
#define WARPSAN_DEVICE_BEACON_ACCESSES_CUH_

#include <cstdint>

#include "device/beacon_frame.h"
#include "device/beacon_operands.cuh"
#include "device/image_table.h"
#include "device/record_writer.cuh"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"
#include "shadow/trace/value_hash.h"

namespace warpsan {

// All lanes of the writer call each method together.
class BeaconAccesses {
 public:
  __device__ __forceinline__ BeaconAccesses(const BeaconOperands& operands,
                                            const RecordWriter& writer)
      : operands_(operands), writer_(writer) {}

  __device__ __forceinline__ void Record(BeaconSubject subject, uint64_t pc) const {
    const auto topic = static_cast<Topic>(subject.details);
    Result result;
    if (topic == Topic::kSignal) {
      result = {.is_due = RepeatsValue(BitCast<SignalForm>(subject.number)),
                .note = Note::kRepeatsValue};
    } else if (topic == Topic::kConstant) {
      // A bank has 64 KiB, and an offset may be negative.
      const void* address = __cvta_constant_to_generic(operands_.ShortAddress() & 0xFFFF);
      result = {.operation = Operation::kLoad,
                .address = reinterpret_cast<uint64_t>(address),
                .bytes = subject.number};
    } else if (topic == Topic::kImage) {
      result = OfImage(BitCast<ImageForm>(subject.number));
    } else if (topic == Topic::kMatrixStore) {
      result = OfMatrixStore(BitCast<MatrixForm>(subject.number));
    } else if (topic == Topic::kUnknownImage) {
      result.note = Note::kUnknownImage;
    }
    const RecordWriter writer = writer_.Among(result.is_due);
    if (!result.is_due) return;
    if (result.operation == Operation::kNote)
      return writer.WriteEvent(Operation::kNote, pc, static_cast<uint64_t>(result.note));
    writer.WriteAccess(result.operation, topic == Topic::kMatrixStore, pc, result.address,
                       result.bytes, result.value);
  }

 private:
  // Lanes differ only in the first and the last two.
  struct Result {
    bool is_due = true;
    Operation operation = Operation::kNote;
    Note note = Note::kReached;
    uint64_t address = 0;
    uint32_t bytes = 0;
    ValueHash value = 0;
  };

  __device__ __forceinline__ bool RepeatsValue(SignalForm form) const {
    const uint64_t address = operands_.WideAddress();
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* place = reinterpret_cast<const void*>(address);
    if (__isGlobal(place) == 0 || (address & (form.bytes - 1)) != 0) return false;
    // Both go to the top of 64 bits, where a flip of the sign makes any two compare as unsigned.
    const uint64_t sign = uint64_t{form.is_signed} << 63;
    const uint32_t shift = 64 - 8 * form.bytes;
    const uint64_t old = LoadUncached(place, form.bytes) << shift ^ sign;
    const uint64_t given = operands_.Wide(kValue) << shift ^ sign;
    switch (form.update) {
      case SignalForm::kMin:
        return old <= given;
      case SignalForm::kMax:
        return old >= given;
      case SignalForm::kAnd:
        return ((old ^ sign) & ~(given ^ sign)) == 0;
      case SignalForm::kOr:
        return (~(old ^ sign) & (given ^ sign)) == 0;
      default:
        return old == given;
    }
  }

  __device__ __forceinline__ Result OfImage(ImageForm form) const {
    using enum Image::Edge;
    const uint32_t handle = operands_.At(kImageHandle);
    const Image& image = writer_.images()->SlotOf(form.is_surface != 0, handle);
    if (image.handle != handle || image.address == 0) return {.note = Note::kUnknownImage};
    int32_t indices[Image::kAxes];
#pragma unroll
    for (int axis = 0; axis < Image::kAxes; ++axis) {
      const uint32_t word = operands_.At(kImageX + axis);
      const auto number = static_cast<int32_t>(word);
      if (form.is_surface != 0) {
        // It counts bytes along its rows.
        indices[axis] =
            image.Inside(axis, axis == 0 ? number >> (__ffs(image.texel_bytes) - 1) : number,
                         form.clamps != 0 ? kClamp : kNothing);
      } else if (form.is_layered != 0 && axis == 2) {
        indices[axis] = image.Inside(axis, number & 0xFFFF, kClamp);
      } else {
        indices[axis] = form.has_integers != 0 ? image.Inside(axis, number, kNothing)
                                               : image.IndexOf(axis, __uint_as_float(word));
      }
    }
    const uint32_t bytes = form.is_surface != 0 ? form.bytes : image.texel_bytes;
    const uint32_t in_texel =
        form.is_surface != 0 ? operands_.At(kImageX) & (image.texel_bytes - 1) : 0;
    const uint32_t byte = (indices[0] * image.texel_bytes + in_texel) & ~(bytes - 1);
    const uint32_t words[] = {operands_.At(kValue), operands_.At(kValue + 1),
                              operands_.At(kValue + 2), operands_.At(kValue + 3)};
    return {.is_due = (indices[0] | indices[1] | indices[2]) >= 0,
            .operation = form.stores != 0 ? Operation::kStore : Operation::kLoad,
            .address = image.AddressOf(byte, indices[1], indices[2]),
            .bytes = bytes,
            .value = form.stores != 0 ? HashValue(words, bytes) : ValueHash{0}};
  }

  // Lane 8m + r names row r of matrix m. Lane 4r + i has word i of that row in its register m,
  // unless the matrix is transposed on its way.
  __device__ __forceinline__ Result OfMatrixStore(MatrixForm form) const {
    constexpr int kRows = 8;
    const int row = ThisLane() % kRows;
    uint32_t words[4] = {};
#pragma unroll 1
    for (int matrix = 0; matrix < form.matrices; ++matrix) {
      const uint32_t own = operands_.At(kValue + matrix);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int first = form.transposes != 0 ? 8 * i + row / 2 : 4 * row + i;
        uint32_t word = __shfl_sync(kAllLanes, own, first);
        if (form.transposes != 0)
          word = __byte_perm(word, __shfl_sync(kAllLanes, own, first + 4),
                             row % 2 != 0 ? 0x7632 : 0x5410);
        if (matrix == ThisLane() / kRows) words[i] = word;
      }
    }
    return {.is_due = ThisLane() < kRows * form.matrices,
            .operation = Operation::kStore,
            .address = OffsetOfAddress(operands_.ShortAddress()),
            .bytes = sizeof(words),
            .value = HashValue(words, sizeof(words))};
  }

  const BeaconOperands& operands_;
  const RecordWriter& writer_;
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_BEACON_ACCESSES_CUH_
