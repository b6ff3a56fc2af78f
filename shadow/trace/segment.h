// A segment is the records that one block or cluster has in a batch, in order of time.

#ifndef WARPSAN_SHADOW_TRACE_SEGMENT_H_
#define WARPSAN_SHADOW_TRACE_SEGMENT_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"

namespace warpsan {

// What is left to do of a segment.
struct SegmentTask {
  static constexpr uint32_t kDone = ~uint32_t{0};

  WARPSAN_HD bool IsFor(Variant worker) const {
    return needs != kDone && static_cast<Variant>(variant) == worker;
  }

  uint32_t position : 30;  // Of its next record.
  uint32_t variant : 2;
  uint32_t needs;  // How far the SignalGate has to advance before it can go on; or kDone.
  Node state;      // That of its block, once a worker has started on it.
};

// A place in a segment. FindNext is collective.
class Segment {
 public:
  WARPSAN_HD Segment(const SortedBatch& batch, uint32_t position)
      : batch_(batch), key_(batch.keys[position]), position_(position) {}

  WARPSAN_HD const SortedBatch& batch() const { return batch_; }
  WARPSAN_HD uint32_t position() const { return position_; }

  WARPSAN_HD bool Holds(uint32_t position) const {
    return position < batch_.claimed && batch_.keys[position] == key_;
  }
  WARPSAN_HD bool at_end() const { return !Holds(position_); }
  WARPSAN_HD void Next(uint32_t records = 1) { position_ += records; }

  WARPSAN_HD const Record& record() const { return batch_.RecordAt(position_); }
  WARPSAN_HD uint32_t index_in_batch(uint32_t ahead = 0) const {
    return batch_.indices[position_ + ahead];
  }

  // The next record of any of these lanes of the current record's block, if it is near and in this
  // batch; or null.
  WARPSAN_HD const Record* FindNext(int warp, LaneMask lanes) const {
    constexpr uint32_t kReach = 1024;
    const uint32_t block = record().block;
    for (uint32_t start = position_ + 1; start - position_ < kReach && Holds(start);
         start += kLanes) {
      const LaneMask found = LanesWhere(kAllLanes, [&](int lane) {
        if (!Holds(start + lane)) return false;
        const Record& record = batch_.RecordAt(start + lane);
        return record.block == block && record.warp == warp && (record.lanes & lanes) != 0;
      });
      if (found != 0) return &batch_.RecordAt(start + FirstLane(found));
    }
    return nullptr;
  }

 private:
  const SortedBatch& batch_;
  uint64_t key_;
  uint32_t position_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_SEGMENT_H_
