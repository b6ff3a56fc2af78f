#include "host/cubin/infer/last_fences.h"

namespace warpsan {

NodeSet AfterLastFence(const Cubin& cubin, const CubinFunction& kernel) {
  const KernelFlow flow(cubin, cubin.Reachable(kernel));
  if (!flow.complete()) return {};
  const auto passes_on = [](const MachineInstruction& instruction) {
    return instruction.IsDeviceFence() || instruction.opcode() == Opcode::kBar;
  };
  const NodeSet in_time =
      flow.LeadingTo(flow.WithCalls(flow.Where(passes_on)), KernelFlow::Search::kWithinFunction);
  NodeSet late = flow.After(flow.WithCalls(
      flow.Where([](const MachineInstruction& one) { return one.IsDeviceFence(); })));
  for (size_t node = 0; node < late.size(); ++node) late[node] = late[node] && !in_time[node];
  return late;
}

}  // namespace warpsan
