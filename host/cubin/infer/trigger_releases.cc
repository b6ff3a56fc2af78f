#include "host/cubin/infer/trigger_releases.h"

#include <optional>

namespace warpsan {

TriggerReleases::TriggerReleases(const Cubin& cubin, const CubinFunction& kernel) {
  constexpr auto kSearch = KernelFlow::Search::kIntoCallees;
  const KernelFlow flow(cubin, cubin.Reachable(kernel));
  if (!flow.complete()) return;
  numbers_ = flow.numbers();
  const NodeSet own_triggers = flow.WithOpcode(Opcode::kPreexit);
  const NodeSet fences =
      flow.WithCalls(flow.Where([](const MachineInstruction& one) { return one.IsDeviceFence(); }));
  triggers_ = flow.WithCalls(own_triggers);
  before_trigger_ = flow.LeadingTo(own_triggers, kSearch);
  after_trigger_ = flow.After(triggers_);
  unfenced_ = flow.LeadingTo(own_triggers, kSearch, fences);
  // A thread that leaves the trigger to others needs a fence of its own, or a barrier before
  // theirs.
  const NodeSet passes_on = flow.WithCalls(flow.Where([](const MachineInstruction& instruction) {
    return (instruction.IsDeviceFence() || instruction.opcode() == Opcode::kBar) &&
           !instruction.guarded();
  }));
  leaves_unfenced_ = flow.LeadingTo(flow.WithOpcode(Opcode::kExit), kSearch, passes_on);
  // A thread that triggers with no fence behind it may start the dependents early for all.
  if (unfenced_[0]) numbers_ = {};
}

bool TriggerReleases::Releases(std::span<const CodePosition> path) const {
  for (size_t depth = path.size(); depth-- > 0;) {
    const std::optional<int> node = numbers_.Of(path[depth]);
    if (!node || after_trigger_[*node]) return false;
    if (!triggers_[*node])
      return before_trigger_[*node] && !unfenced_[*node] && !leaves_unfenced_[*node];
  }
  return false;
}

}  // namespace warpsan
