// Decides which witnesses of one site and one address are worth keeping.
//
// Witnesses are kept for each site apart, so every pair of sites that races is found, whatever the
// order of analysis. Few are needed:
//
//  - Two from different blocks catch everything, since any later access is in another block than
//    one of them.
//  - Within a block, two from different warps in this epoch do, for the same reason.
//  - One that is ordered before a newer one can go: what races with it races with the newer one.
//    But of stores, the latest with another value stays, or a store that matches only the final
//    value would pass as harmless.

#ifndef WARPSAN_SHADOW_COVERAGE_H_
#define WARPSAN_SHADOW_COVERAGE_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/lanes.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/witness.h"

namespace warpsan {

// Picks, along one lane's lists, the witnesses that may stand in for its access and it for them.
//
// An unrolled loop can touch one address from hundreds of sites. So past the first few, all
// witnesses of the same type count as one site's. A race is then still found, though not with each
// of those sites.
class Peers {
 public:
  WARPSAN_HD static bool IsAlike(const Access& access, const Witness& witness) {
    return witness.type == access.type &&
           (access.type.is_store() || witness.data == access.used_bytes);
  }

  // To be asked in list order, of each witness that is alike and has the lane's address.
  WARPSAN_HD bool Includes(const Access& access, const Witness& witness) {
    return ++alike_ > kWitnessesKeptBySite || witness.site == access.site;
  }

 private:
  static constexpr int kWitnessesKeptBySite = 16;

  int alike_ = 0;
};

// One lane's tally of its peers.
class Coverage {
 public:
  // `lanes` are those of `witness`, at `node`, that have the address; `ordered` is a part of them.
  WARPSAN_HD void Add(const Access& access, int lane, Node node, const Witness& witness,
                      LaneMask lanes, LaneMask ordered, bool same_value) {
    if (seen_block_ && witness.block != block_) covered_ = true;
    seen_block_ = true;
    block_ = witness.block;
    if (witness.block != access.block) return;

    // Volatile accesses race only within a warp, so other warps cannot stand in for this one.
    if (access.clock->InThisEpoch(witness.time) && !access.type.is_volatile()) {
      if (seen_warp_ && witness.warp != warp_) covered_ = true;
      seen_warp_ = true;
      warp_ = witness.warp;
    }
    const bool same_thread = witness.warp == access.warp && HasLane(lanes, lane);
    if (same_thread && same_value && witness.time == access.clock->now()) covered_ = true;

    if (ordered == 0) return;
    if (same_value || spared_ != 0) replaces_ = true;
    if (!same_value && (spared_ == 0 || witness.time > spared_time_)) {
      spared_ = node;
      spared_time_ = witness.time;
    }
  }

  // Whether the lane's access needs no witness of its own.
  WARPSAN_HD bool covered() const { return covered_; }

  // Whether its witness replaces any: all those ordered before it, but for spared().
  WARPSAN_HD bool replaces() const { return replaces_; }
  WARPSAN_HD Node spared() const { return spared_; }

 private:
  uint32_t block_ = 0;
  int warp_ = 0;
  Node spared_ = 0;
  Time spared_time_ = 0;
  bool seen_block_ = false;
  bool seen_warp_ = false;
  bool covered_ = false;
  bool replaces_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_COVERAGE_H_
