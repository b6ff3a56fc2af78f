// A place in the records that one block or cluster has in a batch.

#ifndef WARPSAN_SHADOW_SEGMENT_H_
#define WARPSAN_SHADOW_SEGMENT_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"

namespace warpsan {

// One of several warps that work on a segment at once.
struct Share {
  uint32_t index = 0;
  uint32_t count = 1;
};

// All methods are uniform, but for those that take a lane.
class Segment {
 public:
  // `position` is that of a record in the sorted batch.
  WARPSAN_HD Segment(const Pass& pass, uint32_t position)
      : pass_(pass), key_(pass.keys[position]), position_(position) {}

  WARPSAN_HD uint32_t position() const { return position_; }
  WARPSAN_HD bool Holds(uint32_t position) const {
    return position < pass_.batch.claimed && pass_.keys[position] == key_;
  }
  WARPSAN_HD bool at_end() const { return !Holds(position_); }
  WARPSAN_HD void Next(uint32_t records = 1) { position_ += records; }

  WARPSAN_HD const Record& record() const { return pass_.RecordAt(position_); }
  WARPSAN_HD const Note& note(uint32_t ahead = 0) const {
    return pass_.sieve.notes[position_ + ahead];
  }
  WARPSAN_HD uint32_t index_in_batch(uint32_t ahead = 0) const {
    return pass_.order[position_ + ahead];
  }

  // Calls visit(position, note) in order, for the records from here on that fall to this lane.
  template <typename Visitor>
  WARPSAN_HD void ForShareOfLane(int lane, Visitor visit, Share share = {}) const {
    for (uint32_t position = position_ + share.index * kLanes + lane; Holds(position);
         position += share.count * kLanes) {
      visit(position, pass_.sieve.notes[position]);
    }
  }

  // Counts its records among the next 32. Starts them on their way to the cache, and what it takes
  // to find the 32 after those.
  WARPSAN_HD int LookAhead() const {
    return CountLanes(LanesWhere(kAllLanes, [&](int lane) {
      const uint32_t position = position_ + lane;
      if (!Holds(position)) return false;
      if (position + kLanes < pass_.batch.claimed) {
        Prefetch(&pass_.keys[position + kLanes]);
        Prefetch(&pass_.order[position + kLanes]);
        Prefetch(&note(lane + kLanes));
      }
      if (note(lane).harmless) {
        Prefetch(&pass_.RecordAt(position));
      } else {
        pass_.batch.ring.PrefetchPayload(pass_.RecordAt(position));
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
        const Record& record = pass_.RecordAt(start + lane);
        return record.block == block && record.warp == warp && (record.lanes & lanes) != 0;
      });
      if (found != 0) return &pass_.RecordAt(start + FirstLane(found));
    }
    return nullptr;
  }

 private:
  const Pass& pass_;
  uint64_t key_;
  uint32_t position_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SEGMENT_H_
