// The workers of launches with asynchronous operations, mbarriers or clusters.

#include "device/worker_kernel.cuh"

namespace warpsan {

template struct WorkerKernel<Variant::kPipelines>;

}  // namespace warpsan
