// What the sieve knows of each record, and tells the workers.

#ifndef WARPSAN_SHADOW_SIEVE_RECORD_SUMMARY_H_
#define WARPSAN_SHADOW_SIEVE_RECORD_SUMMARY_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"

namespace warpsan {

// What the sieve knows of one record.
struct alignas(8) RecordSummary {
  enum class Kind : uint8_t {
    kOther,
    kUnknown,   // A worker has to see it, as an access by code that is not known.
    kOpaque,    // It uses shared memory in a way that the sieve does not follow.
    kLaneSync,  // A __syncwarp that only some lanes record.
    kWarpSync,
    kBarrier,
    kExit,
    kCommit,
    kWait,
    kMmaWait,
    kShared,
    kCopy,  // The store of a cp.async.
    kMma,
    kGlobal,
  };

  WARPSAN_HD bool syncs_lanes() const { return kind == Kind::kLaneSync || kind == Kind::kWarpSync; }
  WARPSAN_HD bool is_event() const {
    return (kind >= Kind::kBarrier && kind <= Kind::kMmaWait) || commits;
  }
  WARPSAN_HD bool touches_memory() const {
    return is_access() || kind == Kind::kOpaque || kind == Kind::kUnknown;
  }
  WARPSAN_HD bool is_access() const { return kind >= Kind::kShared; }
  WARPSAN_HD bool is_shared() const { return kind >= Kind::kShared && kind <= Kind::kMma; }
  WARPSAN_HD bool is_async() const { return kind == Kind::kCopy || kind == Kind::kMma; }

  // The uses of one word of shared memory are joined by OR. Those of different threads can race
  // only if that gives kWrite.
  enum Use : uint8_t { kRead = 1, kAtomic = 2, kWrite = kRead | kAtomic };

  // How an access of global memory fits among flags and counters.
  enum Sharing : uint8_t {
    kPoll,          // It races with no strong access. An atomic load is one too.
    kAtomicWrite,   // It races with a volatile store.
    kVolatileData,  // It races with other threads' volatile accesses. A store also does with
                    // atomics.
    kPrivate,
  };

  // Of a global access in a launch without signals: how its time relates to its block's clock.
  enum Age : uint8_t {
    kPastEpoch,  // A barrier or the block's exit follows it in this batch.
    kAsAtStart,  // The block has not synchronized in this batch.
    kUnknownAge,
  };

  // Of a global access that is proved harmless: the witnesses that the sieve adds for it.
  enum Insertion : uint8_t { kNoWitness, kByRuns, kByLanes };

  // Whether the workers may pass over the access.
  WARPSAN_HD bool is_cleared() const { return proved && !needs_worker; }

  LaneMask lanes;

  // The warps that share a segment write these three bytes at once, so each has its own owner.

  // Any of them may set this. The proof does not reach far enough, or a witness is needed.
  bool needs_worker : 1;
  uint8_t insertion : 2;
  uint8_t : 0;

  // The one that has its epoch.
  bool proved : 1;   // Nothing in its epoch, or on its lines, races with it. Never set by default.
  bool inert : 1;    // Its instruction is, or it has been muted.
  bool commits : 1;  // It is the last wgmma of its group.
  bool is_read_only : 1;
  Kind kind : 4;
  uint8_t : 0;

  // The first.
  uint8_t use : 2;
  uint8_t sharing : 2;
  uint8_t age : 2;
  bool opens_whole_block : 1;  // It is the first of a block whose records are all in the batch.
  bool deferred : 1;

  uint8_t warp : 5;
  uint8_t size_log : 3;  // Of a wait: how many groups it leaves.
};
static_assert(sizeof(RecordSummary) == 8);

WARPSAN_HD RecordSummary::Use UseOfShared(AccessType type) {
  if (type.is_atomic() && !type.traits.hides_value) return RecordSummary::kAtomic;
  return type.is_load() ? RecordSummary::kRead : RecordSummary::kWrite;
}

WARPSAN_HD RecordSummary::Sharing SharingOfGlobal(AccessType type) {
  if (type.is_plain() || type.is_block_scoped() || type.traits.hides_value)
    return RecordSummary::kPrivate;
  if (type.is_volatile() && !type.traits.polled) return RecordSummary::kVolatileData;
  return type.is_load() ? RecordSummary::kPoll : RecordSummary::kAtomicWrite;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_RECORD_SUMMARY_H_
