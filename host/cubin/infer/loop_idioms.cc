#include "host/cubin/infer/loop_idioms.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace warpsan {
namespace {

// Unoptimized code takes some 30 instructions to load one word.
constexpr size_t kMaxPollInstructions = 256;
constexpr int kMaxPeelDistance = 32;
constexpr int kMaxSeedDistance = 512;
constexpr int kMaxCopies = 32;

constexpr int kPointerArgument = 4;
constexpr int kExpectedValueArgument = 6;

struct CompareAndSwap {
  int index;  // Of the instruction, or of the call that leads to it.
  Place expected;
  Strength strength;
};

std::optional<CompareAndSwap> CompareAndSwapAt(const ControlFlow& flow, Callees& callees,
                                               int index) {
  const MachineInstruction& instruction = flow.code()[index];
  if (instruction.access() == AccessKind::kCompareAndSwap) {
    const auto expected = static_cast<int>(instruction.Field(32, 8));
    return CompareAndSwap{index, Place::Register(expected), instruction.strength()};
  }
  if (!flow.IsRealCall(index)) return std::nullopt;
  const std::optional<Strength> strength = callees.EffectsAt(index).compare_and_swap;
  if (!strength) return std::nullopt;
  return CompareAndSwap{index, Place::Register(kExpectedValueArgument), *strength};
}

// The loads that the expected value is made of, if each retry renews it from the swap's result or
// by loading again. One that stays the same, as a hash table's mark for an empty slot does, was
// not read from the word.
std::vector<int> SeedsOf(DataFlow& flow, const CompareAndSwap& swap, const Loop& loop) {
  std::vector<int> seeds;
  bool renewed = false;
  std::set<int> seen;
  std::vector<int> pending = flow.WritersOf(swap.expected, swap.index).inside;
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    if (!seen.insert(index).second) continue;
    const AccessKind access = flow.control().code()[index].access();
    if (access == AccessKind::kLoad) seeds.push_back(index);
    if (index == swap.index || access != AccessKind::kNone) {
      renewed |= Contains(loop, index);
      continue;
    }
    for (const Place value : flow.operands(index).values) {
      const std::vector<int> writers = flow.WritersOf(value, index).inside;
      pending.insert(pending.end(), writers.begin(), writers.end());
    }
  }
  if (!renewed) seeds.clear();
  return seeds;
}

// The instruction that made the pointer in `place`, past any copies; -1 if it is an argument.
std::pair<int, Place> OriginOf(DataFlow& flow, Place place, int reader) {
  for (int copies = 0; copies < kMaxCopies; ++copies) {
    const Writers writers = flow.WritersOf(place, reader);
    if (writers.inside.empty()) return {-1, place};
    reader = writers.inside.front();
    const Places& sources = flow.operands(reader).values;
    const bool is_copy = flow.control().code()[reader].opcode() == Opcode::kMov;
    if (writers.inside.size() > 1 || !is_copy || sources.size() != 1) break;
    place = sources.front();
  }
  return {reader, place};
}

// Unoptimized code keeps a union, or a variable whose address is cast, on the stack, where a value
// cannot be followed. The seed is then the last load through the pointer that the swap is given.
std::optional<int> LastLoadOfSwappedWord(DataFlow& flow, int call) {
  const auto pointer = OriginOf(flow, Place::Register(kPointerArgument), call);
  for (int i = call - 1; i >= std::max(0, call - kMaxSeedDistance); --i) {
    const MachineInstruction& load = flow.control().code()[i];
    if (load.opcode() == Opcode::kLd && load.Field(40, 24) == 0 &&
        OriginOf(flow, Place::Register(static_cast<int>(load.Field(24, 8))), i) == pointer) {
      return i;
    }
  }
  return std::nullopt;
}

bool OnlyReads(const ControlFlow& flow, Callees& callees, const Loop& loop) {
  return std::ranges::none_of(loop, [&](int index) {
    return flow.IsRealCall(index) ? callees.EffectsAt(index).stores_or_waits
                                  : StoresOrWaits(flow.code()[index]);
  });
}

// The compiler may put the first turn of a poll before the loop.
std::optional<int> PeeledCopyOf(DataFlow& flow, int load, const Loop& loop) {
  const absl::Span<const MachineInstruction> code = flow.control().code();
  const auto same_address = [&](int other) {
    const Places& address = flow.operands(load).selectors;
    return code[other].Field(40, 24) == code[load].Field(40, 24) &&
           flow.operands(other).selectors == address &&
           std::ranges::all_of(address, [&](Place place) {
             return flow.WritersOf(place, other) == flow.WritersOf(place, load);
           });
  };
  for (int i = loop.front() - 1; i >= std::max(0, loop.front() - kMaxPeelDistance); --i) {
    if (StoresOrWaits(code[i])) break;
    if (code[i].opcode() == code[load].opcode() && code[i].strength() == code[load].strength() &&
        same_address(i)) {
      return i;
    }
  }
  return std::nullopt;
}

