// What a launch's signals say of two volatile accesses that nothing orders.

#ifndef WARPSAN_HOST_ENGINE_VOLATILE_DATA_H_
#define WARPSAN_HOST_ENGINE_VOLATILE_DATA_H_

#include "host/engine/sync_graph.h"
#include "shadow/rule/hazard.h"

namespace warpsan {

// Whether some loop waits on the location, which is then no data.
bool IsOnFlag(const SyncGraph& graph, const Hazard& hazard);

// Whether the access lies between the taking of a lock, by its thread or before a barrier by its
// block, and its block's next write to that lock.
bool IsUnderLock(const SyncGraph& graph, const HazardSide& access);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_VOLATILE_DATA_H_
