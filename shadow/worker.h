// A worker takes a batch's segments one at a time. As one worker has all of a block's records, what
// happens within a block needs no locks and comes out the same on both processors.

#ifndef WARPSAN_SHADOW_WORKER_H_
#define WARPSAN_SHADOW_WORKER_H_

#include <cstdint>

#include "shadow/access_check.h"
#include "shadow/atomics.h"
#include "shadow/block_analysis.h"
#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"

namespace warpsan {

// All methods are uniform.
class Worker {
 public:
  // `id` is below kMaxWorkers, and no other running worker has it.
  WARPSAN_HD Worker(const Pass& pass, uint32_t id) : pass_(pass), id_(id) {}

  // Returns when the segments are all taken, or when this worker lacks room.
  WARPSAN_HD void Run() {
    PassStatus& status = *pass_.status;
    if (status.too_many_open_blocks) return;
    const uint32_t segments = pass_.batch_status->segments;
    Outcome outcome = Outcome::kDone;
    while (outcome == Outcome::kDone && id_ < segments) {
      const uint32_t segment = OnceForAll([&] { return AtomicAdd(&status.next_segment, 1U); });
      if (segment >= segments) break;
      const uint32_t start = pass_.segments[segment];
      if (start == kSegmentDone) continue;
      uint32_t position = start;
      outcome = RunSegment(position);
      progressed_ |= position != start;
      Once([&] { pass_.segments[segment] = outcome == Outcome::kDone ? kSegmentDone : position; });
    }
    Once([&] {
      if (progressed_) status.progressed = true;
      if (outcome == Outcome::kPoolEmpty) status.pool_empty = true;
      if (outcome == Outcome::kHazardsFull) status.hazards_full = true;
    });
  }

 private:
  WARPSAN_HD const Record* RecordAt(uint32_t position) const {
    return pass_.batch.ring.RecordAt(pass_.batch.tail.record + pass_.order[position]);
  }

  // Counts the segment's records among the next 32, and starts them on their way to the cache.
  WARPSAN_HD int LookAhead(uint32_t position, uint64_t key) const {
    return CountLanes(LanesWhere(kAllLanes, [&](int lane) {
      const uint32_t ahead = position + lane;
      if (ahead >= pass_.batch.claimed || pass_.keys[ahead] != key) return false;
      const Record& record = *RecordAt(ahead);
      for (uint32_t unit = 0; unit < record.payload_units(); ++unit) {
        Prefetch(pass_.batch.ring.Payload<char>(record.payload + unit, 0));
        Prefetch(pass_.batch.ring.Payload<char>(record.payload + unit, kPayloadUnitBytes / 2));
      }
      return true;
    }));
  }

  // Advances `position` past the records that it has applied.
  WARPSAN_HD Outcome RunSegment(uint32_t& position) {
    const Record& first = *RecordAt(position);
    LaunchState* launch = pass_.launches.Find(first.launch);
    if (launch == nullptr) return Outcome::kDone;  // The host gave it up after a stall.

    Node state = pass_.open_blocks.Find(first.launch, first.block);
    const bool is_new = state == 0;
    if (is_new) state = TakeState();
    if (state == 0) return Outcome::kPoolEmpty;
    BlockAnalysis block(pass_, id_, *launch, state);
    if (is_new) block.Open(first.block);

    const uint64_t key = pass_.keys[position];
    for (int ready = kLanes; ready == kLanes && block.is_open();) {
      ready = LookAhead(position, key);
      for (int i = 0; i < ready && block.is_open(); ++i, ++position) {
        const Record record = *RecordAt(position);
        const Outcome outcome = block.Apply(record);
        if (outcome != Outcome::kDone) return outcome;
      }
    }
    if (block.is_open()) return Outcome::kDone;
    spare_state_ = state;
    if (position < pass_.batch.claimed && pass_.keys[position] == key) {
      Once([&] { AtomicAdd(&pass_.batch_status->strays, 1U); });
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Node TakeState() {
    Node state = spare_state_;
    spare_state_ = 0;
    if (state != 0) return state;
    state = pass_.pool.TakeZeroed({});
    if (state != 0) Once([&] { pass_.pool.owners[state / kNodesPerChunk] = Owner::Block(state); });
    return state;
  }

  const Pass& pass_;
  uint32_t id_;
  Node spare_state_ = 0;
  bool progressed_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WORKER_H_
