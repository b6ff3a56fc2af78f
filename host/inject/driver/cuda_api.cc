#include "host/inject/driver/cuda_api.h"

#include <dlfcn.h>

#include <cstdlib>

#include "host/protocol/messages.h"

namespace warpsan {
namespace {

void* OpenLibrary(const char* path, const char* advice) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw CheckError(std::string(dlerror()) + advice);
  return library;
}

template <typename Function>
void Bind(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) throw CheckError(std::string(dlerror()) + "; warpsan needs CUDA 13");
}

}  // namespace

CudaApi CudaApi::Load() {
  const char* path = std::getenv(protocol::kSanitizerVariable);
  void* sanitizer = OpenLibrary(path != nullptr ? path : "libsanitizer-public.so",
                                "; install the CUDA toolkit's compute-sanitizer, or name its "
                                "libsanitizer-public.so in WARPSAN_SANITIZER_LIBRARY");
  void* driver = OpenLibrary("libcuda.so.1", "");
  CudaApi api{};
  // cuda.h defines some names as their latest version, so the name is expanded before it is quoted.
#define WARPSAN_QUOTE(name) #name
#define WARPSAN_BIND_SANITIZER(name) Bind(sanitizer, WARPSAN_QUOTE(name), api.name);
#define WARPSAN_BIND_DRIVER(name) Bind(driver, WARPSAN_QUOTE(name), api.name);
  WARPSAN_SANITIZER_FUNCTIONS(WARPSAN_BIND_SANITIZER)
  WARPSAN_DRIVER_FUNCTIONS(WARPSAN_BIND_DRIVER)
  return api;
}

void CudaApi::Check(SanitizerResult result, const char* call) const {
  if (result == SANITIZER_SUCCESS) return;
  const char* text = nullptr;
  sanitizerGetResultString(result, &text);
  throw CheckError(std::string(call) + ": " + (text != nullptr ? text : std::to_string(result)));
}

void CudaApi::Check(CUresult result, const char* call) const {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  throw CheckError(std::string(call) + ": " + (text != nullptr ? text : std::to_string(result)));
}

}  // namespace warpsan
