// Splits a record's access into runs: consecutive active lanes whose addresses lie in one line.

#ifndef WARPSAN_SHADOW_TRACE_LINE_RUNS_H_
#define WARPSAN_SHADOW_TRACE_LINE_RUNS_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"

namespace warpsan {

inline constexpr uint32_t kWordsPerLine = 32;
inline constexpr uint32_t kWordBytes = kLineBytes / kWordsPerLine;

// One bit for each word of a line that `size` bytes at `offset` overlap, if they are aligned.
WARPSAN_HD uint32_t WordsAt(uint32_t offset, uint32_t size) {
  return ((1U << (size + kWordBytes - 1) / kWordBytes) - 1) << offset / kWordBytes;
}

struct LineRun {
  uint64_t line;
  LaneMask lanes;
  uint32_t words;
  int origin;     // The offset in the line of lane 0, were the first lane's neighbours next to it.
  bool is_dense;  // All its lanes have that origin.
  bool repeats_word;
  bool is_aligned;  // Otherwise some of its lanes fault.
};

// The run that starts at the first of `lanes`, which are all of the record's from there on.
WARPSAN_HD LineRun FirstRunOf(const RingView& ring, const Record& record, LaneMask lanes) {
  const uint32_t size = record.size();
  int lane = FirstLane(lanes);
  uint64_t address = ring.AddressOf(record, lane);
  auto offset = static_cast<uint32_t>(address % kLineBytes);
  LineRun run = {.line = address / kLineBytes,
                 .origin = static_cast<int>(offset - lane * size),
                 .is_dense = true,
                 .is_aligned = (offset & (size - 1)) == 0};
  // The commonest case needs no look at each lane.
  if (record.is_affine() && record.stride == 1 && record.lanes == kAllLanes && size >= kWordBytes &&
      run.is_aligned) {
    const uint32_t room = (kLineBytes - offset) >> record.size_log;
    const uint32_t left = kLanes - lane;
    const uint32_t count = room < left ? room : left;
    run.lanes = kAllLanes >> (kLanes - count) << lane;
    run.words = ~0U >> (32 - count * size / kWordBytes) << offset / kWordBytes;
    return run;
  }
  while (address / kLineBytes == run.line) {
    offset = static_cast<uint32_t>(address % kLineBytes);
    const uint32_t words = WordsAt(offset, size);
    run.lanes |= LaneBit(lane);
    run.is_dense &= static_cast<int>(offset - lane * size) == run.origin;
    run.repeats_word |= (run.words & words) != 0;
    run.is_aligned &= (offset & (size - 1)) == 0;
    run.words |= words;
    if (run.lanes == lanes) break;
    lane = FirstLane(lanes & ~run.lanes);
    address = ring.AddressOf(record, lane);
  }
  return run;
}

// Run by one lane. The threads of a warp visit together, however long their runs are.
template <typename Visitor>
WARPSAN_HD void ForEachLineRun(const RingView& ring, const Record& record, Visitor visit) {
  for (LaneMask rest = record.lanes; rest != 0;) {
    const LineRun run = FirstRunOf(ring, record, rest);
    rest &= ~run.lanes;
    visit(run);
  }
}

// Tells whether a record's runs are worth a witness each.
class RunCounter {
 public:
  WARPSAN_HD explicit RunCounter(const Record& record)
      : runs_left_(CountLanes(record.lanes) / kLeastLanesPerRun) {}

  WARPSAN_HD void Add(const LineRun& run) { runs_left_ = run.is_dense ? runs_left_ - 1 : -1; }

  // Of those so far.
  WARPSAN_HD bool are_long() const { return runs_left_ >= 0; }

 private:
  // On average. Shorter runs would crowd their lines.
  static constexpr int kLeastLanesPerRun = 4;

  int runs_left_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_LINE_RUNS_H_
