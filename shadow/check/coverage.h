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
// memory does under named barriers. Otherwise that keeps a crowd of several blocks and warps, and
// the rest go to the CrowdLog. In a pipelined launch clusters take the place of blocks, and within
// one every warp is kept.

#ifndef WARPSAN_SHADOW_CHECK_COVERAGE_H_
#define WARPSAN_SHADOW_CHECK_COVERAGE_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/happens_before.h"
#include "shadow/order/block_clock.h"
#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/protocols.h"
#include "shadow/trace/time.h"
#include "shadow/witness/peers.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Picks, along one lane's lists, the witnesses that may stand in for its access and it for them.
//
// An unrolled loop can touch one address from hundreds of sites. So past the first few, all
// witnesses of the same type count as one site's. A race is then still found, though not with each
// of those sites.
template <Variant kVariant>
class PeerFinder {
 public:
  WARPSAN_HD PeerFinder(const HappensBefore<kVariant>& order, const Access& access, int lane)
      : order_(order), access_(access), lane_(lane) {}

  // The lanes of the witness that are peers. To be asked of each witness, in list order.
  WARPSAN_HD LaneMask PeersIn(const Witness& witness) {
    if (!IsAlike(witness)) return 0;
    const LaneMask lanes = access_.Overlapping(witness, lane_);
    return lanes != 0 && (++alike_ > kWitnessesKeptBySite || witness.site == access_.site) ? lanes
                                                                                           : 0;
  }

  // Those of the `peers` that the access makes needless.
  WARPSAN_HD LaneMask Superseded(const Witness& witness, LaneMask peers) const {
    LaneMask superseded = ~order_.Unordered(access_, lane_, witness, peers);
    // A thread's asynchronous operations of one site are complete no later than its next one.
    if (kVariant == Variant::kPipelines && access_.type.is_async() &&
        witness.block == access_.block && witness.warp == access_.warp) {
      superseded |= access_.type.is_spread() ? kAllLanes : LaneBit(lane_);
    }
    return peers & superseded;
  }

 private:
  static constexpr int kWitnessesKeptBySite = 16;

  WARPSAN_HD bool IsAlike(const Witness& witness) const {
    const AccessType type = access_.type;
    // Volatile accesses race within a warp only, so a signal lets no other warp's replace them.
    if (kVariant != Variant::kBarriers && type.is_volatile() && witness.block == access_.block &&
        witness.warp != access_.warp && order_.clock().InThisEpoch(witness.time)) {
      return false;
    }
    if (!(witness.type == type)) return false;
    // Where a copy completes means nothing to another cluster.
    if (kVariant == Variant::kPipelines && type.has_origin() &&
        order_.ClusterOf(witness.block) != order_.ClusterOf(access_.block)) {
      return true;
    }
    return type.has_value() || witness.data == access_.DataOf(lane_);
  }

  const HappensBefore<kVariant>& order_;
  const Access& access_;
  int lane_;
  int alike_ = 0;
};

// What one lane has learnt from its peers: whether it needs a witness, and which that replaces.
class Coverage {
 public:
  struct Peer {
    Node node;
    LaneMask lanes;       // Those of its witness that have the address.
    LaneMask superseded;  // A part of them.
    bool same_value;
  };

  template <Variant kVariant>
  WARPSAN_HD void Add(const HappensBefore<kVariant>& order, const Access& access, int lane,
                      const Witness& witness, Peer peer) {
    const bool unordered = peer.superseded != peer.lanes;
    if (!order.protocols().order_blocks) {
      clusters_.Add(order.ClusterOf(witness.block));
    } else if (witness.block != access.block && unordered) {
      crowd_.Add(witness.block);
    }
    if (witness.block == access.block) {
      if (kVariant != Variant::kPipelines)
        AddWithinBlock(order.clock(), order.protocols(), access, witness, unordered);
      const bool same_thread = witness.warp == access.warp && HasLane(peer.lanes, lane);
      if (same_thread && peer.same_value && witness.time >= order.clock().now()) covered_ = true;
      has_met_own_turn_ |= same_thread && HasLane(peer.superseded, lane);
    }
    if (peer.superseded != 0) AddSuperseded(peer, witness.time);
  }

  // Whether the lane's access needs no witness of its own.
  WARPSAN_HD bool covered() const { return has_cover() || is_crowded_out(); }
  // Whether that is only for want of room.
  WARPSAN_HD bool is_crowded_out() const {
    return !has_cover() && (crowd_.is_full() || has_crowd_of_warps_);
  }

  // Whether it has met an access of its own thread that it replaces.
  WARPSAN_HD bool has_met_own_turn() const { return has_met_own_turn_; }

  // Whether its witness replaces any: all that it supersedes, but for spared().
  WARPSAN_HD bool replaces() const { return replaces_; }
  WARPSAN_HD Node spared() const { return spared_; }

  // If it replaces any: the one witness that it supersedes. Its node is 0 if there is more to
  // replace.
  struct Sole {
    Node node;
    LaneMask lanes;
  };
  WARPSAN_HD Sole sole() const { return sole_; }

 private:
  WARPSAN_HD bool has_cover() const { return covered_ || clusters_.are_found(); }

  WARPSAN_HD void AddSuperseded(Peer peer, Time time) {
    sole_ = {replaces_ || spared_ != 0 ? kNoNode : peer.node, peer.superseded};
    if (peer.same_value || spared_ != 0) replaces_ = true;
    if (!peer.same_value && (spared_ == 0 || time > spared_time_)) {
      spared_ = peer.node;
      spared_time_ = time;
    }
  }

  WARPSAN_HD void AddWithinBlock(const BlockClock& clock, Protocols protocols, const Access& access,
                                 const Witness& witness, bool unordered) {
    // Volatile accesses race only within a warp, so other warps cannot stand in for this one.
    if (!clock.InThisEpoch(witness.time) || access.type.is_volatile()) return;
    const bool signals_order = protocols.order_warps;
    const bool keeps_all = access.shared || protocols.named_barriers;
    if (signals_order && (keeps_all || !unordered || witness.warp == access.warp)) return;
    warps_ |= 1U << witness.warp;
    if (signals_order) {
      has_crowd_of_warps_ = CountLanes(warps_) >= Crowd::kWarpsPerBlock;
    } else if (CountLanes(warps_) >= 2) {
      covered_ = true;
    }
  }

  TwoBlocks clusters_;
  Crowd crowd_;
  uint32_t warps_ = 0;
  Sole sole_ = {};
  Node spared_{};
  Time spared_time_{};
  bool has_crowd_of_warps_ = false;
  bool has_met_own_turn_ = false;
  bool covered_ = false;
  bool replaces_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_COVERAGE_H_
