// Witnesses of global memory in four bytes each, for plain accesses whose lanes lie side by side.
// The sieve adds them, and workers and footprints read them as they do any other.
//
// What many warps have in common is a shape, kept once for the launch. An entry names a shape and a
// warp. A line has an entry in each of a few layers, and a layer takes memory only where the one
// below is in use. A store has its lanes' values besides. No entry is ever replaced.

#ifndef WARPSAN_SHADOW_PACKED_WITNESSES_H_
#define WARPSAN_SHADOW_PACKED_WITNESSES_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/scramble.h"
#include "shadow/witness.h"

namespace warpsan {

// Each method is run by one thread.
class PackedWitnesses {
 public:
  static constexpr uint32_t kPagesPerChunk = kSlotsPerChunk / kLinesPerChunk;
  // In Pool::pages, marks a chunk of the first layer. It stands for kPagesPerChunk pages.
  static constexpr uint64_t kPageMark = uint64_t{1} << 63;

  WARPSAN_HD PackedWitnesses(const Pool& pool, const CodeMap& code, LaunchState& launch)
      : pool_(pool), code_(code), launch_(launch), tree_(pool, launch.global.packed) {}

  WARPSAN_HD static bool Holds(uint64_t line) { return line >> kLineBits == 0; }

  // Calls visit(witness) for each of the line's, until it returns false. Returns whether it came to
  // the end.
  template <typename Visitor>
  WARPSAN_HD bool ForEach(uint64_t line, Visitor visit) const {
    return ForEachEntry(
        line, [&](uint32_t layer, Entry entry) { return visit(Unpack(line, layer, entry)); });
  }

  // Whether a store of the line, or else a load, could race with any.
  WARPSAN_HD bool HasRival(uint64_t line, bool of_store) const {
    return !ForEachEntry(line, [&](uint32_t, Entry entry) { return !of_store && !entry.is_store; });
  }

  // What a record's access has besides the record.
  struct Stamp {
    CodeIndex code;
    Time time;
    bool epoch_is_over;
  };

  // Keeps a dense run of the record, unless those there cover it. False if there is no room, or if
  // it is a store like one that is there: only a full witness can replace another.
  WARPSAN_HD bool Add(const RingView& ring, const Record& record, Stamp stamp,
                      const LineRun& run) const {
    const Shape shape = {stamp.code,
                         run.lanes,
                         stamp.time,
                         record.block >> kBlockBits,
                         static_cast<uint32_t>(run.origin + kOriginBias),
                         record.size_log};
    const Entry own = {Intern(shape), static_cast<Operation>(record.operation) == Operation::kStore,
                       record.block % (1U << kBlockBits), record.warp};
    bool has_peer = false;
    uint32_t peer_block = 0;
    for (uint32_t layer = 0; layer < kLayers && own.shape != 0; ++layer) {
      uint32_t* slot = MakeSlot(run.line, layer);
      if (slot == nullptr) return false;
      uint32_t found = *slot;
      if (found == 0) {
        const Node values = own.is_store ? Make(ValuesKey(run.line, layer)) : 0;
        if (own.is_store && values == 0) return false;
        found = AtomicCompareAndSwap(slot, 0U, BitCast<uint32_t>(own));
        if (found == 0 && own.is_store) {
          *pool_.At<Fingerprints>(ValuesIn(values, run.line)) = ring.FingerprintsOf(record);
        }
        if (found == 0) return true;
      }
      const auto entry = BitCast<Entry>(found);
      const Shape other = entry.shape == own.shape ? shape : ShapeOf(entry);
      if (!other.IsAlike(shape)) continue;
      if (own.is_store) return false;
      // As in coverage.h. And once its epoch is over, only other blocks can race with it.
      const uint32_t block = BlockOf(other, entry);
      if (has_peer && block != peer_block) return true;
      if (block == record.block &&
          (stamp.epoch_is_over || (entry.warp == own.warp && other.time == shape.time))) {
        return true;
      }
      has_peer = true;
      peer_block = block;
    }
    return false;
  }

 private:
  static constexpr int kLineBits = 41;
  static constexpr uint32_t kLayers = 8;
  static constexpr int kShapeBits = 13;
  static constexpr int kBlockBits = 13;
  static constexpr uint32_t kProbes = 16;
  static constexpr int kOriginBias = kLanes * kMaxAccessBytes;

  // Neither half is zero, so each can be claimed with one compare-and-swap.
  struct alignas(16) Shape {
    WARPSAN_HD bool IsAlike(const Shape& other) const {
      return code == other.code && lanes == other.lanes && biased_origin == other.biased_origin &&
             size_log == other.size_log;
    }

