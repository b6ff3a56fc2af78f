#include "host/inject/launches/tracker.h"

#include <bit>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "host/beacons/original_image.h"
#include "host/inject/driver/current_context.h"
#include "host/inject/launches/empty_launch.h"
#include "host/inject/launches/graph_shape.h"

namespace warpsan {
namespace {

// The modules, and their ids, whose first launch this thread is making. A thread-local vector would
// be gone before the launches of a program's static destructors.
thread_local std::vector<std::pair<CUmodule, uint64_t>>* newly_launched = nullptr;
thread_local Tracker::Issue attributes;  // As far as those of its launch tell.

Dim3 GridOf(const Sanitizer_LaunchData& data) {
  return {data.gridDim_x, data.gridDim_y, data.gridDim_z};
}

Dim3 BlockOf(const Sanitizer_LaunchData& data) {
  return {data.blockDim_x, data.blockDim_y, data.blockDim_z};
}

Tracker::Issue ReadAttributes(const CUlaunchConfig* config) {
  Tracker::Issue issue;
  if (config == nullptr || config->attrs == nullptr) return issue;
  for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) {
      issue.programmatic = attribute.value.programmaticStreamSerializationAllowed != 0;
    } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION) {
      issue.mixes_clusters = MixesClusters(attribute.value);
    }
  }
  return issue;
}

// Each name is followed by a zero byte.
std::vector<std::string> SplitNames(const std::string& tail) {
  std::vector<std::string> names;
  for (size_t start = 0; start < tail.size(); start += names.back().size() + 1) {
    names.emplace_back(&tail[start]);
  }
  return names;
}

}  // namespace

Tracker::Tracker(const CudaApi& api, CollectorLink& link, StepLog& log, StreamTable& streams,
                 PatchSwitch& patches, LaunchSteering& steering, CallHooks& hooks)
    : api_(api), link_(link), log_(log), streams_(streams), patches_(patches), steering_(steering) {
  // The callback for a new context names its device too, but at another offset in each release.
  hooks.OnEntry({WARPSAN_ID(cuDevicePrimaryCtxRetain)}, [this](const DriverCall& call) {
    ContextStarting(call.As<cuDevicePrimaryCtxRetain_params>().dev);
  });
  HookLaunches(hooks);
  hooks.OnEntry(kWaitCalls, [this](const DriverCall& call) {
    PrepareForWait(streams_.RootOf(call.context()));
  });
}

void Tracker::HookLaunches(CallHooks& hooks) {
  // A CUkernel runs in the context of its stream, whichever is current.
  const auto hook = [&](CallHooks::Ids ids, auto stream_of) {
    hooks.OnEntry(ids, [=, this](const DriverCall& call) {
      PrepareForLaunch(
          streams_.RootOf(streams_.ContextOf(stream_of(call)).value_or(call.context())));
    });
    hooks.OnExit(ids, [this](const DriverCall& /*call*/) { LeavingLaunchCall(); });
  };
  hook({WARPSAN_ID(cuLaunch), WARPSAN_ID(cuLaunchGrid), WARPSAN_ID(cuLaunchGridAsync),
        WARPSAN_ASYNC_IDS(cuGraphLaunch)},
       [](const DriverCall& /*call*/) { return CUstream{}; });
  // The arguments of both start alike.
  hook({WARPSAN_ASYNC_IDS(cuLaunchKernel), WARPSAN_ASYNC_IDS(cuLaunchCooperativeKernel)},
       [](const DriverCall& call) { return call.As<cuLaunchCooperativeKernel_params>().hStream; });
  hook({WARPSAN_ASYNC_IDS(cuLaunchKernelEx)}, [](const DriverCall& call) {
    const CUlaunchConfig* config = call.As<cuLaunchKernelEx_params>().config;
    return config != nullptr ? config->hStream : nullptr;
  });
  hooks.OnEntry({WARPSAN_ASYNC_IDS(cuLaunchKernelEx)}, [](const DriverCall& call) {
    attributes = ReadAttributes(call.As<cuLaunchKernelEx_params>().config);
  });
}

std::shared_ptr<Tracker::Context> Tracker::ContextOf(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Context>& state = contexts_[context];
  if (state == nullptr) state = std::make_shared<Context>(++last_id_, api_, link_);
  return state;
}

void Tracker::ContextStarting(CUdevice device) {
  CUuuid uuid;
  // A device that does not exist is the application's error to get.
  if (api_.cuDeviceGetUuid(&uuid, device) != CUDA_SUCCESS) return;
  link_.Tell(protocol::Prepare{std::bit_cast<protocol::Uuid>(uuid)});
}

void Tracker::ContextDestroyed(CUcontext context) {
  const std::shared_ptr<Context> state = ContextOf(context);
  patches_.ContextDestroyed(context);
  if (state->ring.attached()) link_.Ask(protocol::Detach{state->id});
  const std::scoped_lock lock(mutex_);
  contexts_.erase(context);
  std::erase_if(modules_, [&](const auto& entry) {
    if (entry.second.context != context) return false;
    Forget(entry.second);
    return true;
  });
}

