#include "host/inject/code/patch_switch.h"

#include <thread>
#include <utility>
#include <vector>

#include "host/inject/driver/current_context.h"

namespace warpsan {
namespace {

// Running patched is only slow, but running unpatched fails the check.
constexpr auto kPatienceToSpare = std::chrono::seconds(2);
constexpr auto kPatienceToRestore = std::chrono::seconds(60);

// Short launches that take turns would spend all their time on changes.
constexpr auto kFreeWaste = std::chrono::milliseconds(100);
constexpr int kRunTimePerWaste = 10;

// Of the launch call that this thread is in.
thread_local bool is_past_gate = false;
thread_local bool is_left_out = false;

}  // namespace

PatchSwitch::PatchSwitch(const CudaApi& api, CollectorLink& link, LaunchFilter& filter,
                         bool is_steered, CallHooks& hooks)
    : api_(api), link_(link), filter_(filter), patcher_(api, is_steered) {
  if (!filter.active()) return;
  // The arguments of all these start with the function.
  const CallHooks::Ids plain = {
      WARPSAN_ID(cuLaunch), WARPSAN_ID(cuLaunchGrid), WARPSAN_ID(cuLaunchGridAsync),
      WARPSAN_ASYNC_IDS(cuLaunchCooperativeKernel), WARPSAN_ASYNC_IDS(cuLaunchKernel)};
  const CallHooks::Ids extended = {WARPSAN_ASYNC_IDS(cuLaunchKernelEx)};
  hooks.OnEntry(plain,
                [this](const DriverCall& call) { EnterLaunch(call.As<cuLaunch_params>().f); });
  hooks.OnEntry(extended, [this](const DriverCall& call) {
    EnterLaunch(call.As<cuLaunchKernelEx_params>().f);
  });
  hooks.OnEntry(kWaitCalls, [this](const DriverCall& /*call*/) {
    const std::scoped_lock gate(gate_);
    PassGate();
  });
  for (const CallHooks::Ids& ids : {plain, extended, kWaitCalls}) {
    hooks.OnExit(ids, [this](const DriverCall& /*call*/) {
      is_left_out = false;
      if (std::exchange(is_past_gate, false)) --launching_;
    });
  }
  hooks.OnEntry({WARPSAN_ID(cuGraphCreate), WARPSAN_ASYNC_IDS(cuStreamBeginCapture),
                 WARPSAN_ASYNC_IDS(cuStreamBeginCapture_v2)},
                [this](const DriverCall& /*call*/) { RestoreAllForGood(); });
}

void PatchSwitch::ModuleLoaded(CUcontext context, CUmodule module, uint64_t id, bool has_beacons) {
  if (!filter_.SelectsAnyOf(id)) return;
  patcher_.Patch(context, module, has_beacons);
  if (!filter_.active()) return;
  const std::scoped_lock lock(mutex_);
  modules_[module] = std::make_shared<Module>(context, id, has_beacons);
}

void PatchSwitch::ModuleUnloading(CUmodule module) {
  const std::scoped_lock lock(mutex_);
  modules_.erase(module);
}

void PatchSwitch::ContextDestroyed(CUcontext context) {
  patcher_.ContextDestroyed(context);
  const std::scoped_lock lock(mutex_);
  std::erase_if(modules_, [&](const auto& entry) { return entry.second->context == context; });
}

std::shared_ptr<PatchSwitch::Module> PatchSwitch::Find(CUmodule module) {
  const std::scoped_lock lock(mutex_);
  const auto found = modules_.find(module);
  return found != modules_.end() ? found->second : nullptr;
}

bool PatchSwitch::Admit(CUmodule module, const char* kernel) {
  if (!filter_.active()) return true;
  if (!filter_.Admit(kernel)) return false;
  if (const auto known = Find(module); known != nullptr && known->patched) return true;
  // Another thread has taken the last launch that was to be skipped.
  if (is_left_out) return false;
  throw CheckError("a kernel that the filters select ran without its patches");
}

void PatchSwitch::EnterLaunch(CUfunction function) {
  if (fixed_ || function == nullptr) return;
  // A launch takes a library's kernel too, whose module this may load.
  CUmodule handle = nullptr;
  const char* name = nullptr;
  const bool is_valid =
      (api_.cuFuncGetModule(&handle, function) == CUDA_SUCCESS ||
       (api_.cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(function)) == CUDA_SUCCESS &&
        api_.cuFuncGetModule(&handle, function) == CUDA_SUCCESS)) &&
      api_.cuFuncGetName(&name, function) == CUDA_SUCCESS;
  const std::scoped_lock gate(gate_);
  if (const std::shared_ptr<Module> module = is_valid && !fixed_ ? Find(handle) : nullptr) {
    is_left_out = !filter_.WouldAdmit(name);
    if (is_left_out && module->patched) Spare(handle, *module, function, name);
    if (!is_left_out && !module->patched) Restore(handle, *module);
  }
  PassGate();
}

void PatchSwitch::PassGate() {
  if (!std::exchange(is_past_gate, true)) ++launching_;
}

void PatchSwitch::Spare(CUmodule handle, Module& module, CUfunction function, const char* name) {
  Clock::time_point start = Clock::now();
  if (wasted_ > kFreeWaste + (start - start_) / kRunTimePerWaste) return;
  // It may wait for a kernel that is to be checked, which could then not be patched.
  const auto [may_wait, is_new] = module.may_wait.try_emplace(function);
  if (is_new)
    may_wait->second =
        link_.Ask(protocol::QueryKernel{module.id}, name).As<protocol::Reply>().value != 0;
  if (may_wait->second) return;
  if (AwaitIdle(module.context, kPatienceToSpare)) {
    start = Clock::now();
    module.patched = false;
    patcher_.Unpatch(handle);
  }
  wasted_ += Clock::now() - start;
}

void PatchSwitch::Restore(CUmodule handle, Module& module) {
  if (!AwaitIdle(module.context, kPatienceToRestore)) {
    fixed_ = true;
    throw CheckError(
        "the GPU was never idle, so a module could not be patched again after a launch that the "
        "filters left out");
  }
  const Clock::time_point start = Clock::now();
  patcher_.Patch(module.context, handle, module.has_beacons);
  module.patched = true;
  wasted_ += Clock::now() - start;
}

void PatchSwitch::RestoreAllForGood() {
  const std::scoped_lock gate(gate_);
  if (fixed_) return;
  std::unique_lock lock(mutex_);
  const std::vector<std::pair<CUmodule, std::shared_ptr<Module>>> modules(modules_.begin(),
                                                                          modules_.end());
  lock.unlock();
  for (const auto& [handle, module] : modules) {
    if (!module->patched) Restore(handle, *module);
  }
  fixed_ = true;
}

bool PatchSwitch::AwaitIdle(CUcontext context, Clock::duration patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  const auto await = [&](const auto& holds) {
    while (!holds()) {
      if (Clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    return true;
  };
  if (!await([this] { return launching_ == 0; })) return false;
  const CurrentContext current(api_, context);
  CUevent event = nullptr;
  WARPSAN_CALL(api_, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  const bool idle = api_.cuCtxRecordEvent(context, event) == CUDA_SUCCESS &&
                    await([&] { return api_.cuEventQuery(event) != CUDA_ERROR_NOT_READY; });
  api_.cuEventDestroy(event);
  return idle;
}

}  // namespace warpsan
