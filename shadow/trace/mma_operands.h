// The shared memory that one warp's record of a wgmma reads: its own rows of A, and all of B.
//
// An operand is made of *atoms* of eight lines. A line runs along K, or if the operand is
// transposed along M or N, and is as long as the swizzle is wide. The descriptor gives the rest, in
// granules:
//
//   0..13 start   16..29 leading offset   32..45 stride offset   49..51 the swizzle's phase
//   62..63 swizzle: none, or of 128, 64 or 32 bytes

#ifndef WARPSAN_SHADOW_TRACE_MMA_OPERANDS_H_
#define WARPSAN_SHADOW_TRACE_MMA_OPERANDS_H_

#include <cstdint>

#include "shadow/trace/async_operands.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"
#include "shadow/trace/tile_shape.h"

namespace warpsan {

// A; B; and the last atom of a transposed B, if it uses only a part of that.
inline constexpr uint32_t kMmaParts = 3;

// It is empty if there is no such part. Without descriptors only an operand's first granule is
// known.
WARPSAN_HD TileShape ShapeOfMma(const Transfer& mma, uint32_t warp, uint32_t part) {
  constexpr uint32_t kLines = 8;
  const bool is_a = part == 0;
  const uint64_t descriptor = is_a ? mma.ends[0].address : mma.ends[1].address;
  const uint32_t granules = (is_a ? mma.ends[0].bytes : mma.ends[1].bytes) / kGranuleBytes;
  const uint32_t quarter = is_a ? warp % kWarpsPerWarpgroup : 0;
  const bool is_transposed = (mma.form & (is_a ? kMmaTransposesA : kMmaTransposesB)) != 0;
  if (granules == 0 || (part == 2 && !is_transposed)) return {};
  if ((mma.form & kMmaDescribed) == 0)
    return {OffsetOfAddress(descriptor) / kGranuleBytes, quarter == 0 ? 1U : 0U};

  const auto field = [&](int first, int bits) -> uint32_t {
    return descriptor >> first & ((1U << bits) - 1);
  };
  const uint32_t leading = field(16, 14);
  const uint32_t stride = field(32, 14);
  const uint32_t swizzle = (4 - field(62, 2)) % 4;
  const uint32_t width = 1U << swizzle;
  const auto lines_at = [&](uint32_t offset, uint32_t length) {
    return TileShape(field(0, 14) + offset, length, swizzle, field(49, 3)).Repeat(kLines, width);
  };
  // Each counts groups of eight elements: along K, and those along M or N that the warp reads.
  const uint32_t depth_log = !is_a && (mma.form & kMmaSparse) != 0 ? 2 : 1;
  const uint32_t depth = 1U << depth_log;
  const uint32_t groups = (granules >> depth_log) / kLines / (is_a ? kWarpsPerWarpgroup : 1);
  const uint32_t first = quarter * groups;
  if (!is_transposed) {
    return lines_at(first * stride, depth < width ? depth : width)
        .Repeat(depth < width ? 1 : depth >> swizzle, leading)
        .Repeat(groups, stride);
  }
  const uint32_t along_k = swizzle == 0 ? leading : stride;
  const uint32_t across = swizzle == 0 ? stride : leading;
  const uint32_t atoms = groups >> swizzle;
  const uint32_t start = (first >> swizzle) * across + first % width;
  if (part == 2 || (is_a && atoms == 0))
    return lines_at(start + atoms * across, groups % width).Repeat(depth, along_k);
  return lines_at(start, width).Repeat(depth, along_k).Repeat(atoms, across);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_MMA_OPERANDS_H_
