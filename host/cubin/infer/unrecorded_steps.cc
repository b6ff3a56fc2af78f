// From each step, two walks go as far as the instructions that are sure to leave a record. A walk
// carries the first condition that it meets, and takes no path that contradicts it: that keeps
// `@P0 MEMBAR; @P0 ATOM` from the lanes that skip both.

#include "host/cubin/infer/unrecorded_steps.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "host/cubin/flow/conditions.h"
#include "host/cubin/flow/thread_sets.h"
#include "host/cubin/infer/group_waits.h"
#include "host/cubin/infer/sync_instructions.h"

namespace warpsan {
namespace {

using enum Opcode;

constexpr size_t kBaseVisits = 1 << 16;
constexpr size_t kVisitsPerInstruction = 64;

struct FoundStep {
  int index;
  UnrecordedStep step;
  bool precedes_instruction = false;  // Otherwise it is the instruction.
};

bool IsBarrierWait(const MachineInstruction& instruction) {
  return instruction.opcode() == kBar && !instruction.IsBarrierArrive();
}

// A __syncwarp that the compiler found no need for is a NOP.
bool MaySynchronize(const MachineInstruction& instruction) {
  return IsBarrierWait(instruction) || instruction.opcode() == kWarpsync ||
         instruction.opcode() == kNop;
}

// Of the instructions that are no plain access and no mbarrier's.
bool AlwaysRecords(const MachineInstruction& instruction) {
  switch (instruction.opcode()) {
    case kLdgsts:
    case kLdgdepbar:
    case kUblkcp:
    case kUblkred:
    case kUcgabar:
    case kStas:
    case kRedas:
      return true;
    case kLdsm:
    case kStsm:
      return instruction.MovesFourMatrices();
    default:
      return instruction.IsWgmma() || instruction.IsWgmmaWait();
  }
}

// Whether the address of that access may be computed from the stack pointer.
bool MayPointIntoStack(DataFlow& flow, int access) {
  constexpr size_t kMaxSources = 64;
  const absl::Span<const MachineInstruction> code = flow.control().code();
  std::vector<std::pair<Place, int>> pending = {
      {Place::Register(static_cast<int>(code[access].Field(kSourceA, 8))), access}};
  absl::flat_hash_set<int> seen;
  while (!pending.empty() && seen.size() < kMaxSources) {
    const auto [place, reader] = pending.back();
    pending.pop_back();
    if (place == Place::Register(kStackPointer)) return true;
    for (const int writer : flow.WritersOf(place, reader).inside) {
      if (!seen.insert(writer).second) continue;
      for (const Place source : flow.operands(writer).values) pending.emplace_back(source, writer);
    }
  }
  return false;
}

// Waiting at a named barrier is an arrival too, and is recorded only once the wait is over.
Effects EffectsOf(DataFlow& flow, int index) {
  const MachineInstruction& instruction = flow.control().code()[index];
  if (instruction.IsNeverExecuted()) return {};
  if (instruction.IsAcquire()) return {.acquire = true};
  if (instruction.opcode() == kUtmacmdflush) return {.commits = 1};
  if (instruction.AcquiresTensorMap()) return {.proxy_fence = true};
  if (instruction.opcode() == kFence) {
    return {.proxy_fence = !IsFenceOfMbarrierInit(flow.control().code(), index)};
  }
  if (instruction.opcode() == kMembar && !IsDebuggersFence(flow.control().code(), index)) {
    const bool narrow = instruction.fence_scope() == FenceScope::kBlock;
    return {.block_release = narrow, .device_release = !narrow};
  }
  if (instruction.opcode() != kBar || IsSyncthreads(flow, index)) return {};
  return {.arrivals = BarriersOf(flow, index)};
}

// Gives each step a bit. Where they are too many, those that are alike share theirs.
std::vector<int> AssignBits(const std::vector<FoundStep>& found) {
  std::vector<int> bits;
  std::vector<std::pair<UnrecordedStep, int>> kinds;  // Each with the number of its steps so far.
  const auto kind_of = [&](const UnrecordedStep& step) {
    return std::ranges::find(kinds, step, &decltype(kinds)::value_type::first);
  };
  for (const FoundStep& one : found) {
    if (kinds.size() < kStepsPerFunction && kind_of(one.step) == kinds.end()) {
      kinds.emplace_back(one.step, 0);
    }
  }
  const auto count = static_cast<int>(kinds.size());
  for (const FoundStep& one : found) {
    const auto kind = kind_of(one.step);
    if (found.size() <= kStepsPerFunction || kind == kinds.end()) {
      bits.push_back(static_cast<int>(bits.size() % kStepsPerFunction));
    } else {
      const int turn = kind->second++ % (kStepsPerFunction / count);
      bits.push_back(static_cast<int>(kind - kinds.begin()) + turn * count);
    }
  }
  return bits;
}

class Walker {
 public:
  Walker(DataFlow& flow, const Mbarriers& mbarriers, absl::Span<const RepeatedPoll> polls,
         const std::set<int>& checkpoints, absl::Span<Instruction> instructions)
      : flow_(flow),
        control_(flow.control()),
        mbarriers_(mbarriers),
        polls_(polls),
        checkpoints_(checkpoints),
        instructions_(instructions),
        visits_left_(kBaseVisits + kVisitsPerInstruction * instructions.size()) {}

