// The library that the driver loads into each CUDA process under warpsan. It routes the Sanitizer
// API's callbacks to the parts that follow them.

#include <pthread.h>

#include <cerrno>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <optional>

#include "host/inject/code/image_hooks.h"
#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/driver/fork_guard.h"
#include "host/inject/holds/stream_gates.h"
#include "host/inject/launches/graph_hooks.h"
#include "host/inject/launches/texture_hooks.h"
#include "host/inject/launches/tracker.h"
#include "host/inject/link/collector_link.h"
#include "host/inject/link/kernel_faults.h"
#include "host/inject/link/memory_room.h"
#include "host/inject/link/step_log.h"
#include "host/inject/pinned/host_memory.h"
#include "host/inject/pinned/host_memory_hooks.h"
#include "host/inject/streams/memory_events.h"
#include "host/inject/streams/order_hooks.h"
#include "host/inject/streams/skipped_calls.h"
#include "host/inject/streams/stream_table.h"
#include "host/inject/streams/transfer_hooks.h"
#include "host/watch/imports.h"
#include "host/watch/thread_calls.h"

namespace warpsan {
namespace {

struct Parts {
  Parts(const CudaApi& loaded, CollectorLink& link, const protocol::Welcome& options)
      : api(loaded),
        log(link),
        streams(api, log),
        memory(log, streams),
        room(api, link, options.memory_limit, hooks),
        images(link, hooks),
        filter(link, options),
        patches(api, link, filter, options.steering.exists(), hooks),
        steering(options.steering),
        sides(link, options.steering.hold),
        tracker(api, link, log, streams, patches, steering, hooks),
        order(api, log, streams, hooks),
        transfers(api, log, streams, hooks),
        graphs(api, log, streams, tracker, order, hooks) {
    HookSkippedCalls(
        hooks, [&link](const DriverCall& call) { link.Tell(protocol::SkipCall{}, call.name()); });
    HookSharingCalls(hooks, [&link](const DriverCall& call) {
      link.Tell(protocol::Omit{Gap::kOtherProcess}, call.name());
    });
    HookTextures(log, streams, tracker, hooks);
    const AddressRange driver_code =
        ModuleAround(reinterpret_cast<const void*>(api.cuGetErrorString));
    if (options.host_accesses)
      HookHostMemory(api, host.emplace(link, log, driver_code).watch(), hooks);
    if (options.host_threads) {
      link.TellThreadsApart(ThisThreadsNumber);
      WrapThreadCalls([this](const ThreadMet& step) { log.Tell(step); }, driver_code);
    }
    if (options.steering.exists()) SteerHostOperations(options.steering);
    hooks.OnFailure(
        [this, &link](const DriverCall& call) { ReportIfFault(api, link, call.result()); });
  }

  void SteerHostOperations(const Steering& plan) {
    gates.emplace(api, log, streams, tracker, steering, sides, plan.schedule, hooks);
    transfers.Listen([this](const Transferred& transfer) { gates->Transferring(transfer); });
    if (!host.has_value() || !plan.hold.exists()) return;
    host->BeforeAccess([this](uint64_t stack, const AccessWatch::Access& access) {
      if (const SignalPage page = tracker.LatestPage(); page.signals != nullptr)
        sides.Accessing(stack, access.range, access.writes, Meeting::Of(page.signals.get()));
    });
  }

