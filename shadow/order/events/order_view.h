// What the code that applies a block's synchronization may use of a pass.

#ifndef WARPSAN_SHADOW_ORDER_EVENTS_ORDER_VIEW_H_
#define WARPSAN_SHADOW_ORDER_EVENTS_ORDER_VIEW_H_

#include "shadow/order/signals/release_cache.h"
#include "shadow/order/signals/signal_gate.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/code_map.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/crowd_log.h"

namespace warpsan {

// Valid only if some launch of the batch follows signals.
struct SignalTables {
  SyncLog log;
  CrowdLog crowds;
  ReleaseCache releases;
  SignalGate gate;
};

struct OrderView {
  const SortedBatch& batch;
  const CodeMap& code;
  const SiteTable& sites;
  const Pool& pool;
  const SignalTables& signals;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_EVENTS_ORDER_VIEW_H_
