// The control flow of one code section, an instruction a node, and its loops.

#ifndef WARPSAN_HOST_CUBIN_FLOW_CONTROL_FLOW_H_
#define WARPSAN_HOST_CUBIN_FLOW_CONTROL_FLOW_H_

#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {

// The indices of a loop's instructions, inner loops included, in ascending order.
using Loop = std::vector<int>;

bool Contains(const Loop& loop, int index);

// A call passes on to the next instruction, so no edge joins two functions.
class ControlFlow {
 public:
  // `entries` are the ascending indices at which functions start. `code` must outlive this.
  ControlFlow(absl::Span<const MachineInstruction> code, std::vector<int> entries);

  absl::Span<const MachineInstruction> code() const { return code_; }
  absl::Span<const int> successors(int index) const { return successors_[index]; }
  absl::Span<const int> predecessors(int index) const { return predecessors_[index]; }

  bool IsEntry(int index) const;

  // The target of a branch or call, if it is a label of this section.
  std::optional<int> TargetOf(int index) const;
  // Whether a function is called there. The compiler also uses CALL as a jump.
  bool IsRealCall(int index) const;

  // The innermost loop around an instruction, or null.
  const Loop* LoopAround(int index) const;
  // The instructions that may leave the loop.
  std::vector<int> ExitsOf(const Loop& loop) const;

 private:
  using Edges = absl::InlinedVector<int, 2>;

  void AddEdge(int from, int to);
  void AddEdges();
  void FindLoops();

  absl::Span<const MachineInstruction> code_;
  std::vector<int> entries_;
  std::vector<Edges> successors_;
  std::vector<Edges> predecessors_;
  std::vector<Loop> loops_;
  std::vector<int> innermost_loop_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_CONTROL_FLOW_H_
