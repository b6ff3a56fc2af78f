// The edges that fences, flags and other barriers add to what __syncthreads orders. The host reads
// them only when it has a pair of accesses to search a path for.

#ifndef WARPSAN_SHADOW_ORDER_SIGNALS_SYNC_LOG_H_
#define WARPSAN_SHADOW_ORDER_SIGNALS_SYNC_LOG_H_

#include <cstdint>

#include "shadow/order/channel.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/shared_log.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// Events of one time happen in this order, and after the access of that time.
enum class SyncKind : uint8_t {
  kEpoch,    // A whole-block barrier ended an epoch that has events.
  kSignal,   // A strong write, at the time of its record.
  kObserve,  // A strong read, at the last time that it may have happened; or a passed barrier.
  kFence,
  kArrive,
};

struct alignas(16) SyncEvent {
  Channel channel;
  uint32_t launch : kLaunchTagBits;
  uint32_t warp : 5;
  SyncKind kind : 3;
  uint32_t block;
  LaneMask lanes;
  Time time;
  union {
    Site site;  // Of a signal or an observation of memory.
    // Of an observation of completions, or an arrival that waits for cp.async: the operations that
    // were issued before this time are complete. Of a wait on an mbarrier, if not 0: its phase had
    // ended by then.
    Time completed_until;
  };
  union {
    Effects effects = {};  // Of a fence.
    Purpose purpose;       // Of an observation of memory.
    bool is_stale;         // Of a signal: it stores what was there.
  };
  View view;
};
static_assert(sizeof(SyncEvent) == 48);

using SyncLog = SharedLog<SyncEvent>;

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_SIGNALS_SYNC_LOG_H_
