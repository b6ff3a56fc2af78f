// Keeps the analysis of blocks that order each other in the order of cause and effect.
//
// A witness may be replaced by a later access only if nothing between the two is still to come. So
// a block goes on from an observation only when every earlier signal of the batch, and with it all
// that led up to that signal, has been analysed.

#ifndef WARPSAN_SHADOW_SIGNAL_GATE_H_
#define WARPSAN_SHADOW_SIGNAL_GATE_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/portable.h"

namespace warpsan {

struct SignalGate {
  struct alignas(16) Flags {
    uint64_t low, high;
  };
  // `pending` is read this far past the end of the batch.
  static constexpr uint32_t kStride = kLanes * sizeof(Flags);

  // The record at `index` of the batch has been analysed. Uniform.
  WARPSAN_HD void Settle(uint32_t index) const {
    Once([&] {
      if (pending[index] != 0) StoreRelease(&pending[index], uint8_t{0});
    });
  }

  // Returns how many of the batch's first records hold no pending signal, looking no further than
  // `enough` needs. Uniform.
  WARPSAN_HD uint32_t Advance(uint32_t enough) const {
    const uint32_t known = OnceForAll([&] { return LoadFresh(settled); });
    uint32_t count = known;
    while (count < enough) {
      const uint32_t start = count - count % sizeof(Flags);
      PerLane<uint32_t> first;
      const LaneMask blocked = LanesWhere(kAllLanes, [&](int lane) {
        const Flags flags = LoadFresh(reinterpret_cast<const Flags*>(pending + start) + lane);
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

  uint8_t* pending;   // For each record of the batch, whether it is a signal yet to be analysed.
  uint32_t* settled;  // No record before this one is.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIGNAL_GATE_H_
