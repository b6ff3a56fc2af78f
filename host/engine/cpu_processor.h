// Runs the analysis on the calling thread.

#ifndef WARPSAN_HOST_ENGINE_CPU_PROCESSOR_H_
#define WARPSAN_HOST_ENGINE_CPU_PROCESSOR_H_

#include <cstddef>
#include <memory>

#include "host/engine/processor.h"

namespace warpsan {

// Its buffers hold at most `memory_limit` bytes together, and must not outlive it.
std::unique_ptr<Processor> MakeCpuProcessor(size_t memory_limit);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_CPU_PROCESSOR_H_
