// Data that nobody writes cannot race, but only the end of a launch shows which data that is. So
// once the shadow has passed its allowance, loads of what looks read-only leave a mark on their
// line and no witness. If the guess was right, that loses nothing. mark_review.h finds out.

#ifndef WARPSAN_SHADOW_MARKER_H_
#define WARPSAN_SHADOW_MARKER_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/pass.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/read_marks.h"
#include "shadow/record.h"
#include "shadow/sites.h"

namespace warpsan {

// Each method is run by one thread, but for MarkLanes.
class Marker {
 public:
  WARPSAN_HD Marker(const Pass& pass, LaunchState& launch)
      : pass_(pass), launch_(launch), marks_(pass.pool, launch) {}

  // Whether the load that `code` makes at `site` is to be marked. `address` is one of its own.
  WARPSAN_HD bool Takes(CodeIndex code, Site site, uint64_t address) const {
    return IsDue() && Suits(code, site, address);
  }

  // The same for any access of global memory that is in the kernel's body.
  WARPSAN_HD bool Takes(const Record& record) const {
    if (!IsLoad(static_cast<Operation>(record.operation)) || !IsDue()) return false;
    const CodeIndex code = pass_.code.Find(launch_, record.pc);
    return Suits(code, code, pass_.batch.ring.AddressOf(record, FirstLane(record.lanes)));
  }

  // These two return those of `lanes` that need witnesses after all.
  WARPSAN_HD LaneMask MarkRuns(const Record& record, LaneMask lanes) const {
    ForEachLineRun(pass_.batch.ring, record, [&](const LineRun& run) {
      if ((run.lanes & lanes) != 0 && Mark(run.line)) lanes &= ~run.lanes;
    });
    return lanes;
  }

  // Uniform.
  template <typename AddressOf>
  WARPSAN_HD LaneMask MarkLanes(LaneMask lanes, AddressOf address_of) const {
    return LanesWhere(lanes, [&](int lane) { return !Mark(address_of(lane) / kLineBytes); });
  }

 private:
  WARPSAN_HD bool IsDue() const {
    const Pool& pool = pass_.pool;
    const uint32_t allowed = pass_.read_allowance.chunks;
    // The first test spares most passes a read that cannot be cached.
    return pool.chunks > allowed && pass_.optimizations.Has(Optimization::kReadMarks) &&
           FreeChunks{pool.counts->listed, LoadFresh(&pool.counts->taken)}.InUseOf(pool.chunks) >=
               allowed;
  }

  // A small table costs little, and is the likeliest to be overwritten once it has been used. And a
  // flag may be another launch's, which only its witness can show.
  WARPSAN_HD bool Suits(CodeIndex code, Site site, uint64_t address) const {
    return !launch_.in_place_loads.Has(code) && !launch_.in_place_loads.Has(site) &&
           !pass_.code.instructions[code].traits.polled &&
           marks_.CountRegions(code, address) >= pass_.read_allowance.least_regions;
  }

  WARPSAN_HD bool Mark(uint64_t line) const {
    return GlobalShadow::Holds(line * kLineBytes) &&
           !GlobalShadow::IsWritten(pass_.pool, pass_.code, launch_, line) && marks_.Add(line);
  }

  const Pass& pass_;
  LaunchState& launch_;
  ReadMarks marks_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_MARKER_H_
