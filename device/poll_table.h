// Lets the patches leave out a poll's third turn and all later ones. They add nothing to the
// second, as SignalTracker::IsSpinning has it, and a few waiting warps would fill the ring with
// them.

#ifndef WARPSAN_DEVICE_POLL_TABLE_H_
#define WARPSAN_DEVICE_POLL_TABLE_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"

namespace warpsan {

// It follows the rings in their buffer. Instructions or warps that meet in one slot only lose the
// saving.
struct PollTable {
  static constexpr uint32_t kInstructions = 1 << 12;
  static constexpr uint32_t kWarps = 1 << 14;  // More than a GPU runs at once.

  // Both are as CompactPc gives them.
  struct alignas(8) Poll {
    friend bool operator==(const Poll&, const Poll&) = default;

    uint32_t pc;
    uint32_t first_copy;  // The polls that have the same count as one.
  };

  WARPSAN_HD static PollTable* Of(RingHeader* ring, uint32_t capacity) {
    return reinterpret_cast<PollTable*>(reinterpret_cast<char*>(ring) +
                                        RingView::BufferBytes(capacity));
  }

  // To be called for every record of a lane, with the address that it reads, if any. `warp` numbers
  // the warps of all launches. Returns whether the lane's last two records were the same.
  WARPSAN_HD bool CountTurn(uint32_t warp, int lane, uint32_t pc, bool reads, uint64_t address) {
    constexpr AtomicWord kTurns = 3;
    AtomicWord& note = notes[warp % kWarps][lane];
    const Poll known = reads ? polls[pc % kInstructions] : Poll{};
    if (!reads || known.pc != pc) {
      note = 0;
      return false;
    }
    const AtomicWord poll =
        HashBits(HashBits(uint64_t{known.first_copy} << 32 | warp) + address) & ~kTurns;
    const AtomicWord old = note;
    if (old == (poll | kTurns)) return true;
    note = ((old & ~kTurns) == poll ? old : poll) + 1;
    return old + 1 == (poll | kTurns);
  }

  Poll polls[kInstructions];         // The collector sets these.
  AtomicWord notes[kWarps][kLanes];  // A hash of the lane's poll, and in two bits its turns.
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_POLL_TABLE_H_
