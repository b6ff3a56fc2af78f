// Searches backward tell what each function may come to, and so what a call of it amounts to.
// Searches forward from those points mark what is late. All that then depends on the callers is one
// bit, whether a wait follows the return, which is handed down the path.

#include "host/cubin/infer/dependency_waits.h"

#include <array>
#include <optional>
#include <utility>

#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {
namespace {

using Node = KernelFlow::Node;
using enum KernelFlow::Search;

// Whether a thread that passes an instruction may then be ordered after a wait.
enum class Orders : uint8_t { kNever, kPastPrologue, kAnywhere };

Orders OrdersOf(const Node& node, const Instruction& scanned) {
  const MachineInstruction& instruction = node.instruction;
  if (instruction.opcode() == Opcode::kBar && !instruction.IsBarrierArrive()) {
    return scanned.roles.syncs_block ? Orders::kPastPrologue : Orders::kAnywhere;
  }
  const bool polls_atomically =
      scanned.roles.observes && instruction.access() != AccessKind::kLoad && node.in_loop;
  if (instruction.opcode() == Opcode::kAcqbulk || node.callee == KernelFlow::kUnknownCallee ||
      instruction.IsMbarrierWait() || scanned.traits.polled || polls_atomically) {
    return Orders::kAnywhere;
  }
  // Not every poll is known as one: with -G its loop and its read are in different functions.
  return instruction.IsClusterWait() || scanned.roles.observes ? Orders::kPastPrologue
                                                               : Orders::kNever;
}

}  // namespace

DependencyWaits::DependencyWaits(const Cubin& cubin, const CubinFunction& kernel, Scanner scan) {
  if (!IsKnownArchitecture(cubin.architecture()) || !kernel.is_kernel) return;
  const std::vector<const CubinFunction*> functions = cubin.Reachable(kernel);
  for (const CubinFunction* function : functions) {
    for (size_t at = 0; at + kInstructionBytes <= function->code.size(); at += kInstructionBytes) {
      const Opcode opcode = MachineInstruction(&function->code[at], cubin.architecture()).opcode();
      waits_ |= opcode == Opcode::kAcqbulk;
      triggers_ |= opcode == Opcode::kPreexit;
    }
  }
  if (!waits_) {
    all_precede_ = true;
    triggers_before_wait_ = triggers_;
    return;
  }
  const KernelFlow flow(cubin, functions);
  if (!flow.complete()) return;
  numbers_ = flow.numbers();
  FindStandings(flow, scan);
  triggers_before_wait_ = triggers_ && SomeTriggerPrecedes(flow);
}

void DependencyWaits::FindStandings(const KernelFlow& flow, Scanner scan) {
  NodeSet anywhere;
  NodeSet past_prologue;
  for (const Node& node : flow.nodes()) {
    const auto [function, offset] = node.position;
    const Orders orders = OrdersOf(node, scan(*function).instructions[offset / kInstructionBytes]);
    anywhere.push_back(orders == Orders::kAnywhere);
    past_prologue.push_back(orders == Orders::kPastPrologue);
  }
  anywhere = flow.WithCalls(std::move(anywhere));
  past_prologue = flow.WithCalls(std::move(past_prologue));

  // Unknown code makes no prologue, or a printf would turn a consumer's barrier into one.
  const NodeSet wait_ahead = flow.LeadingTo(flow.WithOpcode(Opcode::kAcqbulk), kIntoCallees);
  const NodeSet return_ahead = flow.LeadingTo(flow.WithOpcode(Opcode::kRet), kWithinFunction);
  NodeSet up_to_callers(anywhere.size());
  for (size_t i = 0; i < anywhere.size(); ++i) {
    if (past_prologue[i] && !wait_ahead[i]) (return_ahead[i] ? up_to_callers : anywhere)[i] = true;
  }

  const NodeSet late = flow.After(anywhere);
  const NodeSet needs_later_wait = flow.After(up_to_callers);
  standings_.reserve(late.size());
  for (size_t i = 0; i < late.size(); ++i) {
    const Node& node = flow.nodes()[i];
    bool wait_follows = false;
    for (const int next : node.successors) wait_follows |= wait_ahead[next];
    standings_.push_back({.entry = node.entry,
                          .callee = node.callee,
                          .late = late[i],
                          .needs_later_wait = needs_later_wait[i],
                          .wait_follows = wait_follows,
                          .return_follows = return_ahead[i]});
  }
}

// Goes through each function at most twice: with a wait after its return, and with none.
bool DependencyWaits::SomeTriggerPrecedes(const KernelFlow& flow) const {
  std::array seen = {NodeSet(standings_.size()), NodeSet(standings_.size())};
  std::vector<std::pair<int, bool>> pending = {{0, false}};
  while (!pending.empty()) {
    const auto [index, later_wait] = pending.back();
    pending.pop_back();
    const Standing& standing = standings_[index];
    NodeSet& visited = seen[later_wait ? 1 : 0];
    if (visited[index] || !standing.Precedes(later_wait)) continue;
    visited[index] = true;
    const Node& node = flow.nodes()[index];
    if (node.instruction.opcode() == Opcode::kPreexit) return true;
    for (const int next : node.successors) pending.emplace_back(next, later_wait);
    if (node.callee >= 0) pending.emplace_back(node.callee, standing.WaitFollows(later_wait));
  }
  return false;
}

bool DependencyWaits::Precedes(std::span<const CodePosition> path) const {
  if (path.empty()) return false;
  if (all_precede_) return true;
  int entered = 0;
  bool later_wait = false;
  for (size_t depth = path.size(); depth-- > 0;) {
    const std::optional<int> node = numbers_.Of(path[depth]);
    if (!node) return false;
    const Standing& standing = standings_[*node];
    if (entered != standing.entry && entered != KernelFlow::kUnknownCallee) return false;
    if (!standing.Precedes(later_wait)) return false;
    entered = standing.callee;
    later_wait = standing.WaitFollows(later_wait);
  }
  return true;
}

}  // namespace warpsan
