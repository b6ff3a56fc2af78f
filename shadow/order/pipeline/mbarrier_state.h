// Follows the phases of one mbarrier, from its count, its arrivals and its bytes.
//
// A copy's bytes count from its issue, and an arrival from its record, which comes first too. So a
// phase ends here no later than on the GPU, and a wait that has succeeded saw the latest phase of
// its parity, or one before. Where the records do not tell the operands, there is one phase that
// never ends, and a wait follows all that came before it.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_MBARRIER_STATE_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_MBARRIER_STATE_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"

namespace warpsan {

// It starts zeroed. Methods are run by one lane.
struct MbarrierState {
  // A wait is for one of the two latest phases that have ended, while a third is under way.
  static constexpr uint32_t kKeptPhases = 3;

  struct Phase {
    Node clock;  // Of its arrivals and copies, and those of all phases before it.
    Time ended;
  };

  // A warp's latest wait.
  struct Wait {
    uint32_t phases;  // That it saw the end of, as `ended` counts them.
    Time time;
  };

  WARPSAN_HD bool has_phases() const { return count != 0; }
  WARPSAN_HD bool can_end_phase() const { return has_phases() && pending == 0 && owed_bytes <= 0; }

  WARPSAN_HD Phase& PhaseAt(uint32_t number) { return phases[number % kKeptPhases]; }
  WARPSAN_HD Phase& current() { return PhaseAt(ended); }

  WARPSAN_HD void Init(uint32_t arrivals, uint32_t parity) {
    first_parity = parity;
    count = pending = arrivals;
    owed_bytes = 0;
    ended_before_init = ended;
    stale_warps = 0;
    got_surplus = false;
    ended_by_copy_of = 0;
  }

  // How many phases since the init a wait for that parity has seen the end of; -1 if it cannot have
  // succeeded.
  WARPSAN_HD int64_t PhasesSeenBy(uint32_t parity) const {
    const uint32_t since_init = ended - ended_before_init;
    return int64_t{since_init} - ((first_parity + since_init) % 2 == parity ? 1 : 0);
  }

  Phase phases[kKeptPhases];
  uint32_t ended;  // Phases, over all inits.
  uint32_t ended_before_init;
  uint32_t first_parity;
  uint32_t count;      // Of the arrivals that a phase takes; 0 if that is not known.
  uint32_t pending;    // Arrivals that the current phase still needs.
  int64_t owed_bytes;  // Those that are expected, less those of the copies so far.

  // The rest only picks the kind of a race.
  uint32_t ended_by_copy_of;  // If a copy ended the last phase, its warp in the cluster, plus 1.
  bool got_surplus;           // A copy brought bytes that its phase did not expect.
  LaneMask stale_warps;       // Those whose latest wait told them nothing new.
  Wait waits[kMaxWarps];
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_MBARRIER_STATE_H_
