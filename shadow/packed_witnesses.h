// Witnesses of global memory in four bytes each, for plain accesses whose lanes lie side by side.
// The sieve adds them, and workers and footprints read them as they do any other.
//
// An entry names a shape and a warp. A line has an entry in each of a few layers, and a layer takes
// memory only where the one below is in use. A store has its lanes' values besides, in a list that
// it shares with those of the line's other places. No entry is ever replaced.

#ifndef WARPSAN_SHADOW_PACKED_WITNESSES_H_
#define WARPSAN_SHADOW_PACKED_WITNESSES_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/packed_coverage.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/shape_table.h"
#include "shadow/witness.h"

namespace warpsan {

// Each method is run by one thread.
class PackedWitnesses {
 public:
  static constexpr uint32_t kPagesPerChunk = kSlotsPerChunk / kLinesPerChunk;
  // In Pool::pages, marks a chunk of the first layer. It stands for kPagesPerChunk pages.
  static constexpr uint64_t kPageMark = uint64_t{1} << 63;

  WARPSAN_HD PackedWitnesses(const Pool& pool, const CodeMap& code, LaunchState& launch)
      : pool_(pool),
        code_(code),
        launch_(launch),
        shapes_(pool, launch),
        tree_(pool, launch.global.packed) {}

  // Calls visit(witness) for each of the line's, until it returns false. Returns whether it came to
  // the end.
  template <typename Visitor>
  WARPSAN_HD bool ForEach(uint64_t line, Visitor visit) const {
    ValueLists lists;
    return ForEachEntry(line, [&](Entry entry) { return visit(Unpack(line, entry, lists)); });
  }

  WARPSAN_HD bool HasStore(uint64_t line) const {
    return !ForEachEntry(line, [](Entry entry) { return !entry.is_store; });
  }

  // Whether a chunk with kPageMark stands for the page.
  WARPSAN_HD bool HasPage(uint64_t page) const {
    return tree_.Find(EntriesKey(page * kLinesPerChunk, 0)) != 0;
  }

  // Keeps a dense run of the record, unless those there cover it. False if there is no room, or if
  // it is a store like one that is there: only a full witness can replace another. If it is
  // `thrifty`, only the first layer may take more memory.
  WARPSAN_HD bool Add(const RingView& ring, const Record& record, AccessStamp stamp,
                      const LineRun& run, bool thrifty) const {
    if (!Holds(run.line)) return false;
    const Shape shape = {stamp.code,
                         run.lanes,
                         stamp.time,
                         record.block >> kBlockBits,
                         static_cast<uint32_t>(run.origin + Shape::kOriginBias),
                         record.size_log};
    const Entry own = {shapes_.Intern(shape),
                       static_cast<Operation>(record.operation) == Operation::kStore,
                       record.block % (1U << kBlockBits), record.warp};
    LoadPeers peers(record.block, stamp.epoch_is_over);
    ValueLists lists;
    for (uint32_t layer = 0; layer < kLayers && own.shape != 0; ++layer) {
      uint32_t* slot = SlotOf(run.line, layer, layer == 0 || !thrifty);
      if (slot == nullptr) return false;
      uint32_t found = *slot;
      if (found == 0) {
        const Node values = own.is_store ? Make(ValuesKey(run.line, lists.For(shape))) : 0;
        if (own.is_store && values == 0) return false;
        found = AtomicCompareAndSwap(slot, 0U, BitCast<uint32_t>(own));
        if (found == 0 && own.is_store) {
          StoreValues(ring, record, shape, ValuesIn(values, run.line));
        }
        if (found == 0) return true;
      }
      const auto entry = BitCast<Entry>(found);
      const Shape other = entry.shape == own.shape ? shape : shapes_.At(entry.shape);
      if (entry.is_store) lists.Add(other);
      if (!other.IsAlike(shape)) continue;
      if (own.is_store) return false;
      const bool is_repeated = entry.warp == own.warp && other.time == shape.time;
      if (peers.CoverWith(BlockOf(other, entry), is_repeated)) return true;
    }
    return false;
  }

 private:
  static constexpr int kLineBits = 41;
  static constexpr uint32_t kLayers = 8;
  static constexpr int kBlockBits = Shape::kLowBlockBits;

  struct Entry {
    uint32_t shape : ShapeTable::kNumberBits;  // Not 0.
    uint32_t is_store : 1;
    uint32_t low_block : kBlockBits;
    uint32_t warp : 5;
  };

