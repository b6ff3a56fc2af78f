// The workers of launches that only barriers order.

#include "device/worker_kernel.cuh"

namespace warpsan {

template struct WorkerKernel<Variant::kBarriers>;

}  // namespace warpsan