// Patching may wait for the GPU. Loading may too, but a launch must not: a running kernel may be
// waiting for it.
void Tracker::ModuleLoaded(const Sanitizer_ResourceModuleData& data) {
  if (IsLoadingEmptyKernel()) return patches_.OwnModuleLoaded(data.context, data.module);
  const uint64_t id = ++last_id_;
  const std::string_view cubin(data.pCubin, data.cubinSize);
  const std::optional<std::string_view> original = OriginalOf(cubin);
  link_.Tell(protocol::Module{id, original.has_value()}, original.value_or(cubin));
  patches_.ModuleLoaded(data.context, data.module, id, original.has_value());
  const std::scoped_lock lock(mutex_);
  modules_[data.module] = {id, data.context};
}

void Tracker::ModuleUnloading(CUmodule module) {
  patches_.ModuleUnloading(module);
  const std::scoped_lock lock(mutex_);
  const auto node = modules_.extract(module);
  if (!node.empty()) Forget(node.mapped());
}

void Tracker::Forget(const Module& module) {
  for (const uint64_t address : module.variables) log_.Tell(Freed{address});
  link_.Tell(protocol::Unload{module.id});
}

Tracker::Kernel Tracker::KernelOf(const Context& context, const Sanitizer_LaunchData& data) {
  std::unique_lock lock(mutex_);
  const auto module = modules_.find(data.module);
  if (module == modules_.end()) throw CheckError("a kernel's module could not be patched");
  const auto known = module->second.kernels.find(data.function);
  if (known != module->second.kernels.end()) return known->second;
  const uint64_t module_id = module->second.id;
  if (!std::exchange(module->second.launched, true)) {
    if (newly_launched == nullptr) newly_launched = new std::vector<std::pair<CUmodule, uint64_t>>;
    newly_launched->emplace_back(data.module, module_id);
  }
  lock.unlock();
  const Kernel kernel = Introduce(context, module_id, data);
  lock.lock();
  return modules_.at(data.module).kernels[data.function] = kernel;
}

Tracker::Kernel Tracker::Introduce(const Context& context, uint64_t module,
                                   const Sanitizer_LaunchData& data) {
  const protocol::Message names = link_.Ask(protocol::QueryKernel{module}, data.functionName);
  if (const auto reply = names.As<protocol::Reply>(); !reply.ok) return {.refusal = reply.refusal};

  protocol::Kernel kernel = {.context = context.id, .module = module, .kernel = ++last_id_};
  std::string addresses;
  for (const std::string& name : SplitNames(names.tail)) {
    uint64_t pc = 0;
    uint64_t size = 0;
    const SanitizerResult result =
        api_.sanitizerGetFunctionPcAndSize(data.module, name.c_str(), &pc, &size);
    // The kernel itself comes first. A function that it cannot really reach need not be loaded.
    if (kernel.functions == 0) api_.Check(result, "sanitizerGetFunctionPcAndSize");
    if (result != SANITIZER_SUCCESS) pc = 0;
    addresses.append(reinterpret_cast<const char*>(&pc), sizeof(pc));
    ++kernel.functions;
  }
  const auto reply = link_.Ask(kernel, addresses + data.functionName).As<protocol::Reply>();
  if (!reply.ok) return {.refusal = Gap::kToolFailed};
  return {
      .id = kernel.kernel, .polls = names.As<protocol::Reply>().value != 0, .sides = reply.value};
}

void Tracker::PointAtRing(const Sanitizer_LaunchData& data, const Context& context,
                          const Issue& issue, uint64_t flags) {
  // A node may get the value of another.
  if (issue.queue.kind == SyncObject::Kind::kNode) flags |= kMayPoll;
  const uint64_t callback_data =
      MakeCallbackData(context.ring.address(), issue.tag, data.gridId) | flags;
  WARPSAN_CALL(api_, sanitizerSetLaunchCallbackData, data.hLaunch, data.function, data.hStream,
               std::bit_cast<const void*>(callback_data));
}

std::optional<Gap> Tracker::StartRecording(const Sanitizer_LaunchData& data, const Issue& issue) {
  if (!patches_.Admit(data.module, data.functionName)) return Gap::kFiltered;
  const Dim3 grid = GridOf(data);
  if (grid.volume() > std::numeric_limits<uint32_t>::max()) return Gap::kTooManyBlocks;
  const std::shared_ptr<Context> context = ContextOf(data.context);
  {
    const std::scoped_lock lock(context->attach_mutex);
    if (!context->tried_to_attach) {
      throw CheckError("a kernel was launched in another context than that of its stream");
    }
  }
  if (!context->ring.usable()) return Gap::kToolFailed;
  const Kernel kernel = KernelOf(*context, data);
  if (kernel.refusal.has_value()) return kernel.refusal;

  const uint64_t number = ++last_launch_;
  const uint64_t steered =
      steering_.Launching({kernel.id, kernel.sides, number, issue.tag, issue.queue},
                          context->ring.page().signals.get());
  PointAtRing(data, *context, issue, steered | (kernel.polls ? kMayPoll : 0));
  const Dim3 cluster = {data.clusterDim_x, data.clusterDim_y, data.clusterDim_z};
  log_.Tell(Launched{.context = context->id,
                     .kernel = kernel.id,
                     .number = number,
                     .grid = grid,
                     .block = BlockOf(data),
                     .cluster = cluster.volume() != 0 ? cluster : Dim3{},
                     .tag_offset = LaunchTag(issue.tag - number),
                     .queue = issue.queue,
                     .stack = issue.stack,
                     .programmatic = issue.programmatic,
                     .mixes_clusters = issue.mixes_clusters});
  return std::nullopt;
}

