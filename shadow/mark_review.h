// What a finished launch's read marks come to. A marked line that was written may hide a race. The
// others hide none within the launch, and go into its footprint.

#ifndef WARPSAN_SHADOW_MARK_REVIEW_H_
#define WARPSAN_SHADOW_MARK_REVIEW_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/footprint.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/read_marks.h"

namespace warpsan {

namespace mark_review_internal {

// `lines` are the page's words of ReadMarks::Lines. Run by one thread.
WARPSAN_HD void ListPage(const FootprintList& list, const LaunchState& launch, uint64_t page,
                         const uint32_t* lines) {
  PageUse use = {
      .page = page, .launch = launch.tag, .site = kMarkedSite, .type = TypeOfMarks(), .masks = 1};
  LaneMask any = 0;
  for (uint32_t group = 0; group < kLineGroups; ++group) any |= use.lines[group] = lines[group];
  if (any == 0) return;
  if (const AtomicWord mask = list.Add(use); mask != 0)
    list.units[mask] = {~AtomicWord{0}, ~AtomicWord{0}};
}

}  // namespace mark_review_internal

// Does nothing unless the chunk has the marks of a finished launch. Uniform.
WARPSAN_HD void ReviewMarks(const Pass& pass, uint32_t chunk) {
  const Pool& pool = pass.pool;
  if ((pool.pages[chunk] & ReadMarks::kPageMark) == 0) return;
  LaunchState& launch = *pass.launches.Find(pool.owners[chunk].id());
  if (launch.finished_blocks < launch.blocks) return;
  const uint64_t first = pool.pages[chunk] - ReadMarks::kPageMark - 1;
  const uint32_t* words = pool.At<ReadMarks::Lines>(chunk * kNodesPerChunk)->words;
  for (uint32_t word = 0; word < ReadMarks::Lines::kWords; ++word) {
    ForLanes(words[word], [&](int lane) {
      const uint64_t line = first * kLinesPerChunk + uint64_t{word} * kLanes + lane;
      if (GlobalShadow::IsWritten(pool, pass.code, launch, line)) launch.wrote_marked_line = true;
    });
  }
  ForLanes(launch.wants_footprint ? kAllLanes : 0, [&](int lane) {
    for (size_t page = lane; page < ReadMarks::kPagesPerChunk; page += kLanes) {
      mark_review_internal::ListPage(pass.footprints, launch, first + page,
                                     words + page * kLineGroups);
    }
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_MARK_REVIEW_H_
