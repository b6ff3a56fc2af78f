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
    if ((IsAtomic(a) && IsAtomic(b)) || a.traits.polled || b.traits.polled) return kNone;
    const bool both_write = a.operation != Operation::kLoad && b.operation != Operation::kLoad;
    if (IsAtomic(a) || IsAtomic(b)) return both_write && !same_value ? kVolatileData : kNone;
    if (same_value) return kSameValue;
    if (same_warp && !same_step) return kMissingWarpSync;
    return both_write ? kVolatileData : kUnorderedVolatile;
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

// What a kind says is lacking on a path of signals, or 0.
Mends MendOf(HazardKind kind) {
  switch (kind) {
    case kMissingAcquire:
      return mend::kAcquire;
    case kMissingWarpSync:
      return mend::kWarpSync;
    case kScopeTooNarrow:
      return mend::kScope;
    case kMissingRelease:
      return mend::kRelease;
    case kUnsharedAcquire:
      return mend::kShareAcquire;
    case kEarlySignal:
      return mend::kDelaySignal;
    default:
      return 0;
  }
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

uint32_t Oracle::ThreadInLaunch(const ThreadAccess& access) const {
  return access.block * program_.launches[access.launch].threads + access.thread;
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
  const uint32_t thread = ThreadInLaunch(earlier);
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

const Oracle::Timelines& Oracle::TimelinesOf(uint32_t launch) const {
  if (!timelines_.contains(launch)) {
    timelines_.emplace(launch, Timelines{LaunchEvents::OfRun(program_, launch),
                                         LaunchEvents::OfRecords(program_, launch)});
  }
  return timelines_.at(launch);
}

SitePairs Oracle::UnmistakableRaces() const {
  std::vector<const ThreadAccess*> data;
  for (const ThreadAccess& access : accesses_) {
    if (IsData(program_, access.instruction)) data.push_back(&access);
  }
  SitePairs pairs;
  for (size_t earlier = 0; earlier < data.size(); ++earlier) {
    const ThreadAccess& a = *data[earlier];
    std::vector<LaneMask> followers;
    for (size_t later = earlier + 1; later < data.size(); ++later) {
      const ThreadAccess& b = *data[later];
      if (!FailsRun(Verdict(a, b))) continue;
      const SitePairs::key_type key = {a.launch, std::min(a.instruction, b.instruction),
                                       std::max(a.instruction, b.instruction)};
      if (pairs.contains(key)) continue;
      if (followers.empty()) {
        followers = TimelinesOf(a.launch).of_records.Followers(a.step, ThreadInLaunch(a), 0);
      }
      if (!HasLane(followers[b.step], b.thread % kLanes)) pairs.insert(key);
    }
  }
  return pairs;
}

// Whether `cure` and the milder mends order the two, and the milder ones alone do not. The engine
// may have assumed a path that only the records allow, and need not have.
bool Oracle::Helps(Mends cure, const ThreadAccess& first, const ThreadAccess& second,
                   Search search) const {
  const Timelines& timelines = TimelinesOf(first.launch);
  const auto orders = [&](const LaunchEvents& timeline, Mends mends) {
    return HasLane(timeline.Followers(first.step, ThreadInLaunch(first), mends)[second.step],
                   second.thread % kLanes);
  };
  Mends milder = cure - 1;
  if (cure >= mend::kShareAcquire) {
    // Within a block the missing barrier is all that there is to say. And a path that lacks a
    // release as well as a barrier was not meant to order anything.
    if (first.block == second.block) return false;
    milder &= ~mend::kRelease;
  }
  if (!orders(timelines.of_records, milder | cure)) return false;
  if (search == Search::kCutShort) return true;
  if (search == Search::kOfPartialLog) milder &= ~(mend::kWarpSync | mend::kShareAcquire);
  // What the later thread itself goes on to observe is no unshared acquire, though others learn it.
  const Mends others = milder & ~mend::kShareAcquire;
  if (milder != others && orders(timelines.of_run, others | mend::kDelayAccess)) milder = others;
  return !orders(timelines.of_run, milder);
}

bool Oracle::Confirms(const Hazard& hazard, Search search) const {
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
      // Only an error is given another kind, and no error stands where an acquire would do.
      const bool may_be_renamed =
          IsError(kind) || (kind == kMissingAcquire && !IsError(hazard.kind));
      const Mends cure = MendOf(hazard.kind);
      if (may_be_renamed && cure != 0 && Helps(cure, *first, *second, search)) return true;
    }
  }
  return false;
}

}  // namespace warpsan