void Tracker::Attach(CUcontext context) {
  if (context == nullptr) return;
  const std::shared_ptr<Context> state = ContextOf(context);
  const std::scoped_lock lock(state->attach_mutex);
  if (std::exchange(state->tried_to_attach, true)) return;
  const CurrentContext current(api_, context);
  state->ring.Attach(state->id);
  const std::scoped_lock page_lock(mutex_);
  latest_page_ = state->ring.page();
}

void Tracker::PrepareForLaunch(CUcontext context) {
  if (context == nullptr) return;
  Attach(context);
  const std::shared_ptr<Context> state = ContextOf(context);
  const std::scoped_lock lock(state->attach_mutex);
  state->has_launched = true;
}

void Tracker::PrepareForWait(CUcontext context) {
  if (context == nullptr) return;
  Attach(context);
  const std::shared_ptr<Context> state = ContextOf(context);
  const std::scoped_lock lock(state->attach_mutex);
  if (!std::exchange(state->has_launched, true)) MakeEmptyLaunch(api_, context);
}

SignalPage Tracker::PageOf(CUcontext context) {
  PrepareForWait(context);
  const std::shared_ptr<Context> state = ContextOf(context);
  return state->ring.usable() ? state->ring.page() : SignalPage();
}

SignalPage Tracker::LatestPage() {
  const std::scoped_lock lock(mutex_);
  return latest_page_;
}

void Tracker::AnnounceImage(CUcontext context, const Image& image) {
  Attach(context);
  link_.Ask(protocol::ImageCreated{ContextOf(context)->id, image});
}

void Tracker::Launching(const Sanitizer_LaunchData& data) {
  Issue issue = attributes;
  issue.stack = log_.Stack();
  issue.tag = ReserveTags(1);
  try {
    issue.queue = streams_.StreamOf(data.stream, data.hStream);
  } catch (const CheckError&) {
    LeaveUnrecorded(data);
    throw;
  }
  Launching(data, issue, std::nullopt);
}

std::optional<Gap> Tracker::Launching(const Sanitizer_LaunchData& data, const Issue& issue,
                                      std::optional<Gap> refusal) {
  try {
    if (!refusal.has_value()) refusal = StartRecording(data, issue);
  } catch (const std::exception& error) {
    link_.Tell(protocol::Failure{}, error.what());
    refusal = Gap::kToolFailed;
  }
  if (!refusal.has_value()) return std::nullopt;
  link_.Tell(protocol::Skip{*refusal, ++last_launch_, GridOf(data), BlockOf(data), issue.queue},
             data.functionName != nullptr ? data.functionName : "");
  if (refusal == Gap::kFiltered && issue.follows_recorded &&
      ContextOf(data.context)->ring.usable()) {
    PointAtRing(data, *ContextOf(data.context), issue, 0);
  } else {
    LeaveUnrecorded(data);
  }
  return refusal;
}

void Tracker::LeavingLaunchCall() {
  attributes = {};
  const std::unique_ptr<std::vector<std::pair<CUmodule, uint64_t>>> modules(
      std::exchange(newly_launched, nullptr));
  if (modules == nullptr) return;
  for (const auto& [module, id] : *modules) AnnounceVariables(module, id);
}

// No callback tells of the allocation of a module's variables.
void Tracker::AnnounceVariables(CUmodule module, uint64_t id) {
  const protocol::Message answer = link_.Ask(protocol::QueryVariables{id});
  uint64_t number = 0;
  for (const std::string& name : SplitNames(answer.tail)) {
    const bool is_constant = number++ < answer.As<protocol::Reply>().value;
    CUdeviceptr address = 0;
    size_t size = 0;
    if (api_.cuModuleGetGlobal(&address, &size, module, name.c_str()) != CUDA_SUCCESS) continue;
    unsigned managed = 0;
    api_.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
    const MemoryKind kind = is_constant    ? MemoryKind::kConstant
                            : managed != 0 ? MemoryKind::kManaged
                                           : MemoryKind::kVariable;
    log_.Tell({address, size, kind}, name);
    const std::scoped_lock lock(mutex_);
    modules_.at(module).variables.push_back(address);
  }
}

void Tracker::LeaveUnrecorded(const Sanitizer_LaunchData& data) {
  WARPSAN_CALL(api_, sanitizerSetLaunchCallbackData, data.hLaunch, data.function, data.hStream,
               nullptr);
}

}  // namespace warpsan
