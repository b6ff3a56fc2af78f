// The workers of launches with flags, fences or named barriers.

#include "device/worker_kernel.cuh"

namespace warpsan {

template struct WorkerKernel<Variant::kSignals>;

}  // namespace warpsan