void MarkPollsIn(DataFlow& flow, const Loop& loop, absl::Span<Instruction> instructions) {
  const ControlFlow& control = flow.control();
  const std::set<int> slice = flow.ExitSlice(loop);
  // Unoptimized code reloads a loop's bound on every turn. So a load that is known to be plain
  // polls only if nothing but a change in memory can end the loop.
  const bool only_memory_ends_it = std::ranges::all_of(
      control.ExitsOf(loop), [&](int exit) { return flow.HasInvariantSources(exit, loop); });
  for (const int index : slice) {
    const MachineInstruction& load = control.code()[index];
    if (load.access() != AccessKind::kLoad || control.LoopAround(index) != &loop) continue;
    const bool plain = load.space() != AddressSpace::kShared && load.strength() == Strength::kWeak;
    if ((plain && !only_memory_ends_it) || !flow.HasInvariantSources(index, loop)) continue;
    instructions[index].traits.polled = true;
    if (const std::optional<int> copy = PeeledCopyOf(flow, index, loop))
      instructions[*copy].traits.polled = true;
  }
}

// A loop that also stores or waits may do anything, so only a read that is known to be volatile
// counts. One thread may read the flag for its block, and pass it on across a barrier.
void MarkFlagsIn(DataFlow& flow, const Loop& loop, absl::Span<Instruction> instructions) {
  const ControlFlow& control = flow.control();
  const auto is_load = [&](int index) {
    return control.code()[index].access() == AccessKind::kLoad;
  };
  const auto has = [&](const auto& indices, Opcode opcode) {
    return std::ranges::any_of(indices,
                               [&](int index) { return control.code()[index].opcode() == opcode; });
  };
  std::optional<std::set<int>> slice;
  for (const int index : loop) {
    InstructionTraits& traits = instructions[index].traits;
    if (!is_load(index) || traits.strength != Strength::kVolatile ||
        control.LoopAround(index) != &loop || !flow.HasInvariantSources(index, loop)) {
      continue;
    }
    if (!slice) slice = flow.ExitSlice(loop);
    const bool may_be_passed_on =
        control.code()[index].space() != AddressSpace::kShared && has(loop, Opcode::kBar) &&
        (has(*slice, Opcode::kB2r) || std::ranges::any_of(*slice, is_load));
    if (!slice->contains(index) && !may_be_passed_on) continue;
    traits.polled = true;
    // The compiler may put the first turn before the loop.
    const MachineInstruction& poll = control.code()[index];
    for (int i = loop.front() - 1;
         i >= std::max(0, loop.front() - 2 * static_cast<int>(loop.size())); --i) {
      if (!is_load(i) || instructions[i].traits.strength != Strength::kVolatile) continue;
      const MachineInstruction& other = control.code()[i];
      instructions[i].traits.polled |=
          other.opcode() == poll.opcode() && other.Field(40, 24) == poll.Field(40, 24);
      break;
    }
  }
}

}  // namespace

void MarkCompareAndSwapLoops(DataFlow& flow, Callees& callees,
                             absl::Span<Instruction> instructions) {
  const ControlFlow& control = flow.control();
  for (int i = 0; i < static_cast<int>(instructions.size()); ++i) {
    const Loop* loop = control.LoopAround(i);
    const std::optional<CompareAndSwap> swap =
        loop == nullptr ? std::nullopt : CompareAndSwapAt(control, callees, i);
    if (!swap) continue;
    instructions[i].traits.in_cas_loop = !control.code()[i].IsCall();
    const std::set<int> slice = flow.ExitSlice(*loop);
    // A loop that goes on whatever the swap returned retries nothing.
    std::vector<int> seeds = slice.contains(i) ? SeedsOf(flow, *swap, *loop) : std::vector<int>();
    const auto reloads = [&](int index) {
      return control.code()[index].opcode() == Opcode::kLd && Contains(*loop, index);
    };
    if (control.code()[i].IsCall() &&
        (std::ranges::any_of(seeds, reloads) || std::ranges::any_of(slice, reloads))) {
      if (const std::optional<int> load = LastLoadOfSwappedWord(flow, i)) seeds.push_back(*load);
    }
    for (const int seed : seeds) {
      instructions[seed].traits.in_cas_loop = true;
      if (instructions[seed].traits.strength != Strength::kDevice)
        instructions[seed].traits.strength = swap->strength;
    }
  }
}

void MarkPolls(DataFlow& flow, Callees& callees, absl::Span<Instruction> instructions) {
  const ControlFlow& control = flow.control();
  std::set<const Loop*> seen;
  for (int i = 0; i < static_cast<int>(instructions.size()); ++i) {
    const Loop* loop = control.LoopAround(i);
    if (loop == nullptr || control.code()[i].access() != AccessKind::kLoad) continue;
    if (!seen.insert(loop).second) continue;
    if (loop->size() <= kMaxPollInstructions && OnlyReads(control, callees, *loop)) {
      MarkPollsIn(flow, *loop, instructions);
    } else {
      MarkFlagsIn(flow, *loop, instructions);
    }
  }
}

}  // namespace warpsan
