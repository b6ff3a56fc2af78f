// Keeps the analysis of blocks that order each other in the order of cause and effect.
//
// A witness may be replaced by a later access only if nothing between the two is still to come. So
// a block goes on from an observation only when every earlier signal of the batch, and with it all
// that led up to that signal, has been analysed.

#ifndef WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_GATE_H_
#define WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_GATE_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/plan.h"

namespace warpsan {

// The workers of each Variant run on their own, and wait only for the signals of their launches.
struct SignalGate {
  struct alignas(16) Flags {
    uint64_t low, high;
  };
  // For each variant with signals, no record before this index is pending. It starts zeroed.
  struct Fronts {
    uint32_t settled[2];
  };

  // `pending` is read this far past the end of the batch.
  static constexpr uint32_t kStride = kLanes * sizeof(Flags);

  // What `pending` holds for a signal of such a launch.
  WARPSAN_HD static uint8_t FlagOf(Variant variant) { return static_cast<uint8_t>(variant); }

  // The record at `index` of the batch has been analysed. Collective.
  WARPSAN_HD void Settle(uint32_t index) const {
    Once([&] {
      if (pending[index] != 0) StoreRelease(&pending[index], uint8_t{0});
    });
  }

  // Returns how many of the batch's first records hold no pending signal, looking no further than
  // `enough` needs. Collective.
  WARPSAN_HD uint32_t Advance(Variant variant, uint32_t enough) const {
    const uint64_t mask = FlagOf(variant) * 0x0101010101010101;
    uint32_t* const settled = &fronts->settled[variant == Variant::kSignals ? 0 : 1];
    const uint32_t known = OnceForAll([&] { return LoadFresh(settled); });
    uint32_t count = known;
    while (count < enough) {
      const uint32_t start = count - count % sizeof(Flags);
      PerLane<uint32_t> first;
      const LaneMask blocked = LanesWhere(kAllLanes, [&](int lane) {
        Flags flags = LoadFresh(reinterpret_cast<const Flags*>(pending + start) + lane);
        flags = {flags.low & mask, flags.high & mask};
        first[lane] = start + lane * sizeof(Flags);
        if (flags.low == 0) first[lane] += sizeof(flags.low);
        const uint64_t word = flags.low != 0 ? flags.low : flags.high;
        const auto half = static_cast<uint32_t>(word);
        first[lane] += half != 0 ? FirstLane(half) / 8 : 4 + FirstLane(word >> 32) / 8;
        return word != 0;
      });
      count = blocked == 0 ? start + kStride : ValueOfLane(first, FirstLane(blocked));
      if (blocked != 0) break;
    }
    if (count > known) Once([&] { AtomicMax(settled, count); });
    return count > known ? count : known;
  }

  uint8_t* pending;  // For each record of the batch, not 0 while it is a signal to be analysed.
  Fronts* fronts;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_GATE_H_
