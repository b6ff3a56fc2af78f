// Loads that the compiler took out of a condition on the thread's index.
//
// It knows that a variable can always be read, so `t == 0 ? total : 0` may become a load by every
// thread and a select. The threads that drop the value never read it in the source.

#ifndef WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_
#define WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_

#include "host/cubin/flow/data_flow.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// The threads that may use what the instruction at `load` reads. All of them, unless every use
// passes a select that keeps it for the first threads of the block or of each group of 2^n.
ThreadSet UsersOfLoad(DataFlow& flow, int load);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_SPECULATED_LOADS_H_
