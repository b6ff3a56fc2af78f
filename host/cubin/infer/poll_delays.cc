#include "host/cubin/infer/poll_delays.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {
namespace {

bool EndsObservation(const MachineInstruction& instruction) {
  return instruction.access() != AccessKind::kNone || instruction.opcode() == Opcode::kBar ||
         instruction.UsesMbarrier();
}

bool MayTakeLong(const ControlFlow& control, int index) {
  const Loop* loop = control.LoopAround(index);
  const auto records = [&](int other) { return EndsObservation(control.code()[other]); };
  return control.code()[index].opcode() == Opcode::kNanosleep || control.IsRealCall(index) ||
         (loop != nullptr && std::ranges::none_of(*loop, records));
}

// The nearest arithmetic or sleep, from `delay` back, that is outside its loop and among `reached`.
std::optional<int> MovableBefore(const ControlFlow& control, int delay,
                                 const std::set<int>& reached, const std::set<int>& relocated) {
  const bool starts_loop =
      control.LoopAround(delay) != nullptr && control.LoopAround(delay)->front() == delay;
  for (int i = starts_loop ? delay - 1 : delay; reached.contains(i); --i) {
    const Opcode opcode = control.code()[i].opcode();
    if ((opcode <= Opcode::kImad || opcode == Opcode::kNanosleep) && !relocated.contains(i))
      return i;
  }
  return std::nullopt;
}

}  // namespace

void AddDelaysAfterPolls(const ControlFlow& control, absl::Span<const Instruction> instructions,
                         const std::set<int>& relocated, std::vector<int>& checkpoints) {
  std::vector<int> pending;
  std::set<int> in_polls;
  for (int i = 0; i < std::ssize(instructions); ++i) {
    if (!instructions[i].traits.polled || !instructions[i].roles.observes) continue;
    pending.push_back(i);
    if (const Loop* loop = control.LoopAround(i)) in_polls.insert(loop->begin(), loop->end());
  }
  std::set<int> seen;
  std::set<int> outside;
  std::vector<int> delays;
  while (!pending.empty()) {
    const int from = pending.back();
    pending.pop_back();
    for (const int next : control.successors(from)) {
      if (!seen.insert(next).second || EndsObservation(control.code()[next])) continue;
      const bool is_outside = !in_polls.contains(next);
      if (is_outside) outside.insert(next);
      (is_outside && MayTakeLong(control, next) ? delays : pending).push_back(next);
    }
  }
  std::set<int> all(checkpoints.begin(), checkpoints.end());
  for (const int delay : delays) {
    if (const std::optional<int> place = MovableBefore(control, delay, outside, relocated))
      all.insert(*place);
  }
  checkpoints.assign(all.begin(), all.end());
}

}  // namespace warpsan
