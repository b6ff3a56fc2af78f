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
//
// Where signals can order blocks or warps, a later access may follow some of those that nothing
// orders among themselves, and miss others. Shared memory then keeps one for every warp, as global
// memory does under named barriers. Otherwise that keeps a crowd of several blocks and warps, which
// the older leave once they may be ordered. In a pipelined launch clusters take the place of
// blocks, and within one every warp is kept.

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
    // Volatile accesses race within a warp only, so a signal lets no other warp's replace them.
    if (access.knowledge != nullptr && access.type.is_volatile() && witness.block == access.block &&
        witness.warp != access.warp && access.clock->InThisEpoch(witness.time)) {
      return false;
    }
    return witness.type == access.type &&
           (access.type.has_value() ||
            witness.data == (access.type.has_origin() ? access.origin.bits() : access.used_bytes));
  }

  // To be asked in list order, of each witness that is alike and has the lane's address.
  WARPSAN_HD bool Includes(const Access& access, const Witness& witness) {
    return ++alike_ > kWitnessesKeptBySite || witness.site == access.site;
  }

 private:
  static constexpr int kWitnessesKeptBySite = 16;

  int alike_ = 0;
};

// Counts different blocks, and may miss some.
class Crowd {
 public:
  static constexpr int kWarpsPerBlock = 4;

  // Steps of the golden ratio give neighbouring blocks, and those of any stride, different bits.
  WARPSAN_HD void Add(uint32_t block) { bits_ |= 1U << (block * 0x9E3779B9U >> 27); }

  WARPSAN_HD int size() const { return CountLanes(bits_); }
  WARPSAN_HD bool is_full() const { return size() >= kBlocks; }

 private:
  static constexpr int kBlocks = 8;

  uint32_t bits_ = 0;
};

// One lane's tally of its peers.
class Coverage {
 public:
  // `lanes` are those of `witness`, at `node`, that have the address; `ordered` is a part of them.
  WARPSAN_HD void Add(const Access& access, int lane, Node node, const Witness& witness,
                      LaneMask lanes, LaneMask ordered, bool same_value) {
    const Protocols protocols =
        access.knowledge != nullptr ? access.knowledge->protocols() : Protocols{};
    if (!protocols.order_blocks) {
      const uint32_t block =
          access.pipeline != nullptr ? access.pipeline->ClusterOf(witness.block) : witness.block;
      if (seen_block_ && block != block_) covered_ = true;
      seen_block_ = true;
      block_ = block;
    } else if (witness.block != access.block && ordered != lanes) {
      AddToCrowd(access, node, witness);
    }
    if (witness.block == access.block) {
      if (access.pipeline == nullptr) {
        AddWithinBlock(access, witness, protocols, ordered != lanes);
      } else if (access.type.via() == Via::kMma && witness.time == access.stamp) {
        covered_ = true;  // By another warp's record of the same group.
      }
      const bool same_thread = witness.warp == access.warp && HasLane(lanes, lane);
      if (same_thread && same_value && witness.time >= access.clock->now()) covered_ = true;
    }

    if (ordered == 0) return;
    sole_ = {replaces_ || spared_ != 0 ? 0 : node, ordered};
    if (same_value || spared_ != 0) replaces_ = true;
    if (!same_value && (spared_ == 0 || witness.time > spared_time_)) {
      spared_ = node;
      spared_time_ = witness.time;
    }
  }

  // Whether the lane's access needs no witness of its own.
  WARPSAN_HD bool covered() const { return covered_ || (crowded() && oldest_ == 0); }

  // Whether its witness replaces any: all those ordered before it, but for spared(); and evicted().
  WARPSAN_HD bool replaces() const { return replaces_ || evicted() != 0; }
  WARPSAN_HD Node spared() const { return spared_; }
  WARPSAN_HD Node evicted() const { return crowded() && !covered_ ? oldest_ : 0; }

  // If it replaces any: the one witness that is ordered before it. Its node is 0 if there is more
  // to replace.
  struct Sole {
    Node node;
    LaneMask lanes;
  };
  WARPSAN_HD Sole sole() const { return evicted() == 0 ? sole_ : Sole{}; }

 private:
  WARPSAN_HD bool crowded() const { return blocks_.is_full(); }

  WARPSAN_HD void AddToCrowd(const Access& access, Node node, const Witness& witness) {
    blocks_.Add(witness.block);
    if (access.knowledge->MayFollow(witness) && (oldest_ == 0 || witness.time < oldest_time_)) {
      oldest_ = node;
      oldest_time_ = witness.time;
    }
  }

  WARPSAN_HD void AddWithinBlock(const Access& access, const Witness& witness, Protocols protocols,
                                 bool unordered) {
    // Volatile accesses race only within a warp, so other warps cannot stand in for this one.
    if (!access.clock->InThisEpoch(witness.time) || access.type.is_volatile()) return;
    const bool signals_order = protocols.order_warps;
    const bool keeps_all = access.shared || protocols.named_barriers;
    if (signals_order && (keeps_all || !unordered || witness.warp == access.warp)) return;
    warps_ |= 1U << witness.warp;
    if (CountLanes(warps_) >= (signals_order ? Crowd::kWarpsPerBlock : 2)) covered_ = true;
  }

  uint32_t block_ = 0;
  Crowd blocks_;
  uint32_t warps_ = 0;
  Sole sole_ = {};
  Node spared_ = 0;
  Time spared_time_ = 0;
  Node oldest_ = 0;  // Of the crowd's witnesses that may be ordered before the access.
  Time oldest_time_ = 0;
  bool seen_block_ = false;
  bool covered_ = false;
  bool replaces_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_COVERAGE_H_
