// The shadow of memory: for each 128-byte line, lists of the earlier accesses that a later one may
// race with.
//
// A witness stands for lanes of one warp at one site. It is wide if they step through the line at a
// constant stride, as in a coalesced access, and is then on the line's own list. Otherwise its
// lanes share one address, and it is on the list of that 16-byte granule. No access spans two
// granules, so a lane looks at one such list, and a line pays for granules only once it is used
// that finely. A line of shared memory may split them further, into WordLists.

#ifndef WARPSAN_SHADOW_WITNESS_WITNESS_H_
#define WARPSAN_SHADOW_WITNESS_WITNESS_H_

#include <cstddef>
#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/line_runs.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"

namespace warpsan {

struct alignas(16) ShadowLine {
  // Shared memory: whether MayConflict is false of all its witnesses and that type.
  WARPSAN_HD bool IsHarmlessTo(AccessType type) const {
    return (type.is_load() && !written) || (type.traits.strength == Strength::kDevice && !is_mixed);
  }

  // Global memory: a sequence lock, odd while held. Shared memory: the epoch that the lists belong
  // to, so that a barrier empties all lines at once.
  uint32_t version;
  Node wide;
  Node granules;           // A GranuleLists, or 0.
  bool written : 1;        // It has had a witness that is no load.
  bool is_mixed : 1;       // Shared memory: it has had one that is not atomic with every thread.
  bool has_words : 1;      // Shared memory: its GranuleLists are the start of a WordLists.
  bool crowd_writes;       // Global memory: the CrowdLog has an access that is no load.
  uint16_t crowded_since;  // Global memory: unless 0, when the CrowdLog got its first access.
};
inline constexpr uint32_t kLinesPerChunk = kChunkBytes / sizeof(ShadowLine);
// A page is the global memory that one chunk of lines stands for.
inline constexpr uint32_t kShadowPageBytes = kLinesPerChunk * kLineBytes;

struct alignas(16) GranuleLists {
  Node heads[kGranulesPerLine];
};
static_assert(sizeof(GranuleLists) == kNodeBytes);

// A line of shared memory has these if its first witness that is not wide fits in a word. Every
// such witness is then on its word's list, and a lane also looks at the lists of its words.
struct WordLists {
  GranuleLists granules;
  Node heads[kWordsPerLine];
};
static_assert(offsetof(WordLists, heads) == sizeof(GranuleLists), "all heads form one array");

inline constexpr uint32_t kNodesPerValueList = sizeof(ValueHashes) / kNodeBytes;

//   bytes 0-3 next    4-7 lanes     8-11 site    12-15 block
//       16-19 time  20-23 values   24-25 data    26-27 type
//       28-31 origin:16 stride:8 warp:5 listed_values:1
struct alignas(16) Witness {
  WARPSAN_HD int OffsetOf(int lane) const { return origin + lane * stride; }

  // The threads of its warp that made the access of some of its lanes.
  WARPSAN_HD LaneMask ThreadsOf(LaneMask some) const {
    return type.is_spread() && some != 0 ? LaneBit(Origin(data).lane()) : some;
  }

  // Its lanes whose whole access overlaps the `size` bytes at `offset` in the line.
  WARPSAN_HD LaneMask LanesOverlapping(int offset, int size) const {
    const int lowest = offset - static_cast<int>(type.size()) + 1 - origin;
    const int highest = offset + size - 1 - origin;
    if (highest < 0) return 0;
    if (stride == 0) return lowest <= 0 ? lanes : 0;
    const uint32_t first = lowest <= 0 ? 0 : (static_cast<uint32_t>(lowest) + stride - 1) / stride;
    const uint32_t last = static_cast<uint32_t>(highest) / stride;
    if (first >= kLanes) return 0;
    return lanes & (kAllLanes << first) & (last >= kLanes ? kAllLanes : (LaneMask{2} << last) - 1);
  }

  // One bit for each byte of its granule that `lane` really uses.
  WARPSAN_HD uint32_t BytesOf(int lane) const {
    WARPSAN_ASSERT(HasLane(lanes, lane) && static_cast<uint32_t>(OffsetOf(lane)) < kLineBytes);
    const uint32_t used = type.is_store() || type.has_origin() ? AllBytes(type.size()) : data;
    return used << (static_cast<uint32_t>(OffsetOf(lane)) % kGranuleBytes);
  }

  Node next;
  LaneMask lanes;  // Empty once later accesses have replaced them all: the node is then reused.
  Site site;
  uint32_t block;
  Time time;
  Node values;  // Room for the lanes' value hashes, which stays with the node; or 0.
  // Its Origin if it has one; a store's value hash unless those are listed; or the bytes used.
  uint16_t data;
  AccessType type;
  int16_t origin;  // The offset in the line that lane 0 would have.
  uint8_t stride;
  uint8_t warp : 5;
  uint8_t listed_values : 1;
};
static_assert(sizeof(Witness) == kNodeBytes);

// Calls visit(witness) for all of a line that nobody is changing. Run by one lane.
template <typename Visitor>
WARPSAN_HD void ForEachWitnessOfLine(const Pool& pool, const ShadowLine& line, Visitor visit) {
  const uint32_t granules = line.granules != 0 ? kGranulesPerLine : 0;
  const uint32_t narrow = granules + (line.has_words ? kWordsPerLine : 0);
  for (uint32_t list = 0; list <= narrow; ++list) {
    Node node = list == narrow ? line.wide : pool.At<Node>(line.granules)[list];
    for (Witness witness{}; node != 0; node = witness.next) {
      witness = *pool.At<Witness>(node);
      if (witness.lanes != 0) visit(witness);
    }
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_WITNESS_H_
