// Tells the collector that a kernel has faulted, whether or not the program notices. What the
// kernel and its successors would have done is then unchecked, though they may have left no record.

#ifndef WARPSAN_HOST_INJECT_LINK_KERNEL_FAULTS_H_
#define WARPSAN_HOST_INJECT_LINK_KERNEL_FAULTS_H_

#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/collector_link.h"

namespace warpsan {

// `result` is that of any call. After a fault, every call in the context returns its error.
void ReportIfFault(const CudaApi& api, CollectorLink& link, CUresult result);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LINK_KERNEL_FAULTS_H_
