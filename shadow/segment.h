// A place in the records that one block or cluster has in a batch.

#ifndef WARPSAN_SHADOW_SEGMENT_H_
#define WARPSAN_SHADOW_SEGMENT_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"

namespace warpsan {

// All methods are uniform.
class Segment {
 public:
  // `position` is that of a record in the sorted batch.
  WARPSAN_HD Segment(const Pass& pass, uint32_t position)
      : pass_(pass), key_(pass.keys[position]), position_(position) {}

  WARPSAN_HD uint32_t position() const { return position_; }
  WARPSAN_HD bool at_end() const { return !Holds(position_); }
  WARPSAN_HD void Next() { ++position_; }

  WARPSAN_HD const Record& record() const { return RecordAt(position_); }
  WARPSAN_HD uint32_t index_in_batch() const { return pass_.order[position_]; }

  // Counts its records among the next 32, and starts them on their way to the cache.
  WARPSAN_HD int LookAhead() const {
    return CountLanes(LanesWhere(kAllLanes, [&](int lane) {
      if (!Holds(position_ + lane)) return false;
      const Record& record = RecordAt(position_ + lane);
      for (uint32_t unit = 0; unit < record.payload_units(); ++unit) {
        Prefetch(pass_.batch.ring.Payload<char>(record.payload + unit, 0));
        Prefetch(pass_.batch.ring.Payload<char>(record.payload + unit, kPayloadUnitBytes / 2));
      }
      return true;
    }));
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
        const Record& record = RecordAt(start + lane);
        return record.block == block && record.warp == warp && (record.lanes & lanes) != 0;
      });
      if (found != 0) return &RecordAt(start + FirstLane(found));
    }
    return nullptr;
  }

 private:
  WARPSAN_HD bool Holds(uint32_t position) const {
    return position < pass_.batch.claimed && pass_.keys[position] == key_;
  }

  WARPSAN_HD const Record& RecordAt(uint32_t position) const {
    return *pass_.batch.ring.RecordAt(pass_.batch.tail.record + pass_.order[position]);
  }

  const Pass& pass_;
  uint64_t key_;
  uint32_t position_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SEGMENT_H_
