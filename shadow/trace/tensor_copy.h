// The bytes that a tensor-map copy of sm_90 touches at its two ends.
//
// The copy moves *rows*: runs of bytes that are contiguous at both ends. In shared memory they
// follow one another. In global memory they fill a box of the tensor, or for im2col follow its
// pixels. NVIDIA does not document the map, so a GPU test compares all this with what the GPU does.
//
//   word 0..1  address
//        2     0 im2col   4..6 rank - 1   7..10 type   11..12 interleave   13..14 swizzle
//        3..6  the strides of dimensions 1 to 4, in granules; word 7 has four more bits of each
//        8..12 the sizes - 1
//        13    three bits for each dimension's step - 1; from bit 24, the box's first size - 1
//        14    the box's other sizes - 1, a byte each; for im2col, the lower and the upper corner
//        15    for im2col, the pixels - 1

#ifndef WARPSAN_SHADOW_TRACE_TENSOR_COPY_H_
#define WARPSAN_SHADOW_TRACE_TENSOR_COPY_H_

#include <cstdint>

#include "shadow/trace/async_operands.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"
#include "shadow/trace/tile_shape.h"

namespace warpsan {

// Bytes of global memory. They start at a granule.
struct Span {
  uint64_t address = 0;
  uint32_t bytes = 0;
};

class TensorCopy {
 public:
  // Both outlive this.
  WARPSAN_HD TensorCopy(const TensorMapWords& map, const TensorOperands& operands, bool loads)
      : words_(map.words), operands_(operands), loads_(loads) {
    uint64_t rows = operands.im2col ? words_[15] % kMaxPixels + 1 : 1;
    for (int i = first_outer(); i < rank() && !operands.im2col; ++i) rows *= CountOf(i);
    const bool is_valid = rank() != 0 && row_bytes() % kGranuleBytes == 0 &&
                          (rank() >= 3 || (!operands.im2col && !is_interleaved())) &&
                          rows * row_bytes() <= kMaxSharedBytes;
    rows_ = is_valid ? static_cast<uint32_t>(rows) : 0;
  }

  // 0 if the copy faults for sure.
  WARPSAN_HD uint32_t rows() const { return rows_; }

  // What a load completes on its mbarrier, whether or not they lie in the tensor.
  WARPSAN_HD uint32_t bytes() const { return rows_ * row_bytes(); }

  // The part of a row that lies in the tensor. A store writes all of the granule at its edge.
  WARPSAN_HD Span GlobalRow(uint32_t row) const {
    Span span = ClipRow();
    for (int i = first_outer(); i < rank(); ++i) {
      const int64_t coordinate = operands_.im2col ? NextOfPixel(i, row) : NextOfBox(i, row);
      if (coordinate < 0 || coordinate >= SizeOf(i)) return {};
      span.address += coordinate * StrideOf(i);
    }
    return span;
  }

  // A load fills what lies outside the tensor. A store leaves that unread, and may not start there.
  WARPSAN_HD TileShape SharedShape() const {
    const uint32_t swizzle = words_[2] >> 13 & 3;
    const uint32_t granules = row_bytes() / kGranuleBytes;
    const bool is_padded = !is_interleaved() && granules < 1U << swizzle;
    uint64_t stride = is_padded ? 1U << swizzle : granules;
    TileShape shape(OffsetOfAddress(operands_.shared_address) / kGranuleBytes,
                    loads_ ? granules : ClipRow().bytes / kGranuleBytes, swizzle);
    if (loads_ || rows_ == 0) return shape.Repeat(rows_, stride);
    if (operands_.im2col) return shape.Repeat(PixelsInTensor(), stride);
    for (int i = first_outer(); i < rank(); ++i) {
      const int64_t inside = (SizeOf(i) - operands_.coordinates[i] + StepOf(i) - 1) / StepOf(i);
      shape.Repeat(inside <= 0 ? 0 : inside < CountOf(i) ? inside : CountOf(i), stride);
      stride *= CountOf(i);
    }
    return shape;
  }

 private:
  static constexpr uint32_t kMaxPixels = 1024;

  WARPSAN_HD int rank() const { return operands_.rank; }

  // An interleaved tensor keeps 16 or 32 bytes of channels together. That is a row, and its last
  // dimension but one picks which. Otherwise a row runs along dimension 0.
  WARPSAN_HD uint32_t interleave() const { return words_[2] >> 11 & 3; }
  WARPSAN_HD bool is_interleaved() const { return interleave() != 0; }
  WARPSAN_HD int first_outer() const { return is_interleaved() ? 0 : 1; }
  WARPSAN_HD bool PicksChannels(int i) const { return is_interleaved() && i == rank() - 2; }

