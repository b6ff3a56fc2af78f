// What the packed witnesses of many warps have in common is a shape. A launch keeps each once,
// under a short number.

#ifndef WARPSAN_SHADOW_SHAPE_TABLE_H_
#define WARPSAN_SHADOW_SHAPE_TABLE_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/block_clock.h"
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/scramble.h"

namespace warpsan {

// Neither half is zero, so each can be claimed with one compare-and-swap.
struct alignas(16) Shape {
  static constexpr int kLowBlockBits = 13;
  static constexpr int kOriginBias = kLanes * kMaxAccessBytes;

  WARPSAN_HD bool IsAlike(const Shape& other) const {
    return code == other.code && lanes == other.lanes && biased_origin == other.biased_origin &&
           size_log == other.size_log;
  }

  // As Witness::ValueIndexOf gives it.
  WARPSAN_HD uint32_t PlaceOf(int lane) const {
    return ((biased_origin >> size_log) + lane) % kLanes;
  }
  WARPSAN_HD LaneMask places() const {
    return lanes << PlaceOf(0) | lanes >> (kLanes - PlaceOf(0)) % kLanes;
  }

  CodeIndex code;
  LaneMask lanes;
  Time time;
  uint32_t high_block : 32 - kLowBlockBits;
  uint32_t biased_origin : 10;
  uint32_t size_log : 3;
};

// Each method is run by one thread.
class ShapeTable {
 public:
  static constexpr int kNumberBits = 13;

  WARPSAN_HD ShapeTable(const Pool& pool, LaunchState& launch) : pool_(pool), launch_(launch) {}

  // The shape's number, or 0 if there is no room.
  WARPSAN_HD uint32_t Intern(const Shape& shape) const {
    const auto halves = BitCast<Halves>(shape);
    const auto claims = [](AtomicWord& word, AtomicWord own) {
      AtomicWord found = word;
      if (found == 0) found = AtomicCompareAndSwap(&word, AtomicWord{0}, own);
      return found == 0 || found == own;
    };
    uint64_t hash = Scramble(halves.words[0]) ^ halves.words[1];
    for (uint32_t probe = 0; probe < kProbes; ++probe) {
      hash = Scramble(hash + 1);
      const uint32_t number = hash % (1U << kNumberBits);
      if (number == 0) continue;
      const Node chunk = tree().MakeAlone(number / kShapesPerChunk, Owner::Launch(launch_.tag));
      if (chunk == 0) break;
      Halves& slot = pool_.At<Halves>(chunk)[number % kShapesPerChunk];
      if (claims(slot.words[0], halves.words[0]) && claims(slot.words[1], halves.words[1])) {
        return number;
      }
    }
    return 0;
  }

  WARPSAN_HD Shape At(uint32_t number) const {
    const Halves* slot =
        pool_.At<Halves>(tree().Find(number / kShapesPerChunk)) + number % kShapesPerChunk;
    // A half is written only once, so the cache is good enough if it has both.
    const Halves cached = *slot;
    return BitCast<Shape>(cached.words[0] != 0 && cached.words[1] != 0 ? cached : LoadFresh(slot));
  }

 private:
  static constexpr uint32_t kProbes = 16;
  static constexpr uint32_t kShapesPerChunk = kChunkBytes / sizeof(Shape);

  struct alignas(16) Halves {
    AtomicWord words[2];
  };

  // PackedWitnesses leaves the lowest keys of its tree to this.
  WARPSAN_HD ChunkTree tree() const { return {pool_, launch_.global.packed}; }

  const Pool& pool_;
  LaunchState& launch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SHAPE_TABLE_H_
