// Makes a context the calling thread's for a scope.

#ifndef WARPSAN_HOST_INJECT_DRIVER_CURRENT_CONTEXT_H_
#define WARPSAN_HOST_INJECT_DRIVER_CURRENT_CONTEXT_H_

#include "host/inject/driver/cuda_api.h"

namespace warpsan {

class CurrentContext {
 public:
  CurrentContext(const CudaApi& api, CUcontext context) : api_(api) {
    WARPSAN_CALL(api_, cuCtxPushCurrent, context);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { api_.cuCtxPopCurrent(nullptr); }

 private:
  const CudaApi& api_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_CURRENT_CONTEXT_H_
