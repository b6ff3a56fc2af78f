#include "host/check/process_check.h"

#include <algorithm>

namespace warpsan {

absl::Status ProcessCheck::Handle(const Event& event) {
  return std::visit([this](const auto& alternative) { return On(alternative); }, event);
}

absl::StatusOr<ContextCheck*> ProcessCheck::FindContext(uint64_t context) const {
  const auto found = contexts_.find(context);
  if (found == contexts_.end()) return absl::NotFoundError("an event names an unknown context");
  return found->second.get();
}

absl::StatusOr<Module*> ProcessCheck::FindModule(uint64_t module) const {
  const auto found = loaded_.find(module);
  if (found == loaded_.end()) return absl::NotFoundError("an event names an unknown module");
  return found->second;
}

absl::Status ProcessCheck::On(const ContextStarted& event) {
  if (contexts_.contains(event.context)) return absl::AlreadyExistsError("a context starts twice");
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Workspace> workspace, make_workspace_(event.context));
  contexts_[event.context] =
      std::make_unique<ContextCheck>(std::move(workspace), process_, allocations_, findings_);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ContextEnded& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  context->End();
  contexts_.erase(event.context);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ModuleLoaded& event) {
  std::unique_ptr<Module>& module =
      modules_[{event.cubin.size(), std::hash<std::string>()(event.cubin)}];
  if (module == nullptr) {
    WARPSAN_ASSIGN_OR_RETURN(module, Module::Parse(event.cubin));
  }
  loaded_[event.module] = module.get();
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ModuleUnloaded& event) {
  loaded_.erase(event.module);
  for (auto& [id, context] : contexts_) context->RemoveKernelsOf(event.module);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const KernelLoaded& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  WARPSAN_ASSIGN_OR_RETURN(Module* const module, FindModule(event.module));
  return context->AddKernel(*module, event);
}

absl::Status ProcessCheck::On(const Launched& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  WARPSAN_RETURN_IF_ERROR(context->Begin(event));
  last_launch_ = std::max(last_launch_, event.number);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const LaunchSkipped& event) {
  findings_.AddLaunch(event.name, {event.reason});
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const Allocated& event) {
  allocations_.Add(event, last_launch_);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const Freed& event) {
  allocations_.Remove(event.address, last_launch_);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const CheckFailed& event) {
  findings_.AddFailure(event.message);
  return absl::OkStatus();
}

absl::StatusOr<Analysis> ProcessCheck::Analyze(uint64_t context, const Batch& batch) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const check, FindContext(context));
  absl::StatusOr<Analysis> analysis = check->Analyze(batch);
  uint64_t oldest = last_launch_ + 1;
  for (const auto& [id, other] : contexts_) {
    oldest = std::min(oldest, other->OldestOpenLaunch().value_or(oldest));
  }
  allocations_.ForgetBefore(oldest);
  return analysis;
}

size_t ProcessCheck::OpenLaunches(uint64_t context) const {
  const absl::StatusOr<ContextCheck*> check = FindContext(context);
  return check.ok() ? (*check)->open_launches() : 0;
}

void ProcessCheck::End() {
  for (auto& [id, context] : contexts_) context->End();
  contexts_.clear();
}

}  // namespace warpsan
