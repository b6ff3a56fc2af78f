// The witnesses of a block's shared memory that stand for a whole *tile*: one end of a bulk copy,
// an operand of a wgmma, or the eight bytes of an mbarrier that a warp uses.
//
// There is one for each site, warp and shape, which each turn of a loop brings up to date. They are
// kept in 32 lists, so that one step of the lanes finds the few lists that an access can meet.

#ifndef WARPSAN_SHADOW_WITNESS_TILE_TABLE_H_
#define WARPSAN_SHADOW_WITNESS_TILE_TABLE_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/record.h"
#include "shadow/trace/tile_shape.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

struct Tile {
  // Its witness, as that of one of its granules would be.
  WARPSAN_HD Witness WitnessAt(uint32_t granule) const {
    Witness there = witness;
    there.origin = static_cast<int16_t>(there.origin + granule % kGranulesPerLine * kGranuleBytes);
    return there;
  }

  // Whether `other` is a later turn of the same access.
  WARPSAN_HD bool IsRenewedBy(const Tile& other) const {
    return identity() == other.identity() && witness.block == other.witness.block &&
           witness.type == other.witness.type && shape == other.shape;
  }
  WARPSAN_HD uint32_t key() const {
    return static_cast<uint32_t>(HashBits(HashBits(identity()) + shape.digest() + witness.block));
  }
  WARPSAN_HD uint64_t identity() const {
    return uint64_t{witness.site} << 32 | uint32_t{witness.data} << 16 | witness.warp << 8 |
           witness.origin;
  }

  Witness witness;  // Of one lane, and with the offset in its granule as `origin`.
  TileShape shape;
  // With these issuers, it was found to be ordered after all that threads did to it up to this
  // time. That is kEndOfTime until a thread comes near it again.
  LaneMask issuers;
  Time follows_threads_until;
};
static_assert(sizeof(Tile) == 2 * kNodeBytes);

// The granules from `first` up to `end`.
struct Extent {
  WARPSAN_HD static Extent Of(uint32_t first, uint32_t end) {
    return {static_cast<uint16_t>(first), static_cast<uint16_t>(end)};
  }
  WARPSAN_HD bool Overlaps(Extent other) const { return first < other.end && other.first < end; }

  uint16_t first;
  uint16_t end;
};

// It starts zeroed. Methods are collective, but for those that say otherwise.
class TileTable {
 public:
  // Threads' own accesses are in the lines of the shadow. This says where those are worth a look.
  static constexpr uint32_t kRegionGranules = 64;

  // Run by one lane.
  WARPSAN_HD void NoteThreadAccess(uint32_t granule, bool writes, Time time) {
    Region& region = regions_[granule / kRegionGranules % kRegions];
    region.accessed = time;
    if (writes) region.written = time;
  }

  // When a thread last did something there that can conflict with an access of this type. Run by
  // one lane.
  WARPSAN_HD Time LastThreadAccess(uint32_t region, AccessType type) const {
    return type.is_load() ? regions_[region % kRegions].written
                          : regions_[region % kRegions].accessed;
  }

  // Calls visit(lanes, nodes) with up to 32 tiles at a time, of all that overlap the extent and may
  // conflict with that type. It stops, and returns false, if that does.
  template <typename Visitor>
  WARPSAN_HD bool ForOverlapping(const Pool& pool, Extent extent, AccessType type,
                                 Visitor visit) const {
    const LaneMask harmless = type.is_load()       ? kListsOfLoads
                              : UsesMbarrier(type) ? kListsOfMbarriers
                                                   : 0;
    LaneMask lists =
        LanesWhere(~harmless, [&](int list) { return lists_[list].bounds.Overlaps(extent); });
    for (; lists != 0; lists = WithoutFirstLane(lists)) {
      for (Node node = lists_[FirstLane(lists)].head; node != 0;) {
        const Group& group = *pool.At<Group>(node);
        PerLane<Node> tiles;
        const LaneMask lanes = LanesWhere(kAllLanes, [&](int lane) {
          const Entry entry = group.entries[lane];
          tiles[lane] = entry.tile;
          return entry.extent.Overlaps(extent);
        });
        if (lanes != 0 && !visit(lanes, tiles)) return false;
        node = group.next;
      }
    }
    return true;
  }

  // The node of the tile that `tile` renews, or 0.
  WARPSAN_HD Node Find(const Pool& pool, const Tile& tile) const {
    const uint32_t key = tile.key();
    for (Node node = lists_[ListOf(tile, key)].head; node != 0;) {
      const Group& group = *pool.At<Group>(node);
      const LaneMask found = LanesWhere(kAllLanes, [&](int lane) {
        const Entry entry = group.entries[lane];
        return entry.key == key && entry.tile != 0 && pool.At<Tile>(entry.tile)->IsRenewedBy(tile);
      });
      if (found != 0) return group.entries[FirstLane(found)].tile;
      node = group.next;
    }
    return kNoNode;
  }

  // Returns a node for it, or 0 if the pool is empty.
  WARPSAN_HD_CALLED Node Add(const Pool& pool, Arena arena, const Tile& tile) {
    const uint32_t key = tile.key();
    List& list = lists_[ListOf(tile, key)];
    if (list.head == 0 || pool.At<Group>(list.head)->count == kLanes) {
      const Node group = arena.TakeZeroed(sizeof(Group));
      if (group == 0) return kNoNode;
      Once([&] {
        pool.At<Group>(group)->next = list.head;
        list.head = group;
      });
    }
    const Node node = arena.TakeZeroed(sizeof(Tile));
    if (node == 0) return kNoNode;
    Once([&] {
      const Extent extent = Extent::Of(tile.shape.first(), tile.shape.end());
      Group& group = *pool.At<Group>(list.head);
      group.entries[group.count++] = {extent, key, node};
      if (list.bounds.end == 0 || extent.first < list.bounds.first)
        list.bounds.first = extent.first;
      if (extent.end > list.bounds.end) list.bounds.end = extent.end;
    });
    return node;
  }

 private:
  // More shared memory than a GPU has would wrap round, which only costs time.
  static constexpr uint32_t kRegions = 256;
  static constexpr LaneMask kListsOfLoads = 0x0000'FFFF;
  static constexpr LaneMask kListsOfMbarriers = 0x00FF'0000;

  struct Region {
    Time accessed;
    Time written;
  };
  struct alignas(16) Entry {
    Extent extent;
    uint32_t key;
    Node tile;
  };
  struct Group {
    Entry entries[kLanes];
    uint32_t count;
    Node next;
  };
  struct alignas(8) List {
    Extent bounds;
    Node head;
  };

  WARPSAN_HD static bool UsesMbarrier(AccessType type) {
    return type.via() == Via::kMbarrier && !type.is_store();
  }

  // Loads and writes go by their place, so that each list has narrow bounds.
  WARPSAN_HD static uint32_t ListOf(const Tile& tile, uint32_t key) {
    constexpr uint32_t kGranulesPerList = 1024;
    const uint32_t place = tile.shape.first() / kGranulesPerList;
    if (tile.witness.type.is_load()) return place % 16;
    return UsesMbarrier(tile.witness.type) ? 16 + key % 8 : 24 + place / 2 % 8;
  }

  List lists_[kLanes];
  Region regions_[kRegions];
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_TILE_TABLE_H_
