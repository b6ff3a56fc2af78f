// Puts the patches into a module's code, and takes them out again.

#ifndef WARPSAN_HOST_INJECT_CODE_PATCHER_H_
#define WARPSAN_HOST_INJECT_CODE_PATCHER_H_

#include <mutex>
#include <unordered_set>

#include "host/inject/driver/cuda_api.h"

namespace warpsan {

// For any thread. Methods throw CheckError.
//
// Once a module's code is loaded, changing it waits for all work of the context, ends a stream
// capture with an error, and makes the graphs that hold its kernels fault.
class Patcher {
 public:
  Patcher(const CudaApi& api, bool is_steered) : api_(api), is_steered_(is_steered) {}

  void Patch(CUcontext context, CUmodule module, bool has_beacons);
  void Unpatch(CUmodule module);
  void ContextDestroyed(CUcontext context);

 private:
  const CudaApi api_;
  const bool is_steered_;
  std::mutex mutex_;                        // The Sanitizer API patches one module at a time.
  std::unordered_set<CUcontext> prepared_;  // They have the patches' code.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_PATCHER_H_
