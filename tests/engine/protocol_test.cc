// Hand-made protocols: what each flaw is called, and that long ones are decided.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"

namespace warpsan {
namespace {

using enum HazardKind;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Effects kThreadfence = {.device_release = true, .acquire = true};
constexpr Effects kBlockFence = {.block_release = true};

struct Thread {
  uint32_t block;
  uint32_t index = 0;
};

// One launch of two warps a block, whose threads take turns.
class Protocol {
 public:
  explicit Protocol(uint32_t blocks) {
    program_.launches = {{blocks, 2 * kLanes, UnmodelledSync::kNone, {true, true, true}}};
    program_.instructions = {{Operation::kLoad}, {Operation::kStore}};
  }

  void Read(Thread thread, uint32_t word) { Access(thread, 0, word); }
  void Write(Thread thread, uint32_t word) { Access(thread, 1, word); }

  void Signal(Thread thread, uint32_t flag, Effects before = kThreadfence,
              Strength scope = Strength::kDevice) {
    UseFlag(
        thread, flag,
        ProgramInstruction{.operation = Operation::kStore, .traits = {scope}, .before = before});
  }
  void Wait(Thread thread, uint32_t flag, Effects after = kThreadfence) {
    UseFlag(thread, flag, ProgramInstruction{.traits = {Strength::kDevice}, .after = after});
  }
  void Count(Thread thread, uint32_t flag, Effects before = kThreadfence) {
    UseFlag(thread, flag,
            ProgramInstruction{.operation = Operation::kAtomic,
                               .traits = {Strength::kDevice},
                               .before = before,
                               .after = kThreadfence});
  }

  // A turn of a wait, after which the read may still be under way.
  void Poll(Thread thread, uint32_t flag) {
    Wait(thread, flag);
    program_.records.pop_back();
  }

  void PassNamedBarrier(Thread thread) {
    program_.launches[0].protocols.named_barriers = true;
    Add(Operation::kBarrier, thread).argument = BarrierArgument(1, 2 * kLanes);
  }

  void Barrier(uint32_t block) { ForBothWarps(Operation::kBarrier, block); }
  void Exit(uint32_t block) {
    ForBothWarps(Operation::kExit, block);
    exited_.insert(block);
  }

  EngineRun Run(const SearchLimits& limits = {}, uint32_t sync_events = 1 << 20) {
    for (uint32_t block = 0; block < program_.launches[0].blocks; ++block) {
      if (!exited_.contains(block)) Exit(block);
    }
    const WorkspaceSizes sizes = {
        .first_pool_bytes = 1 << 20, .sync_events = sync_events, .releases = 1 << 12};
    EngineRun run = RunEngine(program_, CpuWorkspace(size_t{1} << 30, sizes), {}, limits);
    EXPECT_TRUE(run.complete(program_));
    return run;
  }

  // The worst kind of each pair of sites that touch data.
  std::vector<HazardKind> KindsOf(const EngineRun& run) const {
    std::vector<HazardKind> kinds;
    for (const auto& [key, kind] : run.verdicts()) {
      if (IsData(program_, std::get<1>(key))) kinds.push_back(kind);
    }
    return kinds;
  }
  std::vector<HazardKind> Kinds() { return KindsOf(Run()); }

  static constexpr uint32_t kFirstFlag = 1 << 24;  // As a word of data.

 private:
  WarpEvent& Add(Operation operation, Thread thread) {
    return program_.records.emplace_back(
        WarpEvent{operation, 0, thread.block, thread.index / kLanes,
                  LaneBit(static_cast<int>(thread.index % kLanes))});
  }

  void Access(Thread thread, uint32_t instruction, uint32_t word) {
    WarpEvent& event = Add(program_.instructions[instruction].operation, thread);
    event.pc = instruction;
    event.size = 4;
    event.addresses[thread.index % kLanes] = (uint64_t{1} << 40) + uint64_t{4} * word;
    if (event.operation == Operation::kStore) event.values[thread.index % kLanes] = ++stores_;
  }

  void UseFlag(Thread thread, uint32_t flag, ProgramInstruction wanted) {
    wanted.roles = {.signals = wanted.operation != Operation::kLoad,
                    .observes = wanted.operation != Operation::kStore};
    std::vector<ProgramInstruction>& code = program_.instructions;
    const auto index = static_cast<uint32_t>(std::ranges::find(code, wanted) - code.begin());
    if (index == code.size()) code.push_back(wanted);
    Access(thread, index, kFirstFlag + flag);
    Add(Operation::kWarpSync, thread).pc = kGatherPc;  // The flag has been read by now.
  }

