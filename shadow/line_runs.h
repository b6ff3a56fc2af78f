// Splits a record's access into runs: consecutive active lanes whose addresses lie in one line.

#ifndef WARPSAN_SHADOW_LINE_RUNS_H_
#define WARPSAN_SHADOW_LINE_RUNS_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/ring.h"
#include "shadow/witness.h"

namespace warpsan {

struct LineRun {
  static constexpr uint32_t kWordBytes = kLineBytes / 32;

  uint64_t line;
  LaneMask lanes;
  uint32_t words;
  int origin;     // The offset in the line of lane 0, were the first lane's neighbours next to it.
  bool is_dense;  // All its lanes have that origin.
  bool repeats_word;
};

// Run by one thread.
template <typename Visitor>
WARPSAN_HD void ForEachLineRun(const RingView& ring, const Record& record, Visitor visit) {
  constexpr uint32_t kWordBytes = LineRun::kWordBytes;
  const uint32_t size = record.size();
  LineRun run = {};
  for (LaneMask rest = record.lanes; rest != 0; rest = WithoutFirstLane(rest)) {
    const int lane = FirstLane(rest);
    const uint64_t address = ring.AddressOf(record, lane);
    const auto offset = static_cast<uint32_t>(address % kLineBytes);
    const uint32_t words = AllBytes((size + kWordBytes - 1) / kWordBytes) * 1U
                           << offset / kWordBytes;
    const auto origin = static_cast<int>(offset - lane * size);
    if (run.lanes != 0 && run.line == address / kLineBytes) {
      run.lanes |= LaneBit(lane);
      run.is_dense &= origin == run.origin;
      run.repeats_word |= (run.words & words) != 0;
      run.words |= words;
      continue;
    }
    if (run.lanes != 0) visit(run);
    run = {address / kLineBytes, LaneBit(lane), words, origin, true, false};
  }
  if (run.lanes != 0) visit(run);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_LINE_RUNS_H_
