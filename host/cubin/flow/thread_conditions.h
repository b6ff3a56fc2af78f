// Which threads a predicate may hold for, found by computing it for every value of threadIdx.x.

#ifndef WARPSAN_HOST_CUBIN_FLOW_THREAD_CONDITIONS_H_
#define WARPSAN_HOST_CUBIN_FLOW_THREAD_CONDITIONS_H_

#include "host/cubin/flow/conditions.h"
#include "host/cubin/flow/data_flow.h"
#include "host/cubin/flow/thread_sets.h"

namespace warpsan {

// Those for which the literal may hold at `reader`: all, as far as anything else decides.
ThreadSet ThreadsWhere(DataFlow& flow, int reader, Literal literal);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_THREAD_CONDITIONS_H_
