// The accesses of global memory that the shadow has no room for.
//
// Where signals can order threads, no few peers stand for the rest: a later access may follow all
// but one. Lists of them all would take each new peer longer to walk. So past a *crowd* of peers an
// access goes to this log instead, and marks its line. An access that conflicts with a witness of
// such a line *asks* here too, and host/engine/crowd_review.h compares the two.

#ifndef WARPSAN_SHADOW_WITNESS_CROWD_LOG_H_
#define WARPSAN_SHADOW_WITNESS_CROWD_LOG_H_

#include <cstdint>

#include "shadow/simt/shared_log.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

struct CrowdEntry {
  Witness access;  // With listed values, these are not known.
  uint64_t line;
  uint32_t launch;
  uint16_t crowded_since;  // Of a question: as its line has it. Otherwise 0.
  View view;               // Of a question.
};
static_assert(sizeof(CrowdEntry) == 64);

struct CrowdLog : SharedLog<CrowdEntry> {
  // ShadowLine::crowded_since counts in steps of so much time, from 1.
  static constexpr uint32_t kTimePerStep = (1 << 16) + 2;

  // Whether the log may have an access of the line that conflicts with one of this type.
  WARPSAN_HD static bool Concerns(const ShadowLine& line, AccessType type) {
    return line.crowded_since != 0 && (line.crowd_writes || !type.is_load());
  }

  // Run by one lane.
  WARPSAN_HD void Drop(const LaunchDescription& launch, uint64_t number, ShadowLine& line,
                       const Witness& access) const {
    if (line.crowded_since == 0) line.crowded_since = access.time / kTimePerStep + 1;
    if (!access.type.is_load()) line.crowd_writes = true;
    AppendAlone({access, number, launch.tag});
  }
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_CROWD_LOG_H_
