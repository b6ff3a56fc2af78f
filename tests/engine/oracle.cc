#include "tests/engine/oracle.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

using enum HazardKind;

struct Pair {
  ProgramInstruction a;
  ProgramInstruction b;
  bool same_block;
  bool same_warp;
  bool same_step;
  bool same_value;
};

bool IsStrong(const ProgramInstruction& i) { return i.traits.strength != Strength::kWeak; }
bool IsVolatile(const ProgramInstruction& i) { return i.traits.strength == Strength::kVolatile; }
bool IsAtomic(const ProgramInstruction& i) { return IsStrong(i) && !IsVolatile(i); }

// The kinds of docs/kinds.md, for two conflicting accesses that nothing orders.
HazardKind Classify(const Pair& pair) {
  const auto& [a, b, same_block, same_warp, same_step, same_value] = pair;
  const auto reaches_other = [&](const ProgramInstruction& i) {
    return IsStrong(i) && (pair.same_block || i.traits.strength != Strength::kBlock);
  };
  if (reaches_other(a) && reaches_other(b)) {
    if (IsAtomic(a) || IsAtomic(b) || a.traits.polled || b.traits.polled) return kNone;
    if (same_value) return kSameValue;
    return same_warp && !same_step ? kMissingWarpSync : kUnorderedVolatile;
  }
  if (same_value) return kSameValue;
  if (same_warp) return same_step ? kConflictingLanes : kMissingWarpSync;
  if (IsStrong(a) && IsStrong(b)) return kScopeTooNarrow;
  if (IsAtomic(a))
    return b.operation == Operation::kLoad ? kPlainReadVsAtomic : kPlainWriteVsAtomic;
  if (IsAtomic(b))
    return a.operation == Operation::kLoad ? kPlainReadVsAtomic : kPlainWriteVsAtomic;
  return same_block ? kMissingBarrier : kUnsynchronizedBlocks;
}

bool IsInDoubt(const Pair& pair, UnmodelledSync unmodelled) {
  if (pair.same_step) return false;
  for (const auto& [loop, other] : {std::pair(pair.a, pair.b), std::pair(pair.b, pair.a)}) {
    if (loop.traits.in_cas_loop && loop.size == 4 && other.size <= 2) return true;
  }
  return unmodelled == UnmodelledSync::kAcrossBlocks ||
         (unmodelled == UnmodelledSync::kWithinBlocks && pair.same_block);
}

}  // namespace

Oracle::Oracle(const Program& program) : program_(program) {
  Run();
  for (size_t later = 0; later < accesses_.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const ThreadAccess& a = accesses_[earlier];
      const ThreadAccess& b = accesses_[later];
      const HazardKind kind = Verdict(a, b);
      if (kind == kNone) continue;
      HazardKind& worst = verdicts_[{a.launch, std::min(a.instruction, b.instruction),
                                     std::max(a.instruction, b.instruction)}];
      worst = std::max(worst, kind);
    }
  }
}

void Oracle::Run() {
  std::vector<Causality> strict;
  std::vector<Causality> lenient;
  for (const ProgramLaunch& launch : program_.launches) {
    strict.emplace_back(launch, false);
    lenient.emplace_back(launch, true);
  }
  for (uint32_t index = 0; index < program_.steps.size(); ++index) {
    const Step& step = program_.steps[index];
    const ProgramLaunch& launch = program_.launches[step.launch];
    const auto clocks = strict[step.launch].Apply(program_, index);
    const auto lenient_clocks =
        launch.protocols.order_blocks ? lenient[step.launch].Apply(program_, index) : clocks;
    for (const auto& [in_launch, clock] : clocks) {
      const uint32_t thread = in_launch % launch.threads;
      accesses_.push_back({index, step.launch, step.block, thread, step.instruction,
                           step.addresses[thread % 32], step.values[thread % 32], clock,
                           lenient_clocks.at(in_launch)});
    }
  }
}

bool Oracle::Touches(const ThreadAccess& access, uint64_t byte) const {
  const ProgramInstruction& instruction = program_.instructions[access.instruction];
  return byte >= access.address && byte < access.address + instruction.size &&
         (instruction.used_bytes >> (byte - access.address) & 1) != 0;
}

bool Oracle::Overlap(const ThreadAccess& a, const ThreadAccess& b) const {
  const uint64_t end = std::min(a.address, b.address) + 16;
  for (uint64_t byte = std::max(a.address, b.address); byte < end; ++byte) {
    if (Touches(a, byte) && Touches(b, byte)) return true;
  }
  return false;
}

HazardKind Oracle::Verdict(const ThreadAccess& earlier, const ThreadAccess& later) const {
  if (earlier.launch != later.launch || !Overlap(earlier, later)) return kNone;
  const ProgramInstruction& a = program_.instructions[earlier.instruction];
  const ProgramInstruction& b = program_.instructions[later.instruction];
  const bool same_block = earlier.block == later.block;
  if (a.shared != b.shared || (a.shared && !same_block)) return kNone;
  if (a.operation == Operation::kLoad && b.operation == Operation::kLoad) return kNone;
  if (same_block && earlier.thread == later.thread) return kNone;
  const uint32_t thread =
      earlier.block * program_.launches[earlier.launch].threads + earlier.thread;
  if ((*later.clock)[thread] > earlier.step) return kNone;

  const bool both_store = a.operation == Operation::kStore && b.operation == Operation::kStore;
  const Pair pair = {a,
                     b,
                     same_block,
                     same_block && earlier.thread / 32 == later.thread / 32,
                     earlier.step == later.step,
                     both_store && earlier.value == later.value};
  const HazardKind kind = Classify(pair);
  if (IsError(kind) && (*later.clock_if_acquired)[thread] > earlier.step) return kMissingAcquire;
  if (!IsInDoubt(pair, program_.launches[earlier.launch].unmodelled)) return kind;
  return kind == kNone || kind == kSameValue || kind == kUnorderedVolatile ? kNone : kUndecided;
}

bool Oracle::Confirms(const Hazard& hazard) const {
  const auto matching = [&](const HazardSide& side) {
    std::vector<const ThreadAccess*> found;
    for (const ThreadAccess& access : accesses_) {
      if (access.launch == hazard.launch && access.block == side.block &&
          access.thread == side.thread && access.instruction == side.site &&
          Touches(access, hazard.address)) {
        found.push_back(&access);
      }
    }
    return found;
  };
  for (const ThreadAccess* first : matching(hazard.first)) {
    for (const ThreadAccess* second : matching(hazard.second)) {
      const HazardKind kind = Verdict(*std::min(first, second), *std::max(first, second));
      if (kind == hazard.kind) return true;
      // The oracle tells only whether signals order a pair, and not what they lack.
      if (program_.launches[hazard.launch].protocols.track_signals && FailsRun(kind) &&
          (IsError(kind) || !IsError(hazard.kind))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace warpsan
