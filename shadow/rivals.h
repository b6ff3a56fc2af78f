// Before the sieve leaves a witness of an access, it asks whether one of an earlier batch could
// race with it. That is then for a worker to judge.

#ifndef WARPSAN_SHADOW_RIVALS_H_
#define WARPSAN_SHADOW_RIVALS_H_

#include <cstdint>

#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/packed_witnesses.h"
#include "shadow/pass.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/scattered_loads.h"
#include "shadow/sieve_tables.h"
#include "shadow/witness.h"

namespace warpsan {

// Of a run of an access of that type. Run by one thread, and not while any witness is added.
WARPSAN_HD bool HasRival(const Pass& pass, LaunchState& launch, AccessType type,
                         const LineRun& run) {
  constexpr int kWordBytes = LineRun::kWordBytes;
  const Pool& pool = pass.pool;
  const int start = FirstLane(run.words) * kWordBytes;
  const int end = (LastLane(run.words) + 1) * kWordBytes;
  const bool writes = !type.is_load();
  const auto is_no_rival = [&](const Witness& other) {
    if (writes && other.type.is_load()) launch.in_place_loads.Add(other.site);
    return !MayConflict(other.type, type) || AreFlags(other.type, type) ||
           other.LanesOverlapping(start, end - start) == 0;
  };
  const PackedWitnesses packed(pool, pass.code, launch);
  const ScatteredLoads scattered(pool, pass.code, launch);
  // A load need not unpack those of a line that has no store.
  if (((writes || packed.HasStore(run.line)) && !packed.ForEach(run.line, is_no_rival)) ||
      (writes && !scattered.ForEach(run.line * kLineBytes, kLineBytes, is_no_rival))) {
    return true;
  }
  const Line line = GlobalShadow::PeekLine(pool, launch, run.line);
  if (!writes && !line.written) return false;
  const auto has_rival = [&](Node node) {
    for (Witness other{}; node != 0; node = other.next) {
      other = *pool.At<Witness>(node);
      if (!is_no_rival(other)) return true;
    }
    return false;
  };
  const Node* heads = pool.At<GranuleLists>(line.granules)->heads;
  for (int granule = start >> kGranuleLog; line.granules != 0 && granule << kGranuleLog < end;
       ++granule) {
    if (has_rival(heads[granule])) return true;
  }
  return has_rival(line.wide);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RIVALS_H_
