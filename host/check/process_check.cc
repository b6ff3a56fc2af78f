#include "host/check/process_check.h"

#include <algorithm>

#include "host/check/conflict_report.h"

namespace warpsan {
namespace {

// Copies wait for their comparison, and a program may make nothing else.
constexpr HostMoment kEventsBetweenComparisons = 1 << 14;

}  // namespace

absl::Status ProcessCheck::Handle(const Event& event) {
  if (state_.now - compared_at_ >= kEventsBetweenComparisons) Compare();
  ++state_.now;
  return std::visit([this](const auto& alternative) { return On(alternative); }, event);
}

absl::StatusOr<ContextCheck*> ProcessCheck::FindContext(uint64_t context) const {
  const auto found = contexts_.find(context);
  if (found == contexts_.end()) return absl::NotFoundError("an event names an unknown context");
  return found->second.get();
}

absl::StatusOr<std::shared_ptr<Module>> ProcessCheck::FindModule(uint64_t module) const {
  const auto found = loaded_.find(module);
  if (found == loaded_.end()) return absl::NotFoundError("an event names an unknown module");
  return found->second;
}

absl::Status ProcessCheck::On(const ContextStarted& event) {
  if (contexts_.contains(event.context)) return absl::AlreadyExistsError("a context starts twice");
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Workspace> workspace, make_workspace_(event.context));
  contexts_[event.context] = std::make_unique<ContextCheck>(std::move(workspace), state_);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ContextEnded& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  context->End();
  contexts_.erase(event.context);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ModuleLoaded& event) {
  std::weak_ptr<Module>& known =
      modules_[{event.cubin.size(), std::hash<std::string>()(event.cubin), event.has_beacons}];
  std::shared_ptr<Module> module = known.lock();
  if (module == nullptr) {
    WARPSAN_ASSIGN_OR_RETURN(module, Module::Parse(event.cubin, event.has_beacons));
  }
  known = loaded_[event.module] = std::move(module);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ModuleUnloaded& event) {
  loaded_.erase(event.module);
  std::erase_if(modules_, [](const auto& entry) { return entry.second.expired(); });
  for (auto& [id, context] : contexts_) context->RemoveKernelsOf(event.module);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const KernelLoaded& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  WARPSAN_ASSIGN_OR_RETURN(const std::shared_ptr<Module> module, FindModule(event.module));
  return context->AddKernel(module, event);
}

absl::Status ProcessCheck::On(const Launched& event) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const context, FindContext(event.context));
  return context->Begin(event);
}

absl::Status ProcessCheck::On(const LaunchSkipped& event) {
  ReportedLaunch launch = {state_.process, event.number, event.grid, event.block};
  if (event.queue.exists()) {
    // It still orders what its stream does before and after it.
    IssuedOperation operation{};
    operation.traits.unseen = true;
    WARPSAN_ASSIGN_OR_RETURN(
        launch.queue, state_.order.Launch(std::move(operation), event.queue, false, state_.now));
    state_.order.Finish(state_.now, Footprint());
  }
  state_.skipped_a_node |= event.queue.kind == SyncObject::Kind::kNode;
  state_.findings.AddLaunch(event.name, {event.reason}, launch);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const Allocated& event) {
  if (event.kind == MemoryKind::kConstant)
    state_.constants[event.address] = {event.name, event.size};
  return state_.order.Allocate({event.address, event.size, event.kind, event.name, event.stack},
                               event.queue, state_.now);
}

absl::Status ProcessCheck::On(const Freed& event) {
  state_.constants.erase(event.address);
  return state_.order.Free(event.address, event.queue, event.stack, state_.now);
}

absl::Status ProcessCheck::On(const StackSeen& event) {
  state_.stacks.Add(event);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const HostStep& event) {
  return state_.order.Apply(event, state_.now);
}

absl::Status ProcessCheck::On(const TestChanged& event) {
  state_.order.set_test(event.name);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const CallSkipped& event) {
  state_.findings.AddUnfollowedCall(event.name);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const Omitted& event) {
  state_.findings.AddOmission(event.reason, event.subject);
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const ProcessSkipped& event) {
  state_.findings.AddUncheckedProcess();
  if (event.outlived) state_.findings.AddOmission(Gap::kStillRunning, "");
  return absl::OkStatus();
}

absl::Status ProcessCheck::On(const CheckFailed& event) {
  state_.findings.AddFailure(event.message);
  return absl::OkStatus();
}

absl::StatusOr<Analysis> ProcessCheck::Analyze(uint64_t context, const Batch& batch) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const check, FindContext(context));
  absl::StatusOr<Analysis> analysis = check->Analyze(batch);
  if (analysis.ok() && !analysis->ended.empty()) {
    Compare();
    check->Lap("compare-operations");
  }
  return analysis;
}

absl::Status ProcessCheck::GiveBackMemory(uint64_t context) {
  WARPSAN_ASSIGN_OR_RETURN(ContextCheck* const check, FindContext(context));
  return check->GiveBackMemory();
}

void ProcessCheck::Compare(bool last) {
  compared_at_ = state_.now;
  const OverlapCheck::Result result = state_.order.Advance(last);
  for (const Conflict& conflict : result.conflicts) {
    ReportConflict(conflict, state_.process, state_.stacks, state_.findings);
  }
  state_.findings.AddUncompared(result.uncompared);
  if (result.hit_limit) state_.findings.NoteLoss();
  HostMoment oldest = state_.order.OldestMoment().value_or(state_.now);
  for (const auto& [id, context] : contexts_) {
    oldest = std::min(oldest, context->OldestOpenLaunch().value_or(oldest));
  }
  state_.order.allocations().ForgetBefore(oldest);
}

bool ProcessCheck::WantsEarlyDrain(uint64_t context) const {
  const absl::StatusOr<ContextCheck*> check = FindContext(context);
  return check.ok() && (*check)->wants_early_drain();
}

size_t ProcessCheck::OpenLaunches(uint64_t context) const {
  const absl::StatusOr<ContextCheck*> check = FindContext(context);
  return check.ok() ? (*check)->open_launches() : 0;
}

void ProcessCheck::End() {
  for (auto& [id, context] : contexts_) context->End();
  contexts_.clear();
  Compare(true);
}

}  // namespace warpsan
