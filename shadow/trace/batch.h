// A batch is the records that one drain takes from the ring. It is sorted by block before anything
// else, so a record has an *index* in order of time and a *position* in the sorted order.

#ifndef WARPSAN_SHADOW_TRACE_BATCH_H_
#define WARPSAN_SHADOW_TRACE_BATCH_H_

#include <cstdint>

#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"

namespace warpsan {

// The records from `tail` on that warps have claimed.
struct Batch {
  RingView ring;
  RingPosition tail;
  uint32_t claimed;
  // A record that is claimed but not committed normally ends the batch. Once the application is
  // gone it never will be committed, and its warp has made no later one.
  bool skip_holes;
  // More records of its last launch are likely to come. The sieve does most for a launch that lies
  // in one batch, so the batch then ends before that launch, if that still makes room.
  bool is_interrupted;
};

// Lasts as long as its batch.
struct BatchStatus {
  // How many of its records are looked at.
  WARPSAN_HD uint32_t sorted() const {
    return last_launch < length && last_launch > length / 8 ? last_launch : length;
  }
  // How many leave the ring.
  WARPSAN_HD uint32_t taken() const {
    return first_deferred < sorted() ? first_deferred : sorted();
  }

  // These start as Batch::claimed.
  uint32_t length;          // Up to its first hole.
  uint32_t last_launch;     // Of an interrupted batch: where its last launch starts.
  uint32_t first_deferred;  // See deferral.h.

  uint32_t sifted;  // Accesses that the sieve has cleared.
  uint32_t segments;
  uint32_t strays;  // Records of no known launch or running block.
  RingPosition end;
};

struct SortedBatch : Batch {
  WARPSAN_HD const Record& RecordWithIndex(uint32_t index) const {
    return *ring.RecordAt(tail.record + index);
  }

  // The last positions hold the records that the batch leaves out.
  WARPSAN_HD bool HasRecordAt(uint32_t position) const { return keys[position] != ignored_key; }

  WARPSAN_HD const Record& RecordAt(uint32_t position) const {
    WARPSAN_ASSERT(position < claimed && HasRecordAt(position));
    return RecordWithIndex(indices[position]);
  }

  // Whether an earlier batch has dealt with the record at `index` of this one.
  WARPSAN_HD bool& WasAnalysed(uint32_t index) const {
    return analysed[(tail.record + index) & (ring.capacity() - 1)];
  }

  BatchStatus* status;
  uint64_t ignored_key;     // Greater than that of any block.
  const uint64_t* keys;     // By position: the same for all records of a block or a cluster.
  const uint32_t* indices;  // By position.
  bool* analysed;           // By place in the ring. It outlasts the batch.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_BATCH_H_
