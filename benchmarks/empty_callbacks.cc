// A library for CUDA_INJECTION64_PATH that puts the callbacks of empty_patches.cu wherever warpsan
// puts its own. It gives launches no callback data, as that would add a cost on the host.

#include <sanitizer.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "host/inject/code/patch_points.h"

#define CHECK_SANITIZER(call) CheckSanitizer((call), #call)

extern "C" const unsigned char kEmptyPatches[];

namespace benchmarks {
namespace {

// An unpatched run would pass for a very fast one, so a failure ends the process.
void CheckSanitizer(SanitizerResult result, const char* call) {
  if (result == SANITIZER_SUCCESS) return;
  const char* text = nullptr;
  if (sanitizerGetResultString(result, &text) != SANITIZER_SUCCESS) text = "unknown error";
  std::fprintf(stderr, "empty_callbacks: %s failed: %s\n", call, text);
  std::_Exit(EXIT_FAILURE);
}

class Patcher {
 public:
  void Patch(CUcontext context, CUmodule module) {
    const std::lock_guard lock(mutex_);
    if (contexts_with_patches_.insert(context).second) {
      CHECK_SANITIZER(sanitizerAddPatches(kEmptyPatches, context));
      // The driver ignores a library that it cannot load, so `run` looks for this line.
      std::fputs("empty_callbacks: patches loaded\n", stderr);
    }
    for (const auto& [instruction, function] : warpsan::PatchPointsFor(false)) {
      CHECK_SANITIZER(sanitizerPatchInstructions(instruction, module, function));
    }
    CHECK_SANITIZER(sanitizerPatchModule(module));
  }

  // A later context may get the same handle.
  void Forget(CUcontext context) {
    const std::lock_guard lock(mutex_);
    contexts_with_patches_.erase(context);
  }

 private:
  std::mutex mutex_;
  std::set<CUcontext> contexts_with_patches_;
};

void OnResourceEvent(void* userdata, Sanitizer_CallbackDomain /*domain*/, Sanitizer_CallbackId id,
                     const void* data) {
  // Whatever the Sanitizer API loads on this library's behalf is not the application's.
  thread_local bool inside = false;
  if (inside) return;
  inside = true;
  Patcher& patcher = *static_cast<Patcher*>(userdata);
  if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED) {
    const auto& loaded = *static_cast<const Sanitizer_ResourceModuleData*>(data);
    patcher.Patch(loaded.context, loaded.module);
  } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    patcher.Forget(static_cast<const Sanitizer_ResourceContextData*>(data)->context);
  }
  inside = false;
}

void Subscribe() {
  // Never freed: contexts are destroyed after static destructors have run.
  Patcher* const patcher = new Patcher;
  Sanitizer_SubscriberHandle subscriber = nullptr;
  CHECK_SANITIZER(sanitizerSubscribe(&subscriber, OnResourceEvent, patcher));
  CHECK_SANITIZER(sanitizerEnableDomain(1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE));
}

}  // namespace
}  // namespace benchmarks

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  benchmarks::Subscribe();
  return 1;
}