  WARPSAN_HD uint32_t element_bytes() const {
    // A digit for each type, from the right: u8, u16, u32, s32, u64, s64, f16, f32, f32 without
    // denormals, f64, bf16, and then those of tf32.
    constexpr uint64_t kSizes = 0x4444'4284'4288'4421;
    return is_interleaved() ? interleave() * kGranuleBytes
                            : kSizes >> 4 * (words_[2] >> 7 & 15) & 15;
  }
  WARPSAN_HD uint32_t row_bytes() const {
    return element_bytes() * (is_interleaved() ? 1 : BoxOf(0));
  }

  WARPSAN_HD int64_t SizeOf(int i) const { return int64_t{words_[8 + i]} + 1; }
  WARPSAN_HD uint32_t StepOf(int i) const { return (words_[13] >> 3 * i & 7) + 1; }
  WARPSAN_HD uint32_t BoxOf(int i) const {
    return (i == 0 ? words_[13] >> 24 : words_[14] >> 8 * (i - 1) & 255) + 1;
  }
  WARPSAN_HD uint32_t CountOf(int i) const {
    return PicksChannels(i) ? 1 : (BoxOf(i) + StepOf(i) - 1) / StepOf(i);
  }
  WARPSAN_HD uint64_t StrideOf(int i) const {
    if (i == 0) return element_bytes();
    return (uint64_t{words_[7] >> 4 * (i - 1) & 15} << 32 | words_[2 + i]) * kGranuleBytes;
  }

  // The row whose outer coordinates are all 0.
  WARPSAN_HD Span ClipRow() const {
    const uint64_t base = uint64_t{words_[1]} << 32 | words_[0];
    if (is_interleaved()) return {base, row_bytes()};
    int64_t edge = SizeOf(0) * element_bytes();
    if (!loads_) edge += -edge & (kGranuleBytes - 1);
    const int64_t start = int64_t{operands_.coordinates[0]} * element_bytes();
    const int64_t first = start < 0 ? 0 : start;
    const int64_t end = start + row_bytes() < edge ? start + row_bytes() : edge;
    return {base + first, end > first ? static_cast<uint32_t>(end - first) : 0};
  }

  // These two give a row's coordinate in one dimension, and leave in `row` what the next ones need.
  WARPSAN_HD int64_t NextOfBox(int i, uint32_t& row) const {
    const uint32_t index = row % CountOf(i);
    row /= CountOf(i);
    return operands_.coordinates[i] + int64_t{index * StepOf(i)};
  }

  // Pixels count on from the coordinates, as on an odometer whose wheels run between the corners.
  WARPSAN_HD int64_t NextOfPixel(int i, uint32_t& row) const {
    const int64_t start = operands_.coordinates[i];
    const uint32_t step = StepOf(i);
    if (PicksChannels(i)) return start;
    if (i == rank() - 1) return start + int64_t{row * step};
    const int bits = rank() == 3 ? 16 : rank() == 4 ? 8 : 5;
    const int place = (i - first_outer()) * bits;
    const auto corner = [&](int first) {
      return static_cast<int32_t>(words_[14] << (32 - bits - first - place)) >> (32 - bits);
    };
    const auto stops_from = [&](int64_t first) {
      const int64_t room = SizeOf(i) + corner(16) - first;
      return room <= 0                  ? 1
             : room > kMaxPixels * step ? kMaxPixels
                                        : (static_cast<uint32_t>(room) + step - 1) / step;
    };
    const int64_t offset = operands_.offsets >> place & ((1U << bits) - 1);
    const uint32_t pixel = row;
    if (pixel < stops_from(start)) {
      row = 0;
      return start + offset + int64_t{pixel * step};
    }
    const uint32_t later = pixel - stops_from(start);
    row = 1 + later / stops_from(corner(0));
    return corner(0) + offset + int64_t{later % stops_from(corner(0)) * step};
  }

  // The corners of a store lie in the tensor, so only its last pixels can be outside.
  WARPSAN_HD uint32_t PixelsInTensor() const {
    uint32_t inside = 0;
    for (uint32_t outside = rows_; inside < outside;) {
      const uint32_t middle = (inside + outside) / 2;
      if (GlobalRow(middle).bytes != 0) {
        inside = middle + 1;
      } else {
        outside = middle;
      }
    }
    return inside;
  }

  const uint32_t* words_;
  const TensorOperands& operands_;
  bool loads_;
  uint32_t rows_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_TENSOR_COPY_H_
