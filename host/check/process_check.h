// The check of one application process. A live run and a replay differ only in where its events and
// records come from, and in the processor.

#ifndef WARPSAN_HOST_CHECK_PROCESS_CHECK_H_
#define WARPSAN_HOST_CHECK_PROCESS_CHECK_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "host/base/status.h"
#include "host/check/context_check.h"
#include "host/check/module.h"
#include "host/check/process_state.h"
#include "host/events/events.h"
#include "host/report/findings.h"

namespace warpsan {

class ProcessCheck {
 public:
  using WorkspaceFactory =
      std::function<absl::StatusOr<std::unique_ptr<Workspace>>(uint64_t context)>;

  // `findings` outlives the check.
  ProcessCheck(int process, WorkspaceFactory make_workspace, Findings& findings)
      : make_workspace_(std::move(make_workspace)), state_(process, findings) {}

  absl::Status Handle(const Event& event);

  absl::StatusOr<Analysis> Analyze(uint64_t context, const Batch& batch);

  absl::Status GiveBackMemory(uint64_t context);

  absl::StatusOr<std::shared_ptr<Module>> FindModule(uint64_t module) const;

  size_t OpenLaunches(uint64_t context) const;
  bool WantsEarlyDrain(uint64_t context) const;

  MemoryInUse FindMemoryInUse() { return state_.order.FindMemoryInUse(); }
  HostStack DescribeStack(uint64_t stack) { return state_.stacks.Describe(stack); }

  // Reports the races between the operations that have finished.
  void Compare() { Compare(false); }

  // Ends the contexts that have not ended, and reports what was held back.
  void End();

 private:
  absl::Status On(const ContextStarted& event);
  absl::Status On(const ContextEnded& event);
  absl::Status On(const ModuleLoaded& event);
  absl::Status On(const ModuleUnloaded& event);
  absl::Status On(const KernelLoaded& event);
  absl::Status On(const Launched& event);
  absl::Status On(const LaunchSkipped& event);
  absl::Status On(const Allocated& event);
  absl::Status On(const Freed& event);
  absl::Status On(const StackSeen& event);
  absl::Status On(const HostStep& event);
  absl::Status On(const TestChanged& event);
  absl::Status On(const CallSkipped& event);
  absl::Status On(const Omitted& event);
  absl::Status On(const ProcessSkipped& event);
  absl::Status On(const CheckFailed& event);

  absl::StatusOr<ContextCheck*> FindContext(uint64_t context) const;
  void Compare(bool last);

  WorkspaceFactory make_workspace_;
  ProcessState state_;
  HostMoment compared_at_ = 0;

  // By the size and hash of their image, so that one that is loaded again while some context
  // still has its code costs nothing.
  std::map<std::tuple<size_t, size_t, bool>, std::weak_ptr<Module>> modules_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<Module>> loaded_;
  std::map<uint64_t, std::unique_ptr<ContextCheck>> contexts_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_PROCESS_CHECK_H_