    CodeIndex code;
    LaneMask lanes;
    Time time;
    uint32_t high_block : 32 - kBlockBits;
    uint32_t biased_origin : 10;
    uint32_t size_log : 3;
  };
  struct alignas(16) Halves {
    AtomicWord words[2];
  };

  struct Entry {
    uint32_t shape : kShapeBits;  // Not 0.
    uint32_t is_store : 1;
    uint32_t low_block : kBlockBits;
    uint32_t warp : 5;
  };

  static constexpr uint32_t kShapesPerChunk = kChunkBytes / sizeof(Shape);
  static constexpr uint32_t kValueListsPerChunk = kNodesPerChunk / kNodesPerValueList;

  // The three tables share one tree.
  static constexpr int kTableShift = ChunkTree::kKeyBits - 2;
  static_assert((uint64_t{kLayers} << kLineBits) / kValueListsPerChunk <= uint64_t{1}
                                                                              << kTableShift);
  WARPSAN_HD static uint64_t ShapesKey(uint32_t shape) { return shape / kShapesPerChunk; }
  WARPSAN_HD static uint64_t EntriesKey(uint64_t line, uint32_t layer) {
    return uint64_t{1} << kTableShift | (line / kSlotsPerChunk * kLayers + layer);
  }
  WARPSAN_HD static uint64_t ValuesKey(uint64_t line, uint32_t layer) {
    return uint64_t{2} << kTableShift | (line / kValueListsPerChunk * kLayers + layer);
  }

  WARPSAN_HD static Node ValuesIn(Node chunk, uint64_t line) {
    return chunk + line % kValueListsPerChunk * kNodesPerValueList;
  }

  WARPSAN_HD static uint32_t BlockOf(const Shape& shape, Entry entry) {
    return uint32_t{shape.high_block} << kBlockBits | entry.low_block;
  }

  // 0 if the pool is empty.
  WARPSAN_HD Node Make(uint64_t key) const {
    return tree_.MakeAlone(key, Owner::Launch(launch_.tag));
  }

  WARPSAN_HD uint32_t* MakeSlot(uint64_t line, uint32_t layer) const {
    const Node chunk = Make(EntriesKey(line, layer));
    if (chunk == 0) return nullptr;
    uint64_t& page = pool_.pages[chunk / kNodesPerChunk];
    if (layer == 0 && page == 0) page = kPageMark | (line / kSlotsPerChunk * kPagesPerChunk + 1);
    return pool_.At<uint32_t>(chunk) + line % kSlotsPerChunk;
  }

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
      const uint32_t number = hash % (1U << kShapeBits);
      if (number == 0) continue;
      const Node chunk = Make(ShapesKey(number));
      if (chunk == 0) break;
      Halves& slot = pool_.At<Halves>(chunk)[number % kShapesPerChunk];
      if (claims(slot.words[0], halves.words[0]) && claims(slot.words[1], halves.words[1])) {
        return number;
      }
    }
    return 0;
  }

  WARPSAN_HD Shape ShapeOf(Entry entry) const {
    return LoadFresh(pool_.At<Shape>(tree_.Find(ShapesKey(entry.shape))) +
                     entry.shape % kShapesPerChunk);
  }

  // Not while any are added.
  template <typename Visitor>
  WARPSAN_HD bool ForEachEntry(uint64_t line, Visitor visit) const {
    if (launch_.global.packed == 0 || !Holds(line)) return true;
    for (uint32_t layer = 0; layer < kLayers; ++layer) {
      const uint32_t found =
          pool_.At<uint32_t>(tree_.Find(EntriesKey(line, layer)))[line % kSlotsPerChunk];
      if (found == 0) break;
      if (!visit(layer, BitCast<Entry>(found))) return false;
    }
    return true;
  }

  WARPSAN_HD Witness Unpack(uint64_t line, uint32_t layer, Entry entry) const {
    const Shape shape = ShapeOf(entry);
    const AccessType type = MakeAccessType(entry.is_store ? Operation::kStore : Operation::kLoad,
                                           shape.size_log, code_.instructions[shape.code].traits);
    return {.lanes = shape.lanes,
            .site = shape.code,
            .block = BlockOf(shape, entry),
            .time = shape.time,
            .values = entry.is_store ? ValuesIn(tree_.Find(ValuesKey(line, layer)), line) : 0,
            .data = AllBytes(type.size()),
            .type = type,
            .origin = static_cast<int16_t>(shape.biased_origin - kOriginBias),
            .stride = static_cast<uint8_t>(type.size()),
            .warp = static_cast<uint8_t>(entry.warp),
            .listed_values = static_cast<uint8_t>(entry.is_store)};
  }

  const Pool& pool_;
  const CodeMap& code_;
  LaunchState& launch_;
  ChunkTree tree_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PACKED_WITNESSES_H_
