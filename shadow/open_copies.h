// Tells the sieve which of a block's cp.async may still be in flight when an epoch starts. It
// follows only commits and waits of whole warps, so it may take a finished copy for an open one.

#ifndef WARPSAN_SHADOW_OPEN_COPIES_H_
#define WARPSAN_SHADOW_OPEN_COPIES_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/portable.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// Positions are sorted ones. All methods are uniform.
class OpenCopies {
 public:
  // A wait that leaves more groups than this is not followed.
  static constexpr uint32_t kMaxGroupsLeft = 7;

  // The block's records start at `start`. `has_past` says that an earlier batch may have copies.
  WARPSAN_HD OpenCopies(Note* notes, uint32_t threads, uint32_t start, bool has_past)
      : notes_(notes), threads_(threads), first_(start), unknown_until_(has_past ? start + 1 : 0) {}

  WARPSAN_HD void Commit(int warp, uint32_t position) {
    ForLanes(LaneBit(warp), [&](int own) {
      for (uint32_t age = kMaxGroupsLeft; age > 0; --age)
        commits_[age][own] = commits_[age - 1][own];
      commits_[0][own] = position + 1;
    });
  }

  WARPSAN_HD void Wait(int warp, uint32_t groups_left) {
    ForLanes(LaneBit(warp), [&](int own) {
      for (uint32_t age = 0; age <= kMaxGroupsLeft; ++age) {
        if (age == groups_left && commits_[age][own] > awaited_[own]) {
          awaited_[own] = commits_[age][own];
        }
      }
    });
  }

  // The rest is about this epoch, whatever its own commits and waits are.
  WARPSAN_HD void StartEpoch(uint32_t start) {
    start_ = start;
    finished_ = awaited_;
    LaneMask open = 0;
    while (first_ < start_ && (open = Among(first_)) == 0) first_ += kLanes;
    first_ = open != 0 ? first_ + FirstLane(open) : start_;
    if (start_ - first_ <= kReach) return;
    Doubt();
    first_ = start_;
    unknown_until_ = start_ + 1;
  }

  // False if copies may be open that are not among those from first() on.
  WARPSAN_HD bool AreKnown() const {
    return LanesWhere(kAllLanes, [&](uint32_t warp) {
             return warp * kLanes < threads_ && finished_[static_cast<int>(warp)] < unknown_until_;
           }) == 0;
  }

  // The position of the oldest, or else the epoch's start.
  WARPSAN_HD uint32_t first() const { return first_; }

  // Those among the 32 records from `position` on.
  WARPSAN_HD LaneMask Among(uint32_t position) const {
    PerLane<Note> notes;
    const LaneMask copies = LanesWhere(kAllLanes, [&](int lane) {
      if (position + lane < start_) notes[lane] = notes_[position + lane];
      return notes[lane].kind == Note::Kind::kCopy;
    });
    const auto finished = Gather(copies, finished_, [&](int lane) { return notes[lane].warp; });
    return LanesWhere(copies, [&](int lane) { return position + lane >= finished[lane]; });
  }

  // They may race with an access of this epoch.
  WARPSAN_HD void Doubt() const {
    for (uint32_t position = first_; position < start_; position += kLanes) {
      ForLanes(Among(position), [&](int lane) { notes_[position + lane].harmless = false; });
    }
  }

 private:
  // Each epoch looks back to the oldest open copy, but no further than so many records.
  static constexpr uint32_t kReach = 4096;

  Note* notes_;
  uint32_t threads_;
  uint32_t start_ = 0;
  uint32_t first_;
  uint32_t unknown_until_;

  // By warp. Each is a position before which the warp's copies are meant, or 0.
  PerLane<uint32_t> commits_[kMaxGroupsLeft + 1];  // The latest first.
  PerLane<uint32_t> awaited_;
  PerLane<uint32_t> finished_;  // Awaited before the epoch.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_OPEN_COPIES_H_
