#include "host/cubin/infer/poll_delays.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {
namespace {

// A called function that repeats none of its strong reads may be one turn of its caller's poll.
std::vector<int> ReadsToEnd(const ControlFlow& control, bool is_kernel,
                            absl::Span<const Instruction> instructions) {
  std::vector<int> reads;
  for (int entry = 0, end = 0; entry < std::ssize(instructions); entry = end) {
    std::vector<int> own;
    do {
      if (instructions[end].roles.observes) own.push_back(end);
      ++end;
    } while (end < std::ssize(instructions) && !control.IsEntry(end));
    const auto repeats = [&](int read) { return control.LoopAround(read) != nullptr; };
    if ((is_kernel && entry == 0) || std::ranges::any_of(own, repeats))
      reads.insert(reads.end(), own.begin(), own.end());
  }
  return reads;
}

class DelayFinder {
 public:
  DelayFinder(const ControlFlow& control, bool is_kernel,
              absl::FunctionRef<bool(int)> may_take_beacon, absl::Span<Instruction> instructions)
      : control_(control),
        may_take_beacon_(may_take_beacon),
        instructions_(instructions),
        reads_(ReadsToEnd(control, is_kernel, instructions)) {
    std::set<const Loop*> waits;
    for (const int read : reads_) {
      if (const Loop* loop = control.LoopAround(read)) waits.insert(loop);
    }
    // A record in each turn of a poll would keep the turns from being skipped.
    for (const Loop* loop : waits) {
      if (!WorksBetweenWaits(*loop)) in_waits_.insert(loop->begin(), loop->end());
    }
  }

  // A place may lie on only some of the paths to its delay, so this goes on until all have one.
  std::set<int> Run() && {
    size_t before = 0;
    do {
      before = places_.size();
      std::set<int> reached;
      for (const Delay delay : FindDelays(reached)) {
        std::optional<int> place = PlaceBefore(delay, reached);
        if (!place) place = PlaceInLoopOf(delay.index);
        if (place) places_.insert(*place);
      }
    } while (places_.size() != before);
    return std::move(places_);
  }

 private:
  struct Delay {
    int from;  // The instruction that leads to it.
    int index;
  };

  const MachineInstruction& At(int index) const { return control_.code()[index]; }

  // Such a loop has a lock or a flag of its own, but does not spin on it.
  bool WorksBetweenWaits(const Loop& loop) const {
    const auto works = [&](int i) { return Records(i) && !instructions_[i].roles.observes; };
    const auto waits_further_in = [&](int i) {
      return instructions_[i].roles.observes && control_.LoopAround(i) != &loop;
    };
    return std::ranges::any_of(loop, works) && std::ranges::any_of(loop, waits_further_in);
  }

  bool Records(int index) const {
    if (places_.contains(index)) return !At(index).guarded();
    if (instructions_[index].roles.ends_reads) return !At(index).IsConditional();
    return At(index).access() != AccessKind::kNone || At(index).opcode() == Opcode::kBar ||
           At(index).UsesMbarrier();
  }

  bool MayTakeLong(int index) const {
    if (At(index).opcode() == Opcode::kNanosleep) return !places_.contains(index);
    const Loop* loop = control_.LoopAround(index);
    return loop != nullptr && std::ranges::none_of(*loop, [&](int i) { return Records(i); });
  }

  // Arithmetic that surely runs, or a sleep.
  bool CanBePlace(int index) const {
    const auto ordinary = static_cast<Opcode>(At(index).Field(0, 9) & ~kUniformDatapath);
    return may_take_beacon_(index) && !places_.contains(index) &&
           ((ordinary <= Opcode::kImad && !At(index).guarded()) ||
            At(index).opcode() == Opcode::kNanosleep);
  }

  // Those that a lane can come to from a read with no record. `reached` gets what lies on the way,
  // outside the loops that wait. The calls there, and all returns, get their role.
  std::vector<Delay> FindDelays(std::set<int>& reached) {
    std::vector<int> pending = reads_;
    std::set<int> seen;
    std::vector<Delay> delays;
    while (!pending.empty()) {
      const int from = pending.back();
      pending.pop_back();
      for (const int next : control_.successors(from)) {
        if (!seen.insert(next).second) continue;
        const bool is_outside = !in_waits_.contains(next);
        if (At(next).opcode() == Opcode::kRet || (is_outside && control_.IsRealCall(next)))
          instructions_[next].roles.ends_reads = true;
        if (Records(next)) continue;
        if (is_outside) reached.insert(next);
        if (is_outside && MayTakeLong(next)) {
          delays.push_back({from, next});
        } else {
          pending.push_back(next);
        }
      }
    }
    return delays;
  }

  // The nearest, from `delay` back, that is outside its loop.
  std::optional<int> PlaceBefore(Delay delay, const std::set<int>& reached) const {
    const Loop* loop = control_.LoopAround(delay.index);
    const bool enters_loop = loop != nullptr && !Contains(*loop, delay.from);
    for (int i = enters_loop ? delay.from : delay.index; reached.contains(i); --i) {
      if (CanBePlace(i)) return i;
    }
    return std::nullopt;
  }

  // This costs a record in every turn.
  std::optional<int> PlaceInLoopOf(int delay) const {
    const Loop* loop = control_.LoopAround(delay);
    if (loop == nullptr) return std::nullopt;
    const auto place =
        std::ranges::find_if(*loop, [&](int i) { return i >= delay && CanBePlace(i); });
    return place != loop->end() ? std::optional(*place) : std::nullopt;
  }

  const ControlFlow& control_;
  absl::FunctionRef<bool(int)> may_take_beacon_;
  absl::Span<Instruction> instructions_;
  std::vector<int> reads_;
  std::set<int> in_waits_;
  std::set<int> places_;
};

}  // namespace

std::set<int> EndReadsBeforeDelays(const ControlFlow& control, bool is_kernel,
                                   absl::FunctionRef<bool(int)> may_take_beacon,
                                   absl::Span<Instruction> instructions) {
  return DelayFinder(control, is_kernel, may_take_beacon, instructions).Run();
}

}  // namespace warpsan
