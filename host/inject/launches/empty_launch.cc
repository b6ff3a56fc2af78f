#include "host/inject/launches/empty_launch.h"

#include "host/inject/driver/current_context.h"
#include "host/inject/driver/relaxed_capture.h"

namespace warpsan {
namespace {

constexpr char kCode[] = ".version 7.0\n.target sm_75\n.address_size 64\n.entry Empty() { ret; }\n";

thread_local bool is_loading = false;

}  // namespace

void MakeEmptyLaunch(const CudaApi& api, CUcontext context) {
  const CurrentContext current(api, context);
  const RelaxedCapture relaxed(api);
  // It stays loaded, as unloading would wait for the whole context.
  CUmodule module = nullptr;
  is_loading = true;
  const CUresult loaded = api.cuModuleLoadData(&module, kCode);
  is_loading = false;
  // The user may have turned off the driver's compiler, which few programs would then miss.
  if (loaded != CUDA_SUCCESS) return;
  CUfunction kernel = nullptr;
  CUstream stream = nullptr;
  WARPSAN_CALL(api, cuModuleGetFunction, &kernel, module, "Empty");
  WARPSAN_CALL(api, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  WARPSAN_CALL(api, cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr);
  WARPSAN_CALL(api, cuStreamSynchronize, stream);
  WARPSAN_CALL(api, cuStreamDestroy, stream);
}

bool IsLoadingEmptyKernel() { return is_loading; }

}  // namespace warpsan