  void Mark(int step, StepMask bit) {
    bool leads_to_sync = false;
    // The walk from a wait would start after its record.
    const bool done = IsBarrierWait(control_.code()[step]) || Walk(step, true, [&](int index) {
                        instructions_[index].steps.behind |= bit;
                        leads_to_sync |= MaySynchronize(control_.code()[index]);
                        return true;
                      });
    const auto mark_ahead = [&](int index) {
      instructions_[index].steps.ahead |= bit;
      if (leads_to_sync) instructions_[index].steps.before_sync |= bit;
      return true;
    };
    // A call leaves its lanes at the entry, before that has run.
    if (instructions_[step].roles.function_entry || IsObserved(step)) mark_ahead(step);
    if (!done || (!IsObserved(step) && !Walk(step, false, mark_ahead))) unbounded_ |= bit;
  }

  // Whether a lane can get from a record before the step to one after it without running it.
  bool MayBeSkipped(int step) {
    absl::flat_hash_set<int> after;
    std::vector<int> before;
    Walk(step, true, [&](int index) {
      after.insert(index);
      return true;
    });
    Walk(step, false, [&](int index) {
      if (MayRecord(index) || control_.IsEntry(index)) before.push_back(index);
      return true;
    });
    bool is_skipped = false;
    for (const int start : before) {
      const auto visit = [&](int index) {
        is_skipped |= index != step && after.contains(index) && MayRecord(index);
        return !is_skipped;
      };
      Walk(start, true, visit, true, step);
    }
    return is_skipped;
  }

  // The step has a beacon, which records before it runs.
  void Observe(int step) { observed_.insert(step); }

  // For a step that an instruction takes before its own work, and whatever its guard.
  void MarkBefore(int index, StepMask bit) {
    const auto mark_behind = [&](int at) {
      instructions_[at].steps.behind |= bit;
      return true;
    };
    const auto mark_ahead = [&](int at) {
      instructions_[at].steps.ahead |= bit;
      instructions_[at].steps.before_sync |= bit;
      return true;
    };
    mark_behind(index);
    if ((!IsSureToRecord(index, {}) && !Walk(index, true, mark_behind, false)) ||
        !Walk(index, false, mark_ahead, false)) {
      unbounded_ |= bit;
    }
  }

  // Whether a lane may run the step twice between two records. A wait for groups is one.
  bool MayRepeat(int step) {
    bool repeats = false;
    const bool done = Walk(step, true, [&](int index) {
      repeats |= index == step;
      const MachineInstruction& instruction = control_.code()[index];
      return !instruction.IsGroupWait() || instruction.guarded();
    });
    return repeats || !done;
  }

  // The steps whose walks were cut short.
  StepMask unbounded() const { return unbounded_; }

 private:
  using Known = std::optional<Literal>;

  bool IsObserved(int index) const { return observed_.contains(index); }

  // An exit is left out, as nothing after it could depend on a fence.
  bool MayRecord(int index) const {
    const MachineInstruction& instruction = control_.code()[index];
    return instruction.access() != AccessKind::kNone || IsBarrierWait(instruction) ||
           RecordsIfRun(index) || checkpoints_.contains(index) || instruction.IsCall() ||
           instruction.opcode() == kRet;
  }

  // Of an instruction that is no plain access.
  bool RecordsIfRun(int index) const {
    const MachineInstruction& instruction = control_.code()[index];
    return AlwaysRecords(instruction) || IsObserved(index) || mbarriers_.IsSeenArrival(index) ||
           (mbarriers_.has_beacons() && instruction.IsTensorCopy());
  }

  // Many walks end at one access.
  bool MayUseStack(int access) {
    const auto [entry, is_new] = may_use_stack_.try_emplace(access);
    if (is_new) entry->second = MayPointIntoStack(flow_, access);
    return entry->second;
  }

  bool IsSureToRecord(int index, const Known& known) {
    const MachineInstruction& instruction = control_.code()[index];
    const auto* poll = std::ranges::lower_bound(polls_, index, {}, &RepeatedPoll::index);
    if (poll != polls_.end() && poll->index == index && poll->has_copies) return false;
    // The lanes that an atomic is executed for count as having recorded it.
    if (instructions_[index].roles.for_warp) return true;
    if (instruction.guarded() && (!known || known != GuardOf(instruction))) return false;
    if (instruction.access() != AccessKind::kNone) {
      // A load or a store through a generic pointer may be to the thread's stack. Flags are seldom
      // there, and a walk past one would let a fence count on both of its sides.
      return instruction.space() != AddressSpace::kGeneric ||
             instruction.access() >= AccessKind::kAtomic ||
             (instruction.strength() != Strength::kWeak && !MayUseStack(index));
    }
    return IsBarrierWait(instruction) || RecordsIfRun(index) ||
           (control_.IsRealCall(index) && instruction.Field(kPredicateSource, 4) == 7);
  }