  void ForBothWarps(Operation operation, uint32_t block) {
    for (const uint32_t warp : {0, 1}) Add(operation, {block, warp * kLanes}).lanes = kAllLanes;
  }

  Program program_;
  std::set<uint32_t> exited_;
  ValueHash stores_ = 0;
};

struct HandOver {
  uint32_t writer = 0;
  bool barrier_before = false;
  Effects release = kThreadfence;
  Strength scope = Strength::kDevice;
  Effects acquire = kThreadfence;
  bool barrier_after = false;
  uint32_t reader = 0;
};

// Thread 0 of block 0 signals to thread 0 of block 1.
std::vector<HazardKind> KindsOf(const HandOver& how) {
  Protocol protocol(2);
  protocol.Write({0, how.writer}, 0);
  if (how.barrier_before) protocol.Barrier(0);
  protocol.Signal({0}, 0, how.release, how.scope);
  protocol.Wait({1}, 0, how.acquire);
  if (how.barrier_after) protocol.Barrier(1);
  protocol.Read({1, how.reader}, 0);
  return protocol.Kinds();
}

TEST(Protocol, ABarrierAndOneThreadsFencePublishTheBlock) {
  EXPECT_THAT(KindsOf({}), IsEmpty());
  EXPECT_THAT(KindsOf({.writer = 40, .barrier_before = true, .barrier_after = true, .reader = 50}),
              IsEmpty());
}

TEST(Protocol, EachFlawHasItsKind) {
  EXPECT_THAT(KindsOf({.release = {}}), ElementsAre(kMissingRelease));
  EXPECT_THAT(KindsOf({.acquire = {}}), ElementsAre(kMissingAcquire));
  EXPECT_THAT(KindsOf({.release = {}, .acquire = {}}), ElementsAre(kMissingRelease));
  EXPECT_THAT(KindsOf({.release = kBlockFence}), ElementsAre(kScopeTooNarrow));
  EXPECT_THAT(KindsOf({.scope = Strength::kBlock}), ElementsAre(kScopeTooNarrow));
  EXPECT_THAT(KindsOf({.writer = 40}), ElementsAre(kEarlySignal));
  EXPECT_THAT(KindsOf({.reader = 40}), ElementsAre(kUnsharedAcquire));
  EXPECT_THAT(KindsOf({.writer = 1}), ElementsAre(kMissingWarpSync));
  EXPECT_THAT(KindsOf({.reader = 1}), ElementsAre(kMissingWarpSync));
}

TEST(Protocol, ASignalOnAnotherFlagOrdersNothing) {
  Protocol protocol(4);
  protocol.Write({0}, 0);
  protocol.Signal({0}, 0);
  protocol.Signal({2}, 1);
  protocol.Wait({3}, 0);
  protocol.Wait({1}, 1);
  protocol.Read({1}, 0);
  EXPECT_THAT(protocol.Kinds(), ElementsAre(kUnsynchronizedBlocks));
}

TEST(Protocol, ASignalThatTheHostMayHavePassedOnIsUndecided) {
  Protocol protocol(2);
  protocol.Write({0}, 0);
  protocol.Signal({0}, 0);
  protocol.Wait({1}, 1);
  protocol.Read({1}, 0);
  EXPECT_THAT(protocol.Kinds(), ElementsAre(kUndecided));
}

TEST(Protocol, TheLastBlockMayResetTheCounterWithAPlainStore) {
  for (const uint32_t resetter : {2, 1}) {
    Protocol protocol(3);
    for (uint32_t block = 0; block < 3; ++block) protocol.Count({block}, 0);
    protocol.Write({resetter}, Protocol::kFirstFlag);
    EXPECT_EQ(protocol.Run().hazards.empty(), resetter == 2);
  }
}

// The first pass looks in vain for the poller's next record, and takes it to have arrived.
TEST(Protocol, APollThatGoesOnAfterAnAssumedArrivalStillAcquires) {
  Protocol protocol(2);
  for (int turn = 0; turn < 3; ++turn) protocol.Poll({1}, 0);
  protocol.PassNamedBarrier({1, 32});
  for (int word = 1; word < 1100; ++word) protocol.Read({1, 32}, word);
  protocol.Write({0}, 0);
  protocol.Signal({0}, 0);
  protocol.Poll({1}, 0);
  protocol.PassNamedBarrier({1, 32});
  protocol.Read({1, 32}, 0);
  protocol.PassNamedBarrier({1});
  EXPECT_THAT(protocol.Kinds(), IsEmpty());
}

// Each block hands over to the next on a flag of its own, and the last reads what the first wrote.
Protocol Chain(uint32_t blocks, uint32_t unfenced_block) {
  Protocol protocol(blocks);
  protocol.Write({0}, 0);
  for (uint32_t block = 0; block + 1 < blocks; ++block) {
    protocol.Signal({block}, block, block == unfenced_block ? Effects{} : kThreadfence);
    protocol.Exit(block);
    protocol.Wait({block + 1}, block, block + 2 == blocks ? kThreadfence : Effects{});
  }
  protocol.Read({blocks - 1}, 0);
  return protocol;
}

TEST(Protocol, TheWeakLinkOfALongChainIsNamed) {
  EXPECT_THAT(Chain(10'000, 10'000).Kinds(), IsEmpty());
  const EngineRun run = Chain(10'000, 1234).Run();
  ASSERT_EQ(run.hazards.size(), 1);
  EXPECT_EQ(run.hazards[0].kind, kMissingRelease);
  EXPECT_EQ(run.hazards[0].link.value_or(WeakLink{}).signal.block, 1234);
  EXPECT_EQ(run.hazards[0].link.value_or(WeakLink{}).wait.block, 1235);
}

TEST(Protocol, APathPastALimitIsUndecided) {
  for (const uint32_t unfenced_block : {500, 1000}) {
    Protocol chain = Chain(1000, unfenced_block);
    EXPECT_THAT(chain.KindsOf(chain.Run({.steps_per_search = 100})), ElementsAre(kUndecided));
    EXPECT_THAT(chain.KindsOf(chain.Run({}, 256)), ElementsAre(kUndecided));
  }
}

// A search may take only a few steps for each suspect, so quadratic work would leave some
// undecided.
constexpr SearchLimits kLinearWork = {.steps_per_launch = 1000, .more_steps_per_suspect = 64};

TEST(Protocol, ALastBlockReadsWhatManyReleased) {
  constexpr uint32_t kBlocks = 30'000;
  for (const uint32_t unfenced_block : {kBlocks, 777U}) {
    Protocol protocol(kBlocks);
    for (uint32_t block = 0; block < kBlocks; ++block) {
      protocol.Write({block, 40}, block);
      protocol.Barrier(block);
      protocol.Count({block}, 0, block == unfenced_block ? Effects{} : kThreadfence);
      if (block + 1 < kBlocks) protocol.Exit(block);
    }
    protocol.Barrier(kBlocks - 1);
    for (uint32_t word = 0; word < kBlocks; ++word) protocol.Read({kBlocks - 1, word % 64}, word);
    const bool planted = unfenced_block < kBlocks;
    EXPECT_EQ(protocol.KindsOf(protocol.Run(planted ? SearchLimits{} : kLinearWork)),
              std::vector(planted ? 1 : 0, kMissingRelease));
  }
}

TEST(Protocol, ReadersOfWhatWasPublishedMayOutnumberTheLog) {
  constexpr uint32_t kBlocks = 100;
  constexpr uint32_t kWords = 64;
  Protocol protocol(kBlocks);
  for (uint32_t word = 0; word < kWords; ++word) protocol.Write({0}, word);
  protocol.Signal({0}, 0);
  for (uint32_t block = 1; block < kBlocks; ++block) {
    protocol.Wait({block}, 0);
    for (uint32_t word = 0; word < kWords; ++word) protocol.Read({block}, word);
  }
  EXPECT_THAT(protocol.KindsOf(protocol.Run({}, /*sync_events=*/1 << 10)), IsEmpty());
}

TEST(Protocol, ManyBlocksPassThroughOneLock) {
  constexpr uint32_t kBlocks = 10'000;
  for (const uint32_t unfenced_block : {kBlocks, 777U}) {
    Protocol protocol(kBlocks);
    for (uint32_t block = 0; block < kBlocks; ++block) {
      protocol.Count({block}, 0, {});
      protocol.Write({block}, 0);
      protocol.Signal({block}, 0, block == unfenced_block ? Effects{} : kThreadfence);
      protocol.Exit(block);
    }
    const bool planted = unfenced_block < kBlocks;
    EXPECT_EQ(protocol.KindsOf(protocol.Run(planted ? SearchLimits{} : kLinearWork)),
              std::vector(planted ? 1 : 0, kMissingRelease));
  }
}

}  // namespace
}  // namespace warpsan
