// What a finished launch's read marks come to. A marked line that was written may hide a race. The
// others hide none within the launch, and go into its footprint.

#ifndef WARPSAN_SHADOW_WITNESS_MARK_REVIEW_H_
#define WARPSAN_SHADOW_WITNESS_MARK_REVIEW_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/witness/footprint.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/read_marks.h"
#include "shadow/witness/witness.h"

namespace warpsan {

namespace mark_review_internal {

// `lines` are the page's words of ReadMarks::Lines. Run by one lane.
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

// Whether one of the chunk's lines was both read and written. Collective.
WARPSAN_HD bool HasOverwrittenLine(const Pool& pool, uint32_t chunk) {
  return LanesWhere(kAllLanes, [&](int lane) {
           bool found = false;
           for (uint32_t index = lane; index < kLinesPerChunk; index += kLanes) {
             const ShadowLine& line = pool.At<ShadowLine>(FirstNodeOf(chunk))[index];
             if (!line.written) continue;
             ForEachWitnessOfLine(pool, line,
                                  [&](const Witness& witness) { found |= witness.type.is_load(); });
           }
           return found;
         }) != 0;
}

}  // namespace mark_review_internal

// Does nothing unless the chunk has lines or marks of a finished launch with marks. Collective.
WARPSAN_HD void ReviewMarks(const Pool& pool, const LaunchTable& launches,
                            const FootprintList& list, uint32_t chunk) {
  if (pool.pages[chunk] == 0) return;
  LaunchState& launch = *launches.Find(pool.owners[chunk].tag());
  if (!launch.has_finished() || launch.progress.global.marks == 0) return;
  if ((pool.pages[chunk] & ReadMarks::kPageMark) == 0) {
    if (!mark_review_internal::HasOverwrittenLine(pool, chunk)) return;
    return Once([&] { launch.progress.works_in_place = true; });
  }
  const uint64_t first = pool.pages[chunk] - ReadMarks::kPageMark - 1;
  const uint32_t* words = pool.At<ReadMarks::Lines>(FirstNodeOf(chunk))->words;
  for (uint32_t word = 0; word < ReadMarks::Lines::kWords; ++word) {
    ForLanes(words[word], [&](int lane) {
      const uint64_t line = first * kLinesPerChunk + uint64_t{word} * kLanes + lane;
      if (GlobalShadow::PeekLine(pool, launch, line).written)
        launch.progress.wrote_marked_line = true;
    });
  }
  ForLanes(launch.in_batch.wants_footprint ? kAllLanes : 0, [&](int lane) {
    for (size_t page = lane; page < ReadMarks::kPagesPerChunk; page += kLanes) {
      mark_review_internal::ListPage(list, launch, first + page, words + page * kLineGroups);
    }
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_MARK_REVIEW_H_
