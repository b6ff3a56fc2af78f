#include "host/cubin/flow/kernel_flow.h"

#include <utility>

#include "host/cubin/flow/control_flow.h"
#include "host/cubin/flow/jump_tables.h"

namespace warpsan {
namespace {

// What the instruction at each offset refers to.
using Relocated = absl::flat_hash_map<uint64_t, CodePosition>;

Relocated RelocatedIn(const Cubin& cubin, const CubinFunction& function) {
  const ElfFile& elf = cubin.elf();
  Relocated relocated;
  for (const ElfRelocation& relocation : elf.RelocationsOf(elf.sections()[function.section])) {
    const ElfSymbol& symbol = *relocation.symbol;
    relocated[relocation.offset] = {cubin.InSection(symbol.section),
                                    static_cast<uint32_t>(symbol.value + relocation.addend)};
  }
  return relocated;
}

// For a real call. The function is null if the callee is not known.
CodePosition CalleeOf(const ControlFlow& control, const Relocated& relocated, CodePosition call) {
  if (const auto named = relocated.find(call.offset); named != relocated.end())
    return named->second;
  const std::optional<int> target =
      control.TargetOf(static_cast<int>(call.offset / kInstructionBytes));
  return target ? CodePosition{call.function, *target * kInstructionBytes} : CodePosition{};
}

// Nothing if they are not known. ControlFlow only guesses at those of a jump through a table.
std::optional<std::vector<int>> SuccessorsOf(const ControlFlow& control, const JumpTables& tables,
                                             int index) {
  const MachineInstruction& instruction = control.code()[index];
  if (instruction.opcode() != Opcode::kBrx && instruction.opcode() != Opcode::kBrxu) {
    if (instruction.opcode() == Opcode::kBra && !control.TargetOf(index)) return std::nullopt;
    return std::vector<int>(control.successors(index).begin(), control.successors(index).end());
  }
  const auto table = tables.find(index);
  if (table == tables.end()) return std::nullopt;
  std::vector<int> successors = table->second;
  if (instruction.IsConditional() && index + 1 < std::ssize(control.code())) {
    successors.push_back(index + 1);
  }
  return successors;
}

std::vector<int> MembersOf(const NodeSet& set) {
  std::vector<int> members;
  for (int node = 0; node < std::ssize(set); ++node) {
    if (set[node]) members.push_back(node);
  }
  return members;
}

void Visit(absl::Span<const int> nodes, NodeSet& seen, std::vector<int>& pending) {
  for (const int node : nodes) {
    if (seen[node]) continue;
    seen[node] = true;
    pending.push_back(node);
  }
}

}  // namespace

NodeNumbers::NodeNumbers(absl::Span<const CubinFunction* const> functions) {
  for (const CubinFunction* function : functions) {
    first_[function] = size_;
    size_ += static_cast<int>(function->code.size() / kInstructionBytes);
  }
}

std::optional<int> NodeNumbers::Of(CodePosition position) const {
  const auto first = first_.find(position.function);
  if (first == first_.end()) return std::nullopt;
  const uint32_t index = position.offset / kInstructionBytes;
  if (index >= position.function->code.size() / kInstructionBytes) return std::nullopt;
  return first->second + static_cast<int>(index);
}

KernelFlow::KernelFlow(const Cubin& cubin, absl::Span<const CubinFunction* const> functions)
    : numbers_(functions) {
  nodes_.reserve(numbers_.size());
  for (const CubinFunction* function : functions) AddFunction(cubin, *function);
  for (int from = 0; from < numbers_.size(); ++from) {
    for (const int to : nodes_[from].successors) nodes_[to].predecessors.push_back(from);
    if (nodes_[from].callee >= 0) nodes_[nodes_[from].callee].callers.push_back(from);
  }
}

void KernelFlow::AddFunction(const Cubin& cubin, const CubinFunction& function) {
  const std::vector<MachineInstruction> code = Decode(function.code, cubin.architecture());
  const ControlFlow control(code, EntriesOf(function));
  const JumpTables tables = FindJumpTables(function);
  const Relocated relocated = RelocatedIn(cubin, function);
  const int first = static_cast<int>(nodes_.size());
  for (int i = 0, entry = first; i < std::ssize(code); ++i) {
    if (control.IsEntry(i)) entry = first + i;
    Node node = {.instruction = code[i],
                 .position = {&function, i * kInstructionBytes},
                 .entry = entry,
                 .in_loop = control.LoopAround(i) != nullptr};
    if (control.IsRealCall(i)) {
      node.callee =
          numbers_.Of(CalleeOf(control, relocated, node.position)).value_or(kUnknownCallee);
    }
    if (const std::optional<std::vector<int>> successors = SuccessorsOf(control, tables, i)) {
      for (const int next : *successors) node.successors.push_back(first + next);
    } else {
      complete_ = false;
    }
    nodes_.push_back(std::move(node));
  }
}

NodeSet KernelFlow::After(const NodeSet& sources) const {
  NodeSet after(nodes_.size());
  for (std::vector<int> pending = MembersOf(sources); !pending.empty();) {
    const Node& node = nodes_[pending.back()];
    pending.pop_back();
    Visit(node.successors, after, pending);
  }
  return after;
}

NodeSet KernelFlow::LeadingTo(NodeSet targets, Search search, const NodeSet& barred) const {
  for (std::vector<int> pending = MembersOf(targets); !pending.empty();) {
    const Node& node = nodes_[pending.back()];
    pending.pop_back();
    for (const int before : node.predecessors) {
      if (barred.empty() || !barred[before]) Visit({before}, targets, pending);
    }
    if (search == Search::kIntoCallees) Visit(node.callers, targets, pending);
  }
  return targets;
}

NodeSet KernelFlow::WithCalls(NodeSet points) const {
  const NodeSet leading = LeadingTo(points, Search::kIntoCallees);
  for (size_t i = 0; i < points.size(); ++i) {
    const int callee = nodes_[i].callee;
    if (callee >= 0 && leading[callee]) points[i] = true;
  }
  return points;
}

}  // namespace warpsan
