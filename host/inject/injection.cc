// The library that the driver loads into each CUDA process under warpsan. It routes the Sanitizer
// API's callbacks to the Tracker.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "host/inject/collector_link.h"
#include "host/inject/cuda_api.h"
#include "host/inject/tracker.h"

namespace warpsan {
namespace {

CollectorLink* collector = nullptr;
Tracker* tracker = nullptr;
thread_local bool in_step = false;

// The calls that wait for the GPU and raise no synchronization callback.
constexpr auto kBlockingCopies = std::to_array<Sanitizer_CallbackId>({
    SANITIZER_CBID_DRIVER_API_cuMemcpy,
    SANITIZER_CBID_DRIVER_API_cuMemcpy_ptds,
    SANITIZER_CBID_DRIVER_API_cuMemcpy2D_v2,
    SANITIZER_CBID_DRIVER_API_cuMemcpy2D_v2_ptds,
    SANITIZER_CBID_DRIVER_API_cuMemcpy2DUnaligned_v2,
    SANITIZER_CBID_DRIVER_API_cuMemcpy2DUnaligned_v2_ptds,
    SANITIZER_CBID_DRIVER_API_cuMemcpy3D_v2,
    SANITIZER_CBID_DRIVER_API_cuMemcpy3D_v2_ptds,
    SANITIZER_CBID_DRIVER_API_cuMemcpyDtoH_v2,
    SANITIZER_CBID_DRIVER_API_cuMemcpyDtoH_v2_ptds,
});

constexpr auto kLaunchCalls = std::to_array<Sanitizer_CallbackId>({
    SANITIZER_CBID_DRIVER_API_cuLaunch,
    SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel,
    SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz,
    SANITIZER_CBID_DRIVER_API_cuLaunchGrid,
    SANITIZER_CBID_DRIVER_API_cuLaunchGridAsync,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernel,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx,
    SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz,
});

template <typename Data>
const Data& As(const void* data) {
  return *static_cast<const Data*>(data);
}

MemoryKind KindOf(const Sanitizer_ResourceMemoryData& memory, Sanitizer_CallbackId id) {
  if ((memory.flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0) return MemoryKind::kManaged;
  if (id == SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC) return MemoryKind::kPinned;
  return id == SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC ? MemoryKind::kPool : MemoryKind::kDevice;
}

void OnResource(Sanitizer_CallbackId id, const void* data) {
  switch (id) {
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      return tracker->Finish();
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED:
      return tracker->ContextDestroyed(As<Sanitizer_ResourceContextData>(data).context);
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
      return tracker->ModuleLoaded(As<Sanitizer_ResourceModuleData>(data));
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      return tracker->ModuleUnloading(As<Sanitizer_ResourceModuleData>(data).module);
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC: {
      const auto& memory = As<Sanitizer_ResourceMemoryData>(data);
      collector->Tell(protocol::Allocate{memory.address, memory.size, KindOf(memory, id)});
      return;
    }
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_HOST_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
      collector->Tell(protocol::Free{As<Sanitizer_ResourceMemoryData>(data).address});
      return;
    default:
      return;
  }
}

// The arguments of cuDevicePrimaryCtxRetain. The API's header of such structures does not compile.
struct RetainArguments {
  CUcontext* context;
  CUdevice device;
};

void OnDriverCall(Sanitizer_CallbackId id, const Sanitizer_CallbackData& call) {
  const bool entering = call.callbackSite == SANITIZER_API_ENTER;
  if (std::ranges::find(kLaunchCalls, id) != kLaunchCalls.end()) {
    return entering ? tracker->EnteringLaunchCall(call.context) : tracker->LeavingLaunchCall();
  }
  if (id != SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxRetain) {
    if (!entering) tracker->Flush();
  } else if (entering) {
    // The callback for a new context names its device too, but at another offset in each release.
    tracker->ContextStarting(As<RetainArguments>(call.functionParams).device);
  }
}

void OnGraphNode(const Sanitizer_GraphNodeLaunchData& node) {
  if (node.nodeType != CU_GRAPH_NODE_TYPE_KERNEL) return;
  if (node.isGraphUpload != 0) return tracker->LeaveUnrecorded(node.launchData);
  tracker->Skipping(node.launchData, Gap::kGraph);
}

void Route(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  // Patched kernels need callback data even once the collector is lost.
  if (domain == SANITIZER_CB_DOMAIN_LAUNCH)
    return tracker->Launching(As<Sanitizer_LaunchData>(data));
  if (domain == SANITIZER_CB_DOMAIN_GRAPHS)
    return OnGraphNode(As<Sanitizer_GraphNodeLaunchData>(data));
  if (!collector->alive()) return;
  switch (domain) {
    case SANITIZER_CB_DOMAIN_RESOURCE:
      return OnResource(id, data);
    case SANITIZER_CB_DOMAIN_DRIVER_API:
      return OnDriverCall(id, As<Sanitizer_CallbackData>(data));
    default:
      return tracker->Flush();
  }
}

// Runs `step` unless it was caused by a step of ours, and turns its failure into a message.
template <typename Step>
void Guarded(Step step) {
  if (in_step) return;
  in_step = true;
  try {
    step();
  } catch (const std::exception& error) {
    collector->Tell(protocol::Failure{}, error.what());
  }
  in_step = false;
}

void SANITIZERAPI OnCallback(void* /*userdata*/, Sanitizer_CallbackDomain domain,
                             Sanitizer_CallbackId id, const void* data) {
  Guarded([&] { Route(domain, id, data); });
}

void Subscribe() {
  const CudaApi api = CudaApi::Load();
  tracker = new Tracker(api, *collector);
  Sanitizer_SubscriberHandle subscriber = nullptr;
  WARPSAN_CALL(api, sanitizerSubscribe, &subscriber, OnCallback, nullptr);
  WARPSAN_CALL(api, sanitizerEnableDomain, 1, subscriber, SANITIZER_CB_DOMAIN_RESOURCE);
  WARPSAN_CALL(api, sanitizerEnableDomain, 1, subscriber, SANITIZER_CB_DOMAIN_SYNCHRONIZE);
  const auto enable = [&](Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id) {
    WARPSAN_CALL(api, sanitizerEnableCallback, 1, subscriber, domain, id);
  };
  enable(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN);
  enable(SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN);
  enable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_SYNCHRONIZE);
  enable(SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CBID_DRIVER_API_cuDevicePrimaryCtxRetain);
  for (const Sanitizer_CallbackId id : kLaunchCalls) enable(SANITIZER_CB_DOMAIN_DRIVER_API, id);
  for (const Sanitizer_CallbackId id : kBlockingCopies) enable(SANITIZER_CB_DOMAIN_DRIVER_API, id);
  std::atexit([] { Guarded([] { tracker->Finish(); }); });
}

}  // namespace
}  // namespace warpsan

// The driver calls this during cuInit. A failure must not become the application's.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  using warpsan::collector;
  const char* directory = std::getenv(warpsan::protocol::kDirectoryVariable);
  if (collector != nullptr || directory == nullptr) return 1;
  collector = warpsan::CollectorLink::Connect(directory);
  if (collector == nullptr) return 1;
  pthread_atfork(nullptr, nullptr, [] { collector->CloseInChild(); });
  warpsan::Guarded(warpsan::Subscribe);
  return 1;
}