  void Forget(Known& known, int writer) {
    if (known && (control_.IsRealCall(writer) ||
                  std::ranges::count(flow_.operands(writer).writes, known->predicate) != 0)) {
      known.reset();
    }
  }

  // Goes past an instruction only if `visit` returns true. False if it was cut short. No path runs
  // the instruction `avoided`.
  template <typename Visit>
  bool Walk(int step, bool forward, Visit visit, bool has_guard = true, int avoided = -1) {
    absl::flat_hash_set<std::tuple<int, int, int>> seen;
    std::vector<std::pair<int, Known>> pending;
    const auto go_on = [&](int index, const Known& known) {
      for (const int next : forward ? control_.successors(index) : control_.predecessors(index)) {
        const Known edge = LiteralOfEdge(control_, forward ? index : next, forward ? next : index);
        if (known && edge == !*known) continue;
        const Known carried = known ? known : edge;
        const int form = carried ? 2 * static_cast<int>(carried->predicate.kind) +
                                       static_cast<int>(carried->truth)
                                 : -1;
        if (seen.emplace(next, form, carried ? carried->predicate.index : 0).second) {
          pending.emplace_back(next, carried);
        }
      }
    };
    go_on(step, has_guard ? GuardOf(control_.code()[step]) : Known());
    for (; !pending.empty() && visits_left_ > 0; --visits_left_) {
      auto [index, known] = pending.back();
      pending.pop_back();
      if (!forward) Forget(known, index);
      const MachineInstruction& instruction = control_.code()[index];
      if (index == avoided) {
        const Known guard = GuardOf(instruction);
        if (guard && known != guard) go_on(index, !*guard);
        continue;
      }
      const bool is_skipped = known && GuardOf(instruction) == !*known &&
                              (instruction.access() != AccessKind::kNone || RecordsIfRun(index));
      if ((!is_skipped && !visit(index)) || IsSureToRecord(index, known)) continue;
      if (forward) Forget(known, index);
      go_on(index, known);
    }
    return pending.empty();
  }

  DataFlow& flow_;
  const ControlFlow& control_;
  const Mbarriers& mbarriers_;
  absl::Span<const RepeatedPoll> polls_;
  const std::set<int>& checkpoints_;
  absl::Span<Instruction> instructions_;
  absl::flat_hash_set<int> observed_;
  absl::flat_hash_map<int, bool> may_use_stack_;
  size_t visits_left_;
  StepMask unbounded_ = 0;
};

}  // namespace

std::vector<UnrecordedStep> FindUnrecordedSteps(DataFlow& flow, const Mbarriers& mbarriers,
                                                absl::Span<const RepeatedPoll> polls,
                                                absl::Span<Instruction> instructions,
                                                std::set<int>& checkpoints) {
  Walker walker(flow, mbarriers, polls, checkpoints, instructions);
  std::vector<FoundStep> found;
  for (int i = 0; std::cmp_less(i, instructions.size()); ++i) {
    Effects effects = EffectsOf(flow, i);
    if (!effects.any()) continue;
    if (effects.commits != 0 && walker.MayRepeat(i)) effects.commits = Effects::kManyCommits;
    const Runners runners = RunnersOf(flow, i);
    if ((effects.has_fence() || effects.proxy_fence) && walker.MayBeSkipped(i)) {
      if (mbarriers.has_beacons()) {
        walker.Observe(i);
        checkpoints.insert(i);
      } else {
        // A test of threadIdx.x or blockIdx.x is taken to be all that decides.
        effects.is_doubtful =
            effects.has_fence() && IsAll(runners.threads) && runners.blocks.is_all();
      }
    }
    found.push_back({i, {effects, runners.threads, runners.blocks}});
  }
  const std::vector<int> waits = FindScoreboardWaits(flow.control());
  for (const int index : waits) found.push_back({index, {{.awaits_bulk_reads = true}}, true});

  const std::vector<int> bits = AssignBits(found);
  std::vector<UnrecordedStep> steps(std::min<size_t>(found.size(), kStepsPerFunction));
  for (size_t i = 0; i < found.size(); ++i) {
    UnrecordedStep& step = steps[bits[i]];
    if (!step.effects.any()) step = {{}, found[i].step.threads, found[i].step.blocks};
    step.effects.Add(found[i].step.effects);
    if (step.threads != found[i].step.threads) step.threads = {};
    if (step.blocks != found[i].step.blocks) step.blocks = {};
    if (found[i].precedes_instruction) {
      walker.MarkBefore(found[i].index, StepMask{1} << bits[i]);
    } else {
      walker.Mark(found[i].index, StepMask{1} << bits[i]);
    }
  }
  for (Instruction& instruction : instructions) {
    instruction.steps.behind |= walker.unbounded();
    instruction.steps.ahead |= walker.unbounded();
    instruction.steps.before_sync |= walker.unbounded();
  }
  return steps;
}

}  // namespace warpsan
