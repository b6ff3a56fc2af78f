// What some threads, or a barrier, know of the progress of each warp of their cluster.

#ifndef WARPSAN_SHADOW_VECTOR_CLOCK_H_
#define WARPSAN_SHADOW_VECTOR_CLOCK_H_

#include <cstdint>

#include "shadow/block_clock.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/stream.h"

namespace warpsan {

// Covers what all lanes of a warp did before `all`, and what `lanes` did before `some`.
struct Progress {
  WARPSAN_HD static Progress Of(LaneMask lanes, Time until) {
    return lanes == kAllLanes ? Progress{until, 0, 0} : Progress{0, until, lanes};
  }

  WARPSAN_HD LaneMask LanesPast(Time time) const {
    return time < all ? kAllLanes : time < some ? lanes : 0;
  }
  WARPSAN_HD bool empty() const { return all == 0 && lanes == 0; }

  // Two groups of lanes both get the later of their times, which claims too much.
  WARPSAN_HD Progress Joined(Progress other) const {
    const Time whole = all > other.all ? all : other.all;
    const LaneMask part = (some > whole ? lanes : 0) | (other.some > whole ? other.lanes : 0);
    const Time latest = part == 0 ? 0 : some > other.some ? some : other.some;
    return part == kAllLanes ? Progress{latest, 0, 0} : Progress{whole, latest, part};
  }

  // What is left of it for these lanes alone.
  WARPSAN_HD Progress Among(LaneMask chosen) const {
    const LaneMask part = lanes & chosen;
    return Of(chosen, all).Joined(Of(part, part != 0 ? some : 0));
  }

  Time all;
  Time some;
  LaneMask lanes;
};

// Slots for a block's mbarriers. Slot 0 is none: its time tells that the block has started.
inline constexpr uint32_t kBarrierSlots = 128;

// A clock is a node that lists a sheet for each rank. A sheet has a Progress for each of the
// launch's streams and each warp. After those it has a time for each slot: the copies that were
// attached to that mbarrier before then are complete.
//
// It is small, so that a loop can have a copy of it in registers.
class VectorClocks {
 public:
  WARPSAN_HD VectorClocks(const Pool& pool, const LaunchState& launch)
      : nodes_(pool.At<NodeBytes>(0)),
        streams_(launch.protocols.streams),
        ranks_(launch.cluster.size()),
        warps_((launch.threads_per_block + kLanes - 1) / kLanes),
        entries_(warps_ * CountLanes(streams_)),
        slots_(launch.protocols.attached_copies ? kBarrierSlots : 1) {}

  WARPSAN_HD uint32_t ranks() const { return ranks_; }
  WARPSAN_HD uint32_t warps() const { return warps_; }
  WARPSAN_HD bool Has(Stream stream) const { return (streams_ & StreamBit(stream)) != 0; }

  // A clock that knows nothing, or 0 if the pool is empty. Uniform.
  WARPSAN_HD_CALLED Node Make(Arena arena) const {
    const Node clock = arena.TakeZeroed(ranks_ * sizeof(Node));
    for (uint32_t rank = 0; clock != 0 && rank < ranks_; ++rank) {
      const Node sheet = arena.TakeZeroed(entries_ * sizeof(Progress) + slots_ * sizeof(Time));
      if (sheet == 0) return 0;
      Once([&] { SheetsOf(clock)[rank] = sheet; });
    }
    return clock;
  }

  WARPSAN_HD Progress Get(Node clock, uint32_t rank, Stream stream, uint32_t warp) const {
    return Has(stream) && warp < warps_ ? Sheet(clock, rank)[IndexOf(stream, warp)] : Progress{};
  }

  WARPSAN_HD void Add(Node clock, uint32_t rank, Stream stream, uint32_t warp,
                      Progress progress) const {
    if (!Has(stream) || warp >= warps_ || progress.empty()) return;
    Progress& entry = Sheet(clock, rank)[IndexOf(stream, warp)];
    entry = entry.Joined(progress);
  }

  // `slot` is 0, unless the launch attaches copies.
  WARPSAN_HD Time& Attached(Node clock, uint32_t rank, uint32_t slot) const {
    return reinterpret_cast<Time*>(Sheet(clock, rank) + entries_)[slot];
  }

  // Adds progress(rank, stream, warp) and attached(rank, slot) to `clock`. No slot after
  // `last_slot` is in use. Uniform.
  template <typename ProgressOf, typename AttachedOf>
  WARPSAN_HD void AddEach(Node clock, uint32_t last_slot, ProgressOf progress,
                          AttachedOf attached) const {
    ForLanes(kAllLanes, [&](int lane) {
      for (uint32_t index = lane; index < entries_; index += kLanes) {
        const Stream stream = StreamOfRow(index / warps_);
        const uint32_t warp = index % warps_;
        for (uint32_t rank = 0; rank < ranks_; ++rank) {
          Add(clock, rank, stream, warp, progress(rank, stream, warp));
        }
      }
      for (uint32_t slot = lane; slot < slots_ && slot <= last_slot; slot += kLanes) {
        for (uint32_t rank = 0; rank < ranks_; ++rank) {
          const Time time = attached(rank, slot);
          if (time > Attached(clock, rank, slot)) Attached(clock, rank, slot) = time;
        }
      }
    });
  }

  // Uniform.
  WARPSAN_HD_CALLED void Join(Node clock, uint32_t last_slot, Node other) const {
    const VectorClocks all = *this;
    all.AddEach(
        clock, last_slot,
        [&](uint32_t rank, Stream stream, uint32_t warp) {
          return all.Get(other, rank, stream, warp);
        },
        [&](uint32_t rank, uint32_t slot) { return all.Attached(other, rank, slot); });
  }

 private:
  static_assert(kStreams * kMaxWarps * sizeof(Progress) + kBarrierSlots * sizeof(Time) <=
                kChunkBytes - kNodeBytes);

  using NodeBytes = char[kNodeBytes];

  WARPSAN_HD Node* SheetsOf(Node clock) const { return reinterpret_cast<Node*>(nodes_ + clock); }
  WARPSAN_HD Progress* Sheet(Node clock, uint32_t rank) const {
    return reinterpret_cast<Progress*>(nodes_ + SheetsOf(clock)[rank]);
  }

  WARPSAN_HD uint32_t IndexOf(Stream stream, uint32_t warp) const {
    return CountLanes(streams_ & (StreamBit(stream) - 1)) * warps_ + warp;
  }

  WARPSAN_HD Stream StreamOfRow(uint32_t row) const {
    uint32_t rest = streams_;
    for (; row > 0; --row) rest = WithoutFirstLane(rest);
    return static_cast<Stream>(FirstLane(rest));
  }

  NodeBytes* nodes_;
  uint32_t streams_;
  uint32_t ranks_;
  uint32_t warps_;
  uint32_t entries_;
  uint32_t slots_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_VECTOR_CLOCK_H_
