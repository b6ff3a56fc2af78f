// The functions of the Sanitizer API and the driver that the injected library calls. Neither is
// linked: the first lies wherever the toolkit is, and the second has loaded us.

#ifndef WARPSAN_HOST_INJECT_DRIVER_CUDA_API_H_
#define WARPSAN_HOST_INJECT_DRIVER_CUDA_API_H_

#include <cuda.h>
#include <sanitizer.h>

#include <stdexcept>
#include <string>

// Calls a function of a CudaApi, and throws a CheckError that names it if it fails.
#define WARPSAN_CALL(api, function, ...) (api).Check((api).function(__VA_ARGS__), #function)

namespace warpsan {

// Never leaves a callback: the application must not notice that the check failed.
class CheckError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

#define WARPSAN_SANITIZER_FUNCTIONS(X) \
  X(sanitizerSubscribe)                \
  X(sanitizerEnableCallback)           \
  X(sanitizerEnableDomain)             \
  X(sanitizerGetResultString)          \
  X(sanitizerAddPatches)               \
  X(sanitizerPatchInstructions)        \
  X(sanitizerPatchModule)              \
  X(sanitizerUnpatchModule)            \
  X(sanitizerGetFunctionPcAndSize)     \
  X(sanitizerGetStreamHandle)          \
  X(sanitizerSetLaunchCallbackData)

#define WARPSAN_DRIVER_FUNCTIONS(X)    \
  X(cuGetErrorString)                  \
  X(cuDeviceGetUuid)                   \
  X(cuModuleGetGlobal)                 \
  X(cuFuncGetModule)                   \
  X(cuFuncGetParamInfo)                \
  X(cuKernelGetParamInfo)              \
  X(cuFuncGetName)                     \
  X(cuKernelGetFunction)               \
  X(cuEventCreate)                     \
  X(cuEventQuery)                      \
  X(cuEventDestroy)                    \
  X(cuCtxRecordEvent)                  \
  X(cuCtxPushCurrent)                  \
  X(cuCtxPopCurrent)                   \
  X(cuPointerGetAttribute)             \
  X(cuGraphBatchMemOpNodeGetParams)    \
  X(cuCtxGetCurrent)                   \
  X(cuCtxFromGreenCtx)                 \
  X(cuCtxGetFlags)                     \
  X(cuStreamQuery)                     \
  X(cuMemGetInfo)                      \
  X(cuGraphKernelNodeGetAttribute)     \
  X(cuModuleLoadData)                  \
  X(cuModuleGetFunction)               \
  X(cuLaunchKernel)                    \
  X(cuStreamSynchronize)               \
  X(cuStreamDestroy)                   \
  X(cuStreamCreate)                    \
  X(cuStreamIsCapturing)               \
  X(cuStreamWaitValue32)               \
  X(cuStreamWriteValue32)              \
  X(cuMemcpyAsync)                     \
  X(cuLaunchHostFunc)                  \
  X(cuGraphGetNodes)                   \
  X(cuGraphGetEdges)                   \
  X(cuGraphNodeGetType)                \
  X(cuGraphMemcpyNodeGetParams)        \
  X(cuGraphChildGraphNodeGetGraph)     \
  X(cuGraphUpload)                     \
  X(cuCtxGetDevice)                    \
  X(cuThreadExchangeStreamCaptureMode) \
  X(cuMemHostRegister)                 \
  X(cuMemHostGetDevicePointer)         \
  X(cuMemImportFromShareableHandle)    \
  X(cuMemAddressReserve)               \
  X(cuMemAddressFree)                  \
  X(cuMemMap)                          \
  X(cuMemUnmap)                        \
  X(cuMemSetAccess)                    \
  X(cuMemRelease)

// The data of a callback, whose type its domain and id give.
template <typename Data>
const Data& As(const void* data) {
  return *static_cast<const Data*>(data);
}

struct CudaApi {
  // Throws CheckError.
  static CudaApi Load();

  void Check(SanitizerResult result, const char* call) const;
  void Check(CUresult result, const char* call) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define WARPSAN_DECLARE(name) decltype(&::name) name;
  WARPSAN_SANITIZER_FUNCTIONS(WARPSAN_DECLARE)
  WARPSAN_DRIVER_FUNCTIONS(WARPSAN_DECLARE)
#undef WARPSAN_DECLARE
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_CUDA_API_H_
