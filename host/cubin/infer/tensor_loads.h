// Where tensor-map loads write. They have no callback, but the arrival that expects their bytes has
// one, which gives the mbarrier's address.

#ifndef WARPSAN_HOST_CUBIN_INFER_TENSOR_LOADS_H_
#define WARPSAN_HOST_CUBIN_INFER_TENSOR_LOADS_H_

#include <cstddef>
#include <vector>

#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/definitions.h"
#include "host/cubin/infer/mbarriers.h"
#include "shadow/trace/async_operand.h"

namespace warpsan {

inline constexpr size_t kMaxLoadsPerArrival = 15;

struct TensorLoad {
  int arrival;  // The index of that instruction.
  TensorCopy copy;
};

// The loads that a thread is sure to issue on the mbarrier that it arrives at, with nothing that
// orders memory between, and whose destination follows from that mbarrier's address. None is a
// multicast. Each is listed once, in the order of the arrivals.
std::vector<TensorLoad> FindTensorLoads(const CubinFunction& function, const Mbarriers& mbarriers,
                                        Definitions& definitions);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_TENSOR_LOADS_H_
