#include "host/cubin/infer/poll_delays.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {
namespace {

class DelayFinder {
 public:
  DelayFinder(const ControlFlow& control, absl::Span<const Instruction> instructions,
              const std::set<int>& relocated)
      : control_(control), relocated_(relocated) {
    for (int i = 0; i < std::ssize(instructions); ++i) {
      if (!instructions[i].traits.polled || !instructions[i].roles.observes) continue;
      polls_.push_back(i);
      if (const Loop* loop = control.LoopAround(i)) in_polls_.insert(loop->begin(), loop->end());
    }
  }

  // A place may lie on only some of the paths to its delay, so this goes on until all have one.
  std::set<int> Run() && {
    size_t before = 0;
    do {
      before = places_.size();
      std::set<int> reached;
      for (const int delay : FindDelays(reached)) {
        std::optional<int> place = PlaceBefore(delay, reached);
        if (!place) place = PlaceInLoopOf(delay);
        if (place) places_.insert(*place);
      }
    } while (places_.size() != before);
    return std::move(places_);
  }

 private:
  bool Records(int index) const {
    const MachineInstruction& instruction = control_.code()[index];
    return instruction.access() != AccessKind::kNone || instruction.opcode() == Opcode::kBar ||
           instruction.UsesMbarrier() || places_.contains(index);
  }

  bool MayTakeLong(int index) const {
    const Loop* loop = control_.LoopAround(index);
    return control_.code()[index].opcode() == Opcode::kNanosleep || control_.IsRealCall(index) ||
           (loop != nullptr && std::ranges::none_of(*loop, [&](int i) { return Records(i); }));
  }

  // Arithmetic that surely runs, or a sleep.
  bool IsMovable(int index) const {
    const MachineInstruction& instruction = control_.code()[index];
    const auto ordinary = static_cast<Opcode>(instruction.Field(0, 9) & ~kUniformDatapath);
    return !relocated_.contains(index) && ((ordinary <= Opcode::kImad && !instruction.guarded()) ||
                                           instruction.opcode() == Opcode::kNanosleep);
  }

  // Those that a lane can come to from a poll with no record. `reached` gets what lies on the way,
  // outside the polls' loops.
  std::vector<int> FindDelays(std::set<int>& reached) const {
    std::vector<int> pending = polls_;
    std::set<int> seen;
    std::vector<int> delays;
    while (!pending.empty()) {
      const int from = pending.back();
      pending.pop_back();
      for (const int next : control_.successors(from)) {
        if (!seen.insert(next).second) continue;
        // A sleep that does not run leaves no record.
        if (Records(next) && !(places_.contains(next) && control_.code()[next].guarded())) continue;
        const bool is_outside = !in_polls_.contains(next);
        if (is_outside) reached.insert(next);
        const bool is_delay = is_outside && !places_.contains(next) && MayTakeLong(next);
        (is_delay ? delays : pending).push_back(next);
      }
    }
    return delays;
  }

  // The nearest, from `delay` back, that is outside its loop.
  std::optional<int> PlaceBefore(int delay, const std::set<int>& reached) const {
    const Loop* loop = control_.LoopAround(delay);
    const bool starts_loop = loop != nullptr && loop->front() == delay;
    for (int i = starts_loop ? delay - 1 : delay; reached.contains(i); --i) {
      if (IsMovable(i) && !places_.contains(i)) return i;
    }
    return std::nullopt;
  }

  // This costs a record in every turn.
  std::optional<int> PlaceInLoopOf(int delay) const {
    const Loop* loop = control_.LoopAround(delay);
    if (loop == nullptr) return std::nullopt;
    const auto place =
        std::ranges::find_if(*loop, [&](int i) { return i >= delay && IsMovable(i); });
    return place != loop->end() ? std::optional(*place) : std::nullopt;
  }

  const ControlFlow& control_;
  const std::set<int>& relocated_;
  std::vector<int> polls_;
  std::set<int> in_polls_;
  std::set<int> places_;
};

}  // namespace

void AddDelaysAfterPolls(const ControlFlow& control, absl::Span<const Instruction> instructions,
                         const std::set<int>& relocated, std::vector<int>& checkpoints) {
  std::set<int> all = DelayFinder(control, instructions, relocated).Run();
  all.insert(checkpoints.begin(), checkpoints.end());
  checkpoints.assign(all.begin(), all.end());
}

}  // namespace warpsan
