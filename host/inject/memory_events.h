// Tells the collector of allocations and frees.

#ifndef WARPSAN_HOST_INJECT_MEMORY_EVENTS_H_
#define WARPSAN_HOST_INJECT_MEMORY_EVENTS_H_

#include "host/inject/collector_link.h"
#include "host/inject/cuda_api.h"
#include "host/inject/step_log.h"

namespace warpsan {

// `id` is of the resource domain. Those that are not about memory are ignored.
void TellOfMemory(Sanitizer_CallbackId id, const void* data, CollectorLink& link, StepLog& log);

void TellOfMapping(const Sanitizer_ExternalMemoryData& memory, CollectorLink& link, StepLog& log);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_MEMORY_EVENTS_H_
