#include "host/cubin/infer/signal_roles.h"

#include <algorithm>
#include <utility>

#include "host/cubin/flow/conditions.h"
#include "host/cubin/infer/sync_instructions.h"
#include "shadow/simt/lanes.h"

namespace warpsan {
namespace {

using enum Opcode;

Effects EffectsOf(absl::Span<const UnrecordedStep> steps, StepMask mask) {
  Effects effects;
  for (; mask != 0; mask = WithoutFirstLane(mask)) {
    if (std::cmp_less(FirstLane(mask), steps.size())) effects.Add(steps[FirstLane(mask)].effects);
  }
  return effects;
}

void MarkBroadcast(DataFlow& flow, int shuffle, absl::Span<Instruction> instructions) {
  const MachineInstruction& instruction = flow.control().code()[shuffle];
  const Place value = Place::Register(static_cast<int>(instruction.Field(kSourceA, 8)));
  for (const int writer : flow.OriginsOf(value, shuffle)) {
    Roles& roles = instructions[writer].roles;
    roles.broadcast = roles.observes && !roles.for_warp;
  }
}

Purpose PurposeOf(const ControlFlow& control, int index, InstructionTraits traits) {
  const MachineInstruction& instruction = control.code()[index];
  if (traits.polled || traits.in_cas_loop) return Purpose::kWait;
  if (traits.strength == Strength::kVolatile) return Purpose::kData;
  const Loop* loop = control.LoopAround(index);
  // An atomic in a function of its own, as under -G, is in no loop of that.
  if (loop == nullptr) return instruction.SwapsValue() ? Purpose::kWait : Purpose::kTicket;
  const bool does_more = std::ranges::any_of(*loop, [&](int other) {
    const MachineInstruction& access = control.code()[other];
    return access.access() != AccessKind::kNone && access.opcode() != instruction.opcode();
  });
  return instruction.SwapsValue() || !does_more ? Purpose::kWait : Purpose::kCount;
}

}  // namespace

void AssignRoles(DataFlow& flow, absl::Span<Instruction> instructions) {
  for (int i = 0; std::cmp_less(i, instructions.size()); ++i) {
    const AccessKind access = flow.control().code()[i].access();
    Instruction& instruction = instructions[i];
    instruction.roles.syncs_block = IsSyncthreads(flow, i);
    instruction.roles.only_arrives =
        flow.control().code()[i].opcode() == kBar && flow.control().code()[i].IsBarrierArrive();
    if (access == AccessKind::kNone || instruction.traits.strength == Strength::kWeak) continue;
    instruction.roles.signals = access != AccessKind::kLoad;
    instruction.roles.observes = !flow.operands(i).writes.empty();
    if (instruction.roles.observes)
      instruction.roles.purpose = PurposeOf(flow.control(), i, instruction.traits);
    if (access != AccessKind::kAtomic) continue;
    if (const Runners runners = RunnersOf(flow, i); runners.is_elected) {
      instruction.roles.for_warp = true;
      instruction.roles.for_all_lanes = runners.is_whole_warp;
    }
  }
  if (std::ranges::none_of(instructions, [](const Instruction& one) { return one.roles.observes; }))
    return;
  for (int i = 0; std::cmp_less(i, instructions.size()); ++i) {
    if (flow.control().code()[i].IsIndexedShuffle()) MarkBroadcast(flow, i, instructions);
  }
}

void GuessSharedFlags(absl::Span<const MachineInstruction> code,
                      absl::Span<const UnrecordedStep> steps,
                      absl::Span<Instruction> instructions) {
  const auto is_poll = [&](size_t i) {
    return code[i].opcode() == kLds && instructions[i].traits.polled;
  };
  const auto effects_before_store = [&](size_t i) {
    return code[i].opcode() == kSts ? EffectsOf(steps, instructions[i].steps.behind) : Effects();
  };
  bool has_flags = false;
  for (size_t i = 0; i < code.size(); ++i) {
    has_flags |= is_poll(i) || effects_before_store(i).block_release;
  }
  for (size_t i = 0; has_flags && i < code.size(); ++i) {
    Instruction& instruction = instructions[i];
    instruction.roles.signals |= code[i].opcode() == kSts;
    instruction.roles.observes |= code[i].opcode() == kLds;
    if (instruction.traits.strength == Strength::kWeak &&
        (is_poll(i) || effects_before_store(i).has_fence())) {
      instruction.traits.strength = Strength::kVolatile;
      instruction.traits.guessed = true;
    }
  }
}

}  // namespace warpsan
