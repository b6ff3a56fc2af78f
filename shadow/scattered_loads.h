// Witnesses of global memory in eight bytes each, for single lanes of plain loads. The sieve adds
// them, and workers and footprints read them as they do any other.
//
// They lie in buckets of eight, so adding one touches a single place in memory. A bucket stands for
// 512 bytes, a line or a granule. A finer level takes memory only where a bucket of the coarser one
// has filled, so sparse loads cost little. No entry is ever replaced.

#ifndef WARPSAN_SHADOW_SCATTERED_LOADS_H_
#define WARPSAN_SHADOW_SCATTERED_LOADS_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/packed_coverage.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/shape_table.h"
#include "shadow/witness.h"

namespace warpsan {

// Each method is run by one thread, but for Add.
class ScatteredLoads {
 public:
  // In Pool::pages, marks a chunk of the first level. It stands for one page.
  static constexpr uint64_t kPageMark = uint64_t{1} << 62;

  WARPSAN_HD ScatteredLoads(const Pool& pool, const CodeMap& code, LaunchState& launch)
      : pool_(pool),
        code_(code),
        launch_(launch),
        shapes_(pool, launch),
        tree_(pool, launch.global.scattered) {}

  // Whether the page of `address` has any. Not while any are added.
  WARPSAN_HD bool AreNear(uint64_t address) const {
    return address >> kAddressBits == 0 && tree_.Peek(KeyOf(address, 0)) != 0;
  }

  // Calls visit(witness) for each that lies in the `bytes` around `address`, which are a granule or
  // a line, until it returns false. Returns whether it came to the end. Not while any are added.
  template <typename Visitor>
  WARPSAN_HD bool ForEach(uint64_t address, uint32_t bytes, Visitor visit) const {
    if (!AreNear(address)) return true;
    address &= ~uint64_t{bytes - 1};
    for (uint32_t level = 0; level < kLevels; ++level) {
      const Node chunk = tree_.Peek(KeyOf(address, level));
      for (uint32_t part = 0; chunk != 0 && part < bytes; part += 1U << SpanLog(level)) {
        for (const AtomicWord word : BucketIn(chunk, address + part, level).words) {
          if (word == 0) break;
          const auto entry = BitCast<Entry>(word);
          if (entry.offset - address % kWidestSpan < bytes && !visit(Unpack(entry))) return false;
        }
      }
    }
    return true;
  }

  // The shape of a record's entries, or 0 if there is no room.
  WARPSAN_HD uint32_t ShapeOf(const Record& record, AccessStamp stamp) const {
    return shapes_.Intern(
        {stamp.code, kAllLanes, stamp.time, 0, Shape::kOriginBias, record.size_log});
  }

  // Keeps the record's lanes, but for those that are covered. Returns those that find no room.
  // Uniform.
  WARPSAN_HD LaneMask Add(const RingView& ring, const Record& record, uint32_t shape,
                          bool epoch_is_over) const {
    if (shape == 0) return record.lanes;
    return LanesWhere(record.lanes, [&](int lane) {
      const uint64_t address = ring.AddressOf(record, lane);
      if (epoch_is_over && HasLane(record.lanes << 1, lane) &&
          ring.AddressOf(record, lane - 1) == address) {
        return false;
      }
      const Entry own = {record.block, shape, record.warp * uint32_t{kLanes} + lane,
                         static_cast<uint32_t>(address % kWidestSpan)};
      return address >> kAddressBits != 0 || !AddLane(address, own, epoch_is_over);
    });
  }

 private:
  static constexpr int kAddressBits = 48;
  static constexpr uint32_t kLevels = 3;
  static constexpr uint32_t kWidestLog = 9;
  static constexpr uint32_t kWidestSpan = 1U << kWidestLog;

  struct Entry {
    uint32_t block;
    uint32_t shape : ShapeTable::kNumberBits;  // Not 0.
    uint32_t thread : 10;
    uint32_t offset : kWidestLog;
  };

  // It fills from its start.
  struct alignas(16) Bucket {
    static constexpr int kEntries = 8;
    AtomicWord words[kEntries];
  };
  static constexpr uint32_t kBucketsPerChunk = kChunkBytes / sizeof(Bucket);
  static_assert(kBucketsPerChunk * kWidestSpan == kShadowPageBytes);

  WARPSAN_HD static uint32_t SpanLog(uint32_t level) {
    return level == 0 ? kWidestLog : level == 1 ? 7 : kGranuleLog;
  }

  WARPSAN_HD static uint64_t KeyOf(uint64_t address, uint32_t level) {
    static_assert(kAddressBits - kGranuleLog - 6 + 2 <= ChunkTree::kKeyBits);
    return uint64_t{level} << (ChunkTree::kKeyBits - 2) |
           (address >> SpanLog(level)) / kBucketsPerChunk;
  }

  WARPSAN_HD Bucket& BucketIn(Node chunk, uint64_t address, uint32_t level) const {
    return pool_.At<Bucket>(chunk)[(address >> SpanLog(level)) % kBucketsPerChunk];
  }

  // Starts at the finest level that is there. It then misses what the coarser ones cover.
  WARPSAN_HD bool AddLane(uint64_t address, Entry own, bool epoch_is_over) const {
    uint32_t level = kLevels;
    Node chunk = 0;
    while (level > 0 && chunk == 0) chunk = tree_.Find(KeyOf(address, --level));
    for (; level < kLevels; ++level, chunk = 0) {
      if (chunk == 0) chunk = tree_.MakeAlone(KeyOf(address, level), Owner::Launch(launch_.tag));
      if (chunk == 0) return false;
      uint64_t& page = pool_.pages[chunk / kNodesPerChunk];
      if (level == 0 && page == 0) page = kPageMark | (address / kShadowPageBytes + 1);
      if (AddTo(BucketIn(chunk, address, level), own, epoch_is_over)) return true;
    }
    return false;
  }

  // False if it is full.
  WARPSAN_HD bool AddTo(Bucket& bucket, Entry own, bool epoch_is_over) const {
    const Bucket seen = LoadFresh(&bucket);
    LoadPeers peers(own.block, epoch_is_over);
    WARPSAN_UNROLL
    for (int i = 0; i < Bucket::kEntries; ++i) {
      AtomicWord found = seen.words[i];
      if (found == 0) {
        found = AtomicCompareAndSwap(&bucket.words[i], AtomicWord{0}, BitCast<AtomicWord>(own));
      }
      if (found == 0) return true;
      const auto entry = BitCast<Entry>(found);
      if (entry.offset == own.offset &&
          (entry.shape == own.shape || shapes_.At(entry.shape).IsAlike(shapes_.At(own.shape))) &&
          peers.CoverWith(entry.block, entry.thread == own.thread && entry.shape == own.shape)) {
        return true;
      }
    }
    return false;
  }

  WARPSAN_HD Witness Unpack(Entry entry) const {
    const Shape shape = shapes_.At(entry.shape);
    const AccessType type =
        MakeAccessType(Operation::kLoad, shape.size_log, code_.instructions[shape.code].traits);
    return {.lanes = LaneBit(entry.thread % kLanes),
            .site = shape.code,
            .block = entry.block,
            .time = shape.time,
            .data = AllBytes(type.size()),
            .type = type,
            .origin = static_cast<int16_t>(entry.offset % kLineBytes),
            .warp = static_cast<uint8_t>(entry.thread / kLanes)};
  }

  const Pool& pool_;
  const CodeMap& code_;
  LaunchState& launch_;
  ShapeTable shapes_;
  ChunkTree tree_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SCATTERED_LOADS_H_
