// The control flow of a kernel and of all that it may call, as one graph of instructions.

#ifndef WARPSAN_HOST_CUBIN_FLOW_KERNEL_FLOW_H_
#define WARPSAN_HOST_CUBIN_FLOW_KERNEL_FLOW_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

struct CodePosition {
  const CubinFunction* function;
  uint32_t offset;
};

// Numbers the instructions of several sections one after another, from 0.
class NodeNumbers {
 public:
  NodeNumbers() = default;
  explicit NodeNumbers(absl::Span<const CubinFunction* const> functions);

  int size() const { return size_; }
  // Nothing if the position lies in none of the sections.
  std::optional<int> Of(CodePosition position) const;

 private:
  absl::flat_hash_map<const CubinFunction*, int> first_;
  int size_ = 0;
};

// A flag for each node.
using NodeSet = std::vector<bool>;

// As in ControlFlow, a call passes on to the next instruction. Each search takes linear time.
class KernelFlow {
 public:
  static constexpr int kNoCall = -1;
  static constexpr int kUnknownCallee = -2;  // Through a pointer, or not defined in the cubin.

  struct Node {
    MachineInstruction instruction;
    CodePosition position;
    int entry;             // Where its function starts, be that an embedded one.
    int callee = kNoCall;  // Where the function that it calls starts.
    bool in_loop = false;
    absl::InlinedVector<int, 2> successors{};
    absl::InlinedVector<int, 2> predecessors{};
    absl::InlinedVector<int, 2> callers{};
  };

  // `functions` are those of Cubin::Reachable, so node 0 is the kernel's first instruction.
  KernelFlow(const Cubin& cubin, absl::Span<const CubinFunction* const> functions);

  const NodeNumbers& numbers() const { return numbers_; }
  absl::Span<const Node> nodes() const { return nodes_; }
  // Whether the targets of every branch are known.
  bool complete() const { return complete_; }

  // What may run after one of `sources`, in the same function.
  NodeSet After(const NodeSet& sources) const;

  // `targets`, and what may run before one of them in the same function. With kIntoCallees, a call
  // counts as a target if its known callee may come to one. No path leads through `barred`.
  enum class Search : uint8_t { kWithinFunction, kIntoCallees };
  NodeSet LeadingTo(NodeSet targets, Search search, const NodeSet& barred = {}) const;

  // Adds the calls that may lead to one of the points.
  NodeSet WithCalls(NodeSet points) const;

  template <typename Predicate>
  NodeSet Where(Predicate holds) const {
    NodeSet set;
    for (const Node& node : nodes_) set.push_back(holds(node.instruction));
    return set;
  }
  NodeSet WithOpcode(Opcode opcode) const {
    return Where([opcode](const MachineInstruction& one) { return one.opcode() == opcode; });
  }

 private:
  void AddFunction(const Cubin& cubin, const CubinFunction& function);

  NodeNumbers numbers_;
  std::vector<Node> nodes_;
  bool complete_ = true;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_KERNEL_FLOW_H_
