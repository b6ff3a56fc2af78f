// The memory of the sieve, which lasts as long as its batch. sieve.h says what the sieve does.

#ifndef WARPSAN_SHADOW_SIEVE_TABLES_H_
#define WARPSAN_SHADOW_SIEVE_TABLES_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "shadow/bit_set.h"
#include "shadow/lanes.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"

namespace warpsan {

// What the sieve knows of one record.
struct alignas(8) Note {
  enum class Kind : uint8_t {
    kOther,
    kOpaque,    // It uses shared memory in a way that the sieve does not follow.
    kLaneSync,  // A __syncwarp that only some lanes record.
    kWarpSync,
    kBarrier,
    kExit,
    kCommit,
    kWait,
    kMmaWait,
    kShared,
    kCopy,  // The store of a cp.async.
    kMma,
    kGlobal,
  };

  WARPSAN_HD bool syncs_lanes() const { return kind == Kind::kLaneSync || kind == Kind::kWarpSync; }
  WARPSAN_HD bool is_event() const {
    return (kind >= Kind::kBarrier && kind <= Kind::kMmaWait) || commits;
  }
  WARPSAN_HD bool is_access() const { return kind >= Kind::kShared; }
  WARPSAN_HD bool is_shared() const { return kind >= Kind::kShared && kind <= Kind::kMma; }
  WARPSAN_HD bool is_async() const { return kind == Kind::kCopy || kind == Kind::kMma; }

  // The uses of one word of shared memory are joined by OR. Those of different threads can race
  // only if that gives kWrite.
  enum Use : uint8_t { kRead = 1, kAtomic = 2, kWrite = kRead | kAtomic };

  // Which accesses of global memory can race with this one, if either writes.
  enum Rivals : uint8_t { kWeakOnes, kWeakOrVolatileOnes, kAll };

  // Of a global access: what its block's clock has to remember of it after the batch.
  enum Age : uint8_t {
    kPastEpoch,
    kAsAtStart,  // The block has not synchronized in this batch.
    kUnknownAge,
    kEnded,  // Nothing; see ended_blocks.h.
  };
  WARPSAN_HD bool epoch_is_over() const { return age == kPastEpoch || age == kEnded; }

  // Of a global access that is harmless: the witnesses that the sieve leaves of it.
  enum Keeping : uint8_t { kNotKept, kPackRuns, kPackLanes, kPlantRuns, kPlantLanes };

  LaneMask lanes;  // In the end, unless there are signals, without those that were packed.
  // It is no access, or is one that nothing races with. One of shared memory starts so, and any
  // share may doubt it, which is why nothing else in its byte changes meanwhile.
  bool harmless : 1;
  uint8_t keeping : 3;
  uint8_t : 0;
  Kind kind : 4;
  uint8_t age : 2;
  bool inert : 1;    // Its instruction is, or it has been muted.
  bool commits : 1;  // It is the last wgmma of its group.
  uint8_t warp : 5;
  uint8_t size_log : 3;  // Of a wait: how many groups it leaves.
  uint8_t use : 2;
  uint8_t rivals : 2;
  bool opens_whole_block : 1;  // It is the first of a block whose records are all in the batch.
  bool deferred : 1;
};
static_assert(sizeof(Note) == 8);

WARPSAN_HD Note::Use UseOfShared(AccessType type) {
  if (type.is_atomic() && !type.traits.hides_value) return Note::kAtomic;
  return type.is_load() ? Note::kRead : Note::kWrite;
}

WARPSAN_HD Note::Rivals RivalsOfGlobal(AccessType type) {
  if (type.is_plain() || type.is_block_scoped() || type.traits.hides_value) return Note::kAll;
  return type.is_volatile() && !type.traits.polled ? Note::kWeakOrVolatileOnes : Note::kWeakOnes;
}

// Whether two accesses of global memory are too strong to race, whichever threads make them.
WARPSAN_HD bool AreFlags(AccessType a, AccessType b) {
  const Note::Rivals of_a = RivalsOfGlobal(a);
  const Note::Rivals of_b = RivalsOfGlobal(b);
  return (of_a == Note::kWeakOnes && of_b != Note::kAll) ||
         (of_b == Note::kWeakOnes && of_a != Note::kAll);
}

// A line of global memory that one launch writes. It starts zeroed.
//
//   bytes 0-3 tag    4-7 block    8-11 written_words
//       12-15 mapping:18 thread:10 lost:4
struct alignas(16) LineClaim {
  uint32_t tag;
  uint32_t block;  // Of the first writer, as are the mapping and the thread.
  uint32_t written_words;
  uint32_t bits;
};

// Which megabytes of global memory may have a claim. Most reads are far from any write, and this
// stays in the cache, as the claims do not. It starts zeroed.
class alignas(LineClaim) WrittenRegions {
 public:
  WARPSAN_HD void Add(uint64_t line) { regions_.Add(RegionOf(line)); }
  WARPSAN_HD bool Has(uint64_t line) const { return regions_.Has(RegionOf(line)); }

 private:
  static constexpr uint32_t kRegions = 1 << 15;
  static constexpr uint32_t kLinesPerRegion = 1 << 13;

  WARPSAN_HD static uint32_t RegionOf(uint64_t line) { return line / kLinesPerRegion % kRegions; }

  BitSet<kRegions> regions_;
};

struct SieveTables {
  // A record claims at most one line for each lane, and seldom more than four.
  static uint32_t ClaimsFor(uint32_t records, uint32_t ring_capacity) {
    return std::min(std::bit_ceil(kLanes * records), 2 * ring_capacity);
  }

  Note* notes;  // By sorted position.
  WrittenRegions* written;
  LineClaim* claims;
  uint32_t claim_count;  // A power of two.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_TABLES_H_
