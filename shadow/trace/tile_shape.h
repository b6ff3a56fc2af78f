// The shared memory that one asynchronous operation touches, in granules of one block.

#ifndef WARPSAN_SHADOW_TRACE_TILE_SHAPE_H_
#define WARPSAN_SHADOW_TRACE_TILE_SHAPE_H_

#include <cstdint>

#include "shadow/simt/portable.h"
#include "shadow/trace/record.h"

namespace warpsan {

// A row of consecutive granules, repeated at up to four strides, and then swizzled.
//
// A swizzle of n bits flips the n low bits of a granule's number by those of its line's number.
class alignas(8) TileShape {
 public:
  static constexpr uint32_t kLevels = 4;

  // Empty.
  TileShape() = default;

  // `phase` is the line at which the swizzle's pattern starts. A shape that cannot fit in shared
  // memory is empty, as its operation faults.
  WARPSAN_HD TileShape(uint32_t start, uint32_t row, uint32_t swizzle = 0, uint32_t phase = 0)
      : start_(static_cast<uint16_t>(start)),
        row_(static_cast<uint16_t>(Fits(uint64_t{start} + row) ? row : 0)),
        reach_(row_),
        swizzle_(static_cast<uint8_t>(swizzle << 3 | (phase & 7))) {}

  // Makes it `count` copies of itself, `stride` granules apart.
  WARPSAN_HD TileShape& Repeat(uint32_t count, uint64_t stride) {
    if (count == 1 || row_ == 0) return *this;
    const uint64_t reach = reach_ + (count - uint64_t{1}) * stride;
    if (count == 0 || !Fits(start_ + reach)) return *this = {};
    reach_ = static_cast<uint16_t>(reach);
    if (levels_ == 0 && stride == row_) {
      row_ = reach_;
    } else if (stride != 0) {
      WARPSAN_ASSERT(levels_ < kLevels);
      // An array that no variable indexes stays in registers.
      for (uint32_t i = 0; i < kLevels; ++i) {
        if (i == levels_)
          repeats_[i] = {static_cast<uint16_t>(count), static_cast<uint16_t>(stride)};
      }
      ++levels_;
    }
    return *this;
  }

  WARPSAN_HD bool empty() const { return row_ == 0; }

  // All its granules lie from first() up to end().
  WARPSAN_HD uint32_t first() const { return start_ & ~mask(); }
  WARPSAN_HD uint32_t end() const { return (start_ + reach_ + mask()) & ~mask(); }

  // Counts a granule twice where its rows overlap.
  WARPSAN_HD uint32_t size() const { return row_ * CopiesFrom(0); }

  // `index` is below size().
  WARPSAN_HD uint32_t At(uint32_t index) const {
    return Swizzled(start_ + index % row_ + OffsetOf(index / row_, 0));
  }

  WARPSAN_HD bool Has(uint32_t granule) const {
    if (granule < first() || granule >= end()) return false;
    const uint32_t place = Swizzled(granule) - start_;
    for (uint32_t copy = 0; copy < CopiesFrom(1); ++copy) {
      uint32_t rest = place - OffsetOf(copy, 1);
      if (levels_ != 0) {
        const uint32_t row = rest / repeats_[0].stride;
        rest -= (row < repeats_[0].count ? row : repeats_[0].count - 1) * repeats_[0].stride;
      }
      if (rest < row_) return true;
    }
    return false;
  }

  WARPSAN_HD bool operator==(const TileShape& other) const {
    const auto own = BitCast<Words>(*this);
    const auto others = BitCast<Words>(other);
    return own.head == others.head && own.inner == others.inner && own.outer == others.outer;
  }

  // Equal for equal shapes.
  WARPSAN_HD uint64_t digest() const {
    const auto words = BitCast<Words>(*this);
    return words.head + 3 * words.inner + 5 * words.outer;
  }

 private:
  struct Level {
    uint16_t count;
    uint16_t stride;
  };
  struct Words {
    uint64_t head, inner, outer;
  };

  WARPSAN_HD static bool Fits(uint64_t end) { return end <= kMaxSharedBytes / kGranuleBytes; }

  WARPSAN_HD uint32_t mask() const { return (1U << (swizzle_ >> 3)) - 1; }

  // It is its own inverse.
  WARPSAN_HD uint32_t Swizzled(uint32_t granule) const {
    return granule ^ ((granule / kGranulesPerLine - swizzle_) & mask());
  }

  // How many copies the levels from that one on make, and where one of those starts.
  WARPSAN_HD uint32_t CopiesFrom(uint32_t level) const {
    uint32_t copies = 1;
    for (uint32_t i = level; i < kLevels; ++i) copies *= i < levels_ ? repeats_[i].count : 1;
    return copies;
  }
  WARPSAN_HD uint32_t OffsetOf(uint32_t copy, uint32_t level) const {
    uint32_t offset = 0;
    for (uint32_t i = level; i < kLevels; ++i) {
      if (i >= levels_) break;
      offset += copy % repeats_[i].count * repeats_[i].stride;
      copy /= repeats_[i].count;
    }
    return offset;
  }

  uint16_t start_ = 0;
  uint16_t row_ = 0;
  uint16_t reach_ = 0;   // From the start to the end of the last row.
  uint8_t swizzle_ = 0;  // Its bits, above three for its phase.
  uint8_t levels_ = 0;
  Level repeats_[kLevels] = {};
};
static_assert(sizeof(TileShape) == 24);

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_TILE_SHAPE_H_