  // Numbers the lists of one line's stores, which are added in the order of their layers.
  class ValueLists {
   public:
    WARPSAN_HD uint32_t For(const Shape& store) const {
      return last_ + ((places_ & store.places()) != 0 ? 1 : 0);
    }

    WARPSAN_HD uint32_t Add(const Shape& store) {
      const uint32_t list = For(store);
      places_ = (list == last_ ? places_ : 0) | store.places();
      return last_ = list;
    }

   private:
    uint32_t last_ = 0;
    LaneMask places_ = 0;  // That are taken in it.
  };

  static constexpr uint32_t kValueListsPerChunk = kNodesPerChunk / kNodesPerValueList;

  // Its two tables share a tree with the shapes.
  static constexpr int kTableShift = ChunkTree::kKeyBits - 2;
  static_assert((uint64_t{kLayers} << kLineBits) / kValueListsPerChunk <= uint64_t{1}
                                                                              << kTableShift);
  WARPSAN_HD static uint64_t EntriesKey(uint64_t line, uint32_t layer) {
    return uint64_t{1} << kTableShift | (line / kSlotsPerChunk * kLayers + layer);
  }
  WARPSAN_HD static uint64_t ValuesKey(uint64_t line, uint32_t list) {
    return uint64_t{2} << kTableShift | (line / kValueListsPerChunk * kLayers + list);
  }

  WARPSAN_HD static bool Holds(uint64_t line) { return line >> kLineBits == 0; }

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

  // Null if there is none.
  WARPSAN_HD uint32_t* SlotOf(uint64_t line, uint32_t layer, bool may_make) const {
    const uint64_t key = EntriesKey(line, layer);
    const Node chunk = may_make ? Make(key) : tree_.Find(key);
    if (chunk == 0) return nullptr;
    uint64_t& page = pool_.pages[chunk / kNodesPerChunk];
    if (layer == 0 && page == 0) page = kPageMark | (line / kSlotsPerChunk * kPagesPerChunk + 1);
    return pool_.At<uint32_t>(chunk) + line % kSlotsPerChunk;
  }

  WARPSAN_HD void StoreValues(const RingView& ring, const Record& record, const Shape& shape,
                              Node list) const {
    Fingerprints& values = *pool_.At<Fingerprints>(list);
    if (shape.lanes == kAllLanes && shape.PlaceOf(0) == 0) {
      values = ring.FingerprintsOf(record);
      return;
    }
    for (LaneMask rest = shape.lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      values.of_lane[shape.PlaceOf(FirstLane(rest))] = ring.FingerprintAt(record, FirstLane(rest));
    }
  }

  // Not while any are added.
  template <typename Visitor>
  WARPSAN_HD bool ForEachEntry(uint64_t line, Visitor visit) const {
    if (!Holds(line)) return true;
    for (uint32_t layer = 0; layer < kLayers; ++layer) {
      const uint32_t found =
          pool_.At<uint32_t>(tree_.Peek(EntriesKey(line, layer)))[line % kSlotsPerChunk];
      if (found == 0) break;
      if (!visit(BitCast<Entry>(found))) return false;
    }
    return true;
  }

  WARPSAN_HD Witness Unpack(uint64_t line, Entry entry, ValueLists& lists) const {
    const Shape shape = shapes_.At(entry.shape);
    const AccessType type = MakeAccessType(entry.is_store ? Operation::kStore : Operation::kLoad,
                                           shape.size_log, code_.instructions[shape.code].traits);
    return {.lanes = shape.lanes,
            .site = shape.code,
            .block = BlockOf(shape, entry),
            .time = shape.time,
            .values =
                entry.is_store ? ValuesIn(tree_.Find(ValuesKey(line, lists.Add(shape))), line) : 0,
            .data = AllBytes(type.size()),
            .type = type,
            .origin = static_cast<int16_t>(shape.biased_origin - Shape::kOriginBias),
            .stride = static_cast<uint8_t>(type.size()),
            .warp = static_cast<uint8_t>(entry.warp),
            .listed_values = static_cast<uint8_t>(entry.is_store),
            .values_by_place = 1};
  }

  const Pool& pool_;
  const CodeMap& code_;
  LaunchState& launch_;
  ShapeTable shapes_;
  ChunkTree tree_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PACKED_WITNESSES_H_
