// Loads that the compiler took out of a condition.
//
// It knows that a variable can always be read, so `t == 0 ? total : 0` may become a load by every
// thread and a select. The threads that drop the value never read it in the source. A choice
// between two neighbouring variables may likewise become one wide load of both.

#ifndef WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_
#define WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_

#include "host/cubin/flow/data_flow.h"
#include "shadow/trace/index_sets.h"

namespace warpsan {

struct LoadUse {
  // The threads that may use what it reads: all, but for those that a select on threadIdx.x drops
  // it in.
  Users users;
  // Every use of some word passes a select, and more than threadIdx.x decides one of those.
  bool may_be_dropped = false;
};

LoadUse UseOfLoad(DataFlow& flow, int load);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_
