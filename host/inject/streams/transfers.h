// Turns the driver's several descriptions of copies and memsets into one. The results have no queue
// and no stack yet.

#ifndef WARPSAN_HOST_INJECT_STREAMS_TRANSFERS_H_
#define WARPSAN_HOST_INJECT_STREAMS_TRANSFERS_H_

#include <cuda.h>
#include <sanitizer.h>

#include <span>
#include <vector>

#include "host/events/steps.h"

namespace warpsan {

// From that place in a CUDA array on.
Region RegionOf(CUarray array, uint64_t byte, uint64_t row = 0, uint64_t slice = 0);

Transferred TransferOf(const CUDA_MEMCPY2D& copy);
Transferred TransferOf(const CUDA_MEMCPY3D& copy);
Transferred TransferOf(const CUDA_MEMCPY3D_PEER& copy);
Transferred TransferOf(const CUDA_MEMCPY3D_BATCH_OP& copy);

// It lacks the distance between slices, so a copy of several is hidden.
Transferred TransferOf(const Sanitizer_MemcpyData& copy);
Transferred TransferOf(const Sanitizer_MemsetData& memset);

// `kind` is kWriteValue or kWaitValue.
Transferred ValueOperation(OperationKind kind, uint64_t address, uint64_t bytes);
std::vector<Transferred> ValueOperations(std::span<const CUstreamBatchMemOpParams> batch);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_TRANSFERS_H_
