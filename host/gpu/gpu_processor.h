// Runs the analysis on a GPU.

#ifndef WARPSAN_HOST_GPU_GPU_PROCESSOR_H_
#define WARPSAN_HOST_GPU_GPU_PROCESSOR_H_

#include <cstdint>
#include <memory>

#include "host/base/status.h"
#include "host/engine/processor.h"
#include "host/gpu/gpu.h"

namespace warpsan {

// For batches of up to `max_records`. `gpu` outlives the processor, and is current when it is used.
absl::StatusOr<std::unique_ptr<Processor>> MakeGpuProcessor(Gpu& gpu, uint32_t max_records);

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_GPU_PROCESSOR_H_