  CudaApi api;
  CallHooks hooks;
  StepLog log;
  StreamTable streams;
  MemoryEvents memory;
  MemoryRoom room;
  ImageHooks images;
  LaunchFilter filter;
  PatchSwitch patches;
  LaunchSteering steering;
  HostSides sides;
  Tracker tracker;
  OrderHooks order;
  TransferHooks transfers;
  GraphHooks graphs;
  std::optional<HostMemory> host;
  std::optional<StreamGates> gates;
};

CollectorLink* collector = nullptr;
Parts* parts = nullptr;
thread_local bool in_step = false;

void OnContextDestroyed(CUcontext context) {
  parts->streams.ContextDestroyed(context);
  parts->graphs.ContextDestroyed(context);
  parts->memory.OwnerDestroyed(context);
  parts->tracker.ContextDestroyed(context);
}

// Of the structures for contexts, streams and events, only the first field has kept its place in
// all releases.
void OnResource(Sanitizer_CallbackId id, const void* data) {
  const auto whole = [](CUcontext context) { return SyncObject::Context(IdOf(context)); };
  switch (id) {
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      parts->log.Tell(
          Ordered{whole(As<Sanitizer_ResourceContextData>(data).context), SyncObject::Host()});
      parts->log.Finish();
      return parts->log.Settle();
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED:
      return OnContextDestroyed(As<Sanitizer_ResourceContextData>(data).context);
    case SANITIZER_CBID_RESOURCE_STREAM_CREATED:
      return OrderHooks::NoteStreamContext(As<Sanitizer_ResourceStreamData>(data).context);
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED:
      return parts->tracker.ModuleLoaded(As<Sanitizer_ResourceModuleData>(data));
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      parts->log.Tell(Ordered::Implicitly(whole(As<Sanitizer_ResourceModuleData>(data).context)));
      return parts->tracker.ModuleUnloading(As<Sanitizer_ResourceModuleData>(data).module);
    default:
      return parts->memory.OnResource(id, data);
  }
}

void OnEvent(Sanitizer_CallbackId id, CUevent event) {
  if (id == SANITIZER_CBID_EVENTS_DESTROYED) parts->order.EventDestroyed(event);
  if (id == SANITIZER_CBID_EVENTS_RECORD) parts->graphs.EventRecorded(event);
  if (id == SANITIZER_CBID_EVENTS_STREAM_WAIT) parts->graphs.EventAwaited(event);
}

void Route(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  switch (domain) {
    case SANITIZER_CB_DOMAIN_DRIVER_API:
      parts->hooks.Run(id, As<Sanitizer_CallbackData>(data));
      if (As<Sanitizer_CallbackData>(data).callbackSite == SANITIZER_API_EXIT) parts->log.Settle();
      return;
    case SANITIZER_CB_DOMAIN_RESOURCE:
      return OnResource(id, data);
    case SANITIZER_CB_DOMAIN_LAUNCH:
      return parts->tracker.Launching(As<Sanitizer_LaunchData>(data));
    case SANITIZER_CB_DOMAIN_GRAPHS:
      return parts->graphs.OnCallback(id, data);
    case SANITIZER_CB_DOMAIN_EVENTS:
      return OnEvent(id, As<Sanitizer_EventData>(data).event);
    case SANITIZER_CB_DOMAIN_MEMCPY:
      if (!GraphHooks::in_replay()) parts->transfers.Copying(As<Sanitizer_MemcpyData>(data));
      return;
    case SANITIZER_CB_DOMAIN_MEMSET:
      if (!GraphHooks::in_replay()) parts->transfers.Setting(As<Sanitizer_MemsetData>(data));
      return;
    default:
      return parts->memory.OnExternal(id, As<Sanitizer_ExternalMemoryData>(data));
  }
}

// Patched kernels need callback data even where nothing is followed. And a module that a call of
// ours loads early is still the program's.
void RouteUnfollowed(Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  if (domain == SANITIZER_CB_DOMAIN_LAUNCH) {
    parts->tracker.LeaveUnrecorded(As<Sanitizer_LaunchData>(data));
  } else if (domain == SANITIZER_CB_DOMAIN_GRAPHS &&
             id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    parts->graphs.OnUnfollowedNode(As<Sanitizer_GraphNodeLaunchData>(data));
  } else if (domain == SANITIZER_CB_DOMAIN_RESOURCE &&
             id == SANITIZER_CBID_RESOURCE_MODULE_LOADED && collector->alive()) {
    OnResource(id, data);
  }
}

// Turns the failure of `step` into a message.
template <typename Step>
void Guarded(Step step) {
  const bool nested = std::exchange(in_step, true);
  try {
    step();
  } catch (const std::exception& error) {
    collector->Tell(protocol::Failure{}, error.what());
  }
  in_step = nested;
}

// What a step of ours causes is not the program's doing.
void SANITIZERAPI OnCallback(void* /*userdata*/, Sanitizer_CallbackDomain domain,
                             Sanitizer_CallbackId id, const void* data) {
  const auto route = in_step || !collector->alive() ? RouteUnfollowed : Route;
  Guarded([&] { route(domain, id, data); });
}

std::string ProgramNames() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).filename().string() + '\0' +
         program_invocation_short_name;
}

void OnProcessExit() {
  if (parts->host.has_value()) parts->host->watch().Stop();
  if (!collector->alive() || parts->log.Finish()) return;
  // The program has not waited for its launches, so it cannot have met their fault.
  ReportIfFault(parts->api, *collector, parts->api.cuStreamQuery(CU_STREAM_LEGACY));
}

void Subscribe() {
  const auto options = collector->Ask(protocol::Hello{}, ProgramNames()).As<protocol::Welcome>();
  if (!options.selected) return collector->Leave();
  const CudaApi api = CudaApi::Load();
  parts = new Parts(api, *collector, options);
  Sanitizer_SubscriberHandle subscriber = nullptr;
  WARPSAN_CALL(api, sanitizerSubscribe, &subscriber, OnCallback, nullptr);
  for (const Sanitizer_CallbackDomain domain :
       {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_GRAPHS, SANITIZER_CB_DOMAIN_EVENTS,
        SANITIZER_CB_DOMAIN_EXTERNAL_MEMORY, SANITIZER_CB_DOMAIN_DRIVER_API}) {
    WARPSAN_CALL(api, sanitizerEnableDomain, 1, subscriber, domain);
  }
  const auto enable = [&](Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id) {
    WARPSAN_CALL(api, sanitizerEnableCallback, 1, subscriber, domain, id);
  };
  enable(SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CBID_LAUNCH_BEGIN);
  enable(SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CBID_MEMCPY_STARTING);
  enable(SANITIZER_CB_DOMAIN_MEMSET, SANITIZER_CBID_MEMSET_STARTING);
  // The whole domain is on, so that the calls of later releases are seen too.
  for (Sanitizer_CallbackId id = 1; id <= kLastKnownCall; ++id) {
    WARPSAN_CALL(api, sanitizerEnableCallback, parts->hooks.Follows(id) ? 1 : 0, subscriber,
                 SANITIZER_CB_DOMAIN_DRIVER_API, id);
  }
  DisableLibraryInChildren(reinterpret_cast<const void*>(api.sanitizerSubscribe));
  std::atexit([] { Guarded(OnProcessExit); });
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
