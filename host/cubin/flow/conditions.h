// The conditions under which an instruction runs, and what they say of the thread that runs it.

#ifndef WARPSAN_HOST_CUBIN_FLOW_CONDITIONS_H_
#define WARPSAN_HOST_CUBIN_FLOW_CONDITIONS_H_

#include <optional>

#include "host/cubin/flow/data_flow.h"
#include "shadow/trace/index_sets.h"

namespace warpsan {

// A predicate has a value.
struct Literal {
  Literal operator!() const { return {predicate, !truth}; }

  friend bool operator==(const Literal&, const Literal&) = default;

  Place predicate;
  bool truth;
};

// What makes the predicate operand at `field` true. Nothing if that operand is a constant.
std::optional<Literal> LiteralAt(const MachineInstruction& instruction, int field);

std::optional<Literal> GuardOf(const MachineInstruction& instruction);

// What holds where control goes from one instruction to that successor.
std::optional<Literal> LiteralOfEdge(const ControlFlow& control, int from, int to);

// Who may run an instruction, as far as its guard and the branches straight before it tell.
struct Runners {
  ThreadSet threads;
  BlockSet blocks;
  // Of the lanes that come there together, only one: the highest, unless they are a whole warp.
  bool is_elected = false;
  bool is_whole_warp = false;
};

Runners RunnersOf(DataFlow& flow, int index);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_CONDITIONS_H_
