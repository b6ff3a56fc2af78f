// Runs in which loads are marked from the start.

#ifndef WARPSAN_TESTS_ENGINE_MARKING_H_
#define WARPSAN_TESTS_ENGINE_MARKING_H_

#include <algorithm>

#include "tests/engine/engine_run.h"

namespace warpsan {

inline WorkspaceSizes MarkingAtOnce(WorkspaceSizes sizes) {
  sizes.read_shadow_bytes = 0;
  return sizes;
}

inline bool WroteMarkedLine(const EngineRun& run) {
  return std::ranges::any_of(run.ended,
                             [](const EndedLaunch& end) { return end.progress.wrote_marked_line; });
}

// Only a footprint shows that.
inline bool HasMarks(const EngineRun& run) {
  return std::ranges::any_of(run.ended, [](const EndedLaunch& launch) {
    return !launch.footprint.empty() && launch.footprint.back().site == kMarkedSite;
  });
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_MARKING_H_
