// Pipelines that are written by hand.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "tests/engine/engine_run.h"
#include "tests/engine/pipeline_oracle.h"

namespace warpsan {
namespace {

using enum Act;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr Spot kTile = {0, 0};
constexpr Spot kSecondTile = {0, kTileBytes};
constexpr Spot kGlobalTile = {kGlobalMemory, 0};
constexpr Spot kSecondGlobalTile = {kGlobalMemory, kTileBytes};
constexpr Spot kFlag = {kGlobalMemory, 8 << 10};
constexpr Spot kSecondFlag = {kGlobalMemory, kFlag.offset + 4};
constexpr uint32_t kFull = 4 << 10;  // Offsets of mbarriers.
constexpr uint32_t kEmpty = kFull + 8;

// Enough for a few blocks, but not for a byte of each turn of a long loop.
constexpr size_t kSmallMemory = 1100 << 10;
constexpr uint32_t kManyTurns = 100'000;

// One cluster, whose blocks have all started.
class Script {
 public:
  Script(uint32_t blocks, uint32_t warps, uint32_t absent_lanes = 0)
      : program_{.cluster_x = blocks, .warps = warps, .absent_lanes = absent_lanes} {
    AddToAll({kClusterArrive});
    AddToAll({kClusterWait});
  }

  // Returns the step's site, which it shares with the same step of the next warps.
  uint32_t Add(PipelineStep step, uint32_t warps = 1) {
    step.site = step.value = ++sites_;
    for (; warps > 0; --warps, ++step.warp) {
      if (step.warp + 1 == program_.warps) step.lanes &= kAllLanes >> program_.absent_lanes;
      program_.steps.push_back(step);
    }
    return sites_;
  }

  // Has another warp take an earlier step.
  void Repeat(uint32_t site, uint32_t warp) {
    PipelineStep step = *std::ranges::find(program_.steps, site, &PipelineStep::site);
    step.warp = warp;
    program_.steps.push_back(step);
  }

  // The lanes of `to` come to follow all lanes of warp `from`.
  void PassFlag(Spot flag, uint32_t from, uint32_t to, LaneMask lanes = kAllLanes) {
    Add({.warp = from, .after = kThreadfence});
    Add({.act = kSignal, .warp = from, .at = flag});
    Add({.act = kObserve, .warp = to, .lanes = lanes, .at = flag, .after = kThreadfence});
  }

  void StartLoop() { loop_.first = program_.Assemble().records.size(); }
  void EndLoop(uint32_t turns) { loop_ = {loop_.first, program_.Assemble().records.size(), turns}; }

  EngineRun Run() const {
    Script whole = *this;
    whole.AddToAll({.act = kClusterArrive});
    whole.AddToAll({.act = kClusterWait});
    whole.AddToAll({.act = kExit});
    Program program = whole.program_.Assemble();
    program.loop = loop_;
    const EngineRun run =
        RunEngine(program, loop_.turns > 1 ? CpuWorkspace(kSmallMemory) : CpuWorkspace());
    EXPECT_EQ(run.strays, 0);
    EXPECT_EQ(run.ended.at(0).how, EndedLaunch::How::kFinished);
    EXPECT_FALSE(run.ended.at(0).forgot_accesses);
    if (loop_.turns == 1) {
      EXPECT_EQ(PipelineOracle(whole.program_).Inventions(run), "");
    }
    return run;
  }

 private:
  void AddToAll(PipelineStep step) {
    for (; step.block < program_.blocks(); ++step.block) Add(step, program_.warps);
  }

  PipelineProgram program_;
  Program::Loop loop_;
  uint32_t sites_ = kExitSite;
};

auto OnlyRace(uint32_t first, uint32_t second, HazardKind kind) {
  return ElementsAre(Pair(std::tuple(0U, first, second), kind));
}

PipelineStep BulkLoad(uint32_t warp, uint32_t mbarrier, Spot to = kTile) {
  return {.act = kBulkCopy,
          .warp = warp,
          .lanes = 1,
          .at = to,
          .from = kGlobalTile,
          .size = 128,
          .mbarrier = mbarrier};
}

TEST(Pipeline, AMulticastHasReadItsSourceOnceAnyOfItsMbarriersCompletes) {
  for (const bool waits : {false, true}) {
    Script script(2, 1);
    PipelineStep multicast = BulkLoad(0, kFull);
    multicast.multicast = 0b11;
    const uint32_t copy = script.Add(multicast);
    if (waits) script.Add({.act = kWait, .block = 1, .at = {1, kFull}});
    const uint32_t store = script.Add({.act = kStore, .block = 1, .at = kGlobalTile});
    if (waits) {
      EXPECT_THAT(script.Run().verdicts(), IsEmpty());
      // The other block's tile may still be on its way.
      script.Add({.act = kArrive, .block = 1, .at = {0, kEmpty}});
      script.Add({.act = kWait, .at = {0, kEmpty}});
      const uint32_t load = script.Add({.act = kLoad, .at = kTile});
      EXPECT_THAT(script.Run().verdicts(), OnlyRace(copy, load, HazardKind::kMissingWait));
    } else {
      EXPECT_THAT(script.Run().verdicts(),
                  OnlyRace(copy, store, HazardKind::kUnsynchronizedBlocks));
    }
  }
}

TEST(Pipeline, TheBarrierOfAWarpgroupOrdersItsFourWarpsPhaseByPhase) {
  // The steps on the cluster barrier stand for those on a warpgroup's.
  PipelineProgram steps = {.warps = 8};
  const auto add = [&](Act act, std::initializer_list<uint32_t> warps, Spot at = {}) {
    const auto site = static_cast<uint32_t>(kExitSite + 1 + steps.steps.size());
    for (const uint32_t warp : warps)
      steps.steps.push_back({.act = act, .warp = warp, .site = site, .at = at});
    return site;
  };
  const uint32_t before = add(kStore, {1}, kTile);
  add(kClusterArrive, {0, 1, 2, 3, 4, 5, 6, 7});
  add(kClusterWait, {1, 2, 3, 4, 5, 6, 7});
  const uint32_t after = add(kStore, {1}, kSecondTile);
  add(kClusterArrive, {1});
  add(kClusterWait, {0});
  add(kLoad, {0}, kTile);
  const uint32_t in_next_phase = add(kLoad, {0}, kSecondTile);
  const uint32_t in_other_warpgroup = add(kLoad, {4}, kTile);
  add(kExit, {0, 1, 2, 3, 4, 5, 6, 7});
  Program program = steps.Assemble();
  for (WarpEvent& record : program.records) {
    if (record.operation == Operation::kClusterArrive)
      record.operation = Operation::kWarpgroupArrive;
    if (record.operation == Operation::kClusterWait) record.operation = Operation::kWarpgroupWait;
  }
  EXPECT_THAT(
      RunEngine(program, CpuWorkspace()).verdicts(),
      ElementsAre(Pair(std::tuple(0U, before, in_other_warpgroup), HazardKind::kMissingBarrier),
                  Pair(std::tuple(0U, after, in_next_phase), HazardKind::kMissingBarrier)));
}

TEST(Pipeline, ATicketHidesNoMissingProxyFence) {
  Script script(1, 1);
  script.Add({.act = kSignal, .at = kFlag, .after = kThreadfence});
  const uint32_t store = script.Add({.act = kStore, .at = kGlobalTile});
  script.Add({.act = kObserve, .at = kFlag, .count = 1});
  script.Add({kSyncWarp});
  const uint32_t copy = script.Add(BulkLoad(0, kFull));
  EXPECT_THAT(script.Run().verdicts(), OnlyRace(store, copy, HazardKind::kMissingProxyFence));
}

TEST(Pipeline, AFenceThatIsRestrictedToSharedMemoryReleasesToTheCluster) {
  Script script(2, 1);
  script.Add({.act = kStore, .at = kTile, .after = {.block_release = true, .proxy_fence = true}});
  script.Add({.act = kClusterArrive});
  script.Add({.act = kClusterArrive, .block = 1});
  script.Add({.act = kClusterWait});
  script.Add({.act = kClusterWait, .block = 1});
  script.Add({.act = kLoad, .block = 1, .at = kTile});
  EXPECT_THAT(script.Run().verdicts(), IsEmpty());
}

TEST(Pipeline, EachHalfOfAWarpKnowsOnlyOfItsOwnCopies) {
  constexpr LaneMask kLowHalf = 0xFFFF;
  Script script(1, 1);
  const uint32_t copy = script.Add({.act = kCopy, .at = kTile, .from = kGlobalTile});
  script.Add({kCommitCopies});
  script.Add({kWaitForCopies});
  script.Add({.act = kSyncWarp, .lanes = kLowHalf});
  script.Add({.act = kSyncWarp, .lanes = ~kLowHalf});
  script.Add({.act = kLoad, .lanes = 1, .at = kTile, .first = 15});
  const uint32_t load = script.Add({.act = kLoad, .lanes = 1, .at = kTile, .first = 16});
  EXPECT_THAT(script.Run().verdicts(), OnlyRace(copy, load, HazardKind::kMissingWarpSync));
}

TEST(Pipeline, OneLaneDoesNotArriveForAShortWarpThatOnceArrivedWhole) {
  Script script(1, 2, 16);
  script.Add({.act = kArrive, .warp = 1, .at = {0, kFull}});
  const uint32_t store = script.Add({.act = kStore, .warp = 1, .at = kTile});
  script.Add({.act = kArrive, .warp = 1, .lanes = 1, .at = {0, kFull}});
  script.Add({.act = kWait, .at = {0, kFull}});
  const uint32_t load = script.Add({.act = kLoad, .at = kTile});
  EXPECT_THAT(script.Run().verdicts(), OnlyRace(store, load, HazardKind::kMissingWarpSync));
}

TEST(Pipeline, AProxyFenceMayLieOnAPathOfFlags) {
  Script script(1, 2);
  const uint32_t store = script.Add({.act = kStore, .at = kGlobalTile});
  script.Add({kSyncWarp});
  Script unfenced = script;
  const uint32_t copy = unfenced.Add(BulkLoad(0, kFull));
  EXPECT_THAT(unfenced.Run().verdicts(), OnlyRace(store, copy, HazardKind::kMissingProxyFence));

  script.PassFlag(kFlag, 0, 1);
  script.Add({.warp = 1, .after = {.proxy_fence = true}});
  script.PassFlag(kSecondFlag, 1, 0);
  script.Add(BulkLoad(0, kFull));
  EXPECT_THAT(script.Run().verdicts(), IsEmpty());
}

TEST(Pipeline, AWgmmaFollowsAFlagThatAnyOfItsLanesHasSeen) {
  Script script(1, 5);
  script.Add({.act = kStore, .warp = 4, .at = kTile, .after = {.proxy_fence = true}});
  for (uint32_t warp = 0; warp < 4; ++warp) script.PassFlag(kFlag, 4, warp, LaneBit(31));
  script.Add({.act = kMma, .at = kTile, .from = kTile, .size = 128}, 4);
  EXPECT_THAT(script.Run().verdicts(), IsEmpty());
}

TEST(Pipeline, EachWarpOfAWgmmaHasToWaitForAllCopiesOfB) {
  constexpr uint32_t kNobody = 4;
  for (const uint32_t second_mbarrier : {kFull, kEmpty}) {
    for (uint32_t hasty = 0; hasty <= kNobody; ++hasty) {
      Script script(1, 5);
      PipelineStep half = BulkLoad(4, kFull);
      half.size = 64;
      script.Add(half);
      script.Add({.act = kWait, .at = {0, kFull}}, 4);
      half.at.offset = 64;
      half.mbarrier = second_mbarrier;
      const uint32_t copy = script.Add(half);
      for (uint32_t warp = 0; warp < 4; ++warp) {
        if (warp != hasty) script.Add({.act = kWait, .warp = warp, .at = {0, second_mbarrier}});
      }
      const uint32_t mma =
          script.Add({.act = kMma, .at = kTile, .from = kSecondTile, .size = 256}, 4);
      const Verdicts verdicts = script.Run().verdicts();
      EXPECT_EQ(verdicts.size(), hasty != kNobody ? 1 : 0);
      EXPECT_EQ(verdicts.contains({0, copy, mma}), hasty != kNobody);
    }
  }
}

TEST(Pipeline, ALateWarpOfAWgmmaMeetsTheNextCopyOfB) {
  Script script(1, 5);
  const PipelineStep mma = {.act = kMma, .at = kTile, .from = kSecondTile, .size = 128, .count = 1};
  const uint32_t site = script.Add(mma);
  script.Add({kStartMmaWait});
  script.Add({kEndMmaWait});
  script.Add({.act = kArrive, .at = {0, kEmpty}});
  script.Add({.act = kWait, .warp = 4, .at = {0, kEmpty}});
  const uint32_t copy = script.Add(BulkLoad(4, kFull));
  script.Repeat(site, 1);
  EXPECT_TRUE(script.Run().verdicts().contains({0, site, copy}));
}

TEST(Pipeline, AnMbarrierFollowsAFlagThatAnyLaneOfItsUserHasSeen) {
  Script script(1, 2);
  script.Add({.act = kInit, .lanes = 1, .at = {0, kFull}});
  script.PassFlag(kFlag, 0, 1, LaneBit(31));
  script.Add({.act = kArrive, .warp = 1, .at = {0, kFull}});
  EXPECT_THAT(script.Run().verdicts(), IsEmpty());
}

TEST(Pipeline, MoreMbarriersThanSlotsInventNothingAndAreOwnedUpTo) {
  for (const uint32_t mbarriers : {127U, 128U, 400U}) {
    Script script(1, 2);
    for (uint32_t i = 0; i < mbarriers; ++i) {
      const Spot tile = {0, (16 << 10) + 128 * i};
      script.Add(BulkLoad(0, kFull + 8 * i, tile));
      script.Add({.act = kWait, .warp = 1, .at = {0, kFull + 8 * i}});
      script.Add({.act = kLoad, .warp = 1, .at = tile});
    }
    const uint32_t copy = script.Add(BulkLoad(0, kFull));
    const uint32_t load = script.Add({.act = kLoad, .at = kTile});
    const EngineRun run = script.Run();
    EXPECT_THAT(run.verdicts(), OnlyRace(copy, load, HazardKind::kMissingWait));
    EXPECT_EQ(run.ended.at(0).progress.barriers_overflowed, mbarriers > 127);
  }
}

TEST(LongPipeline, AProducerAndAConsumerTakeNoMoreMemory) {
  Script script(2, 1);
  script.StartLoop();
  script.Add(BulkLoad(0, kFull, {1, 0}));
  script.Add({.act = kWait, .block = 1, .at = {1, kFull}});
  script.Add({.act = kLoad, .block = 1, .at = {1, 0}, .after = {.proxy_fence = true}});
  script.Add({.act = kArrive, .block = 1, .at = {0, kEmpty}});
  script.Add({.act = kWait, .lanes = 1, .at = {0, kEmpty}});
  script.EndLoop(kManyTurns);
  const uint32_t copy = script.Add(BulkLoad(0, kFull, {1, 0}));
  const uint32_t load = script.Add({.act = kLoad, .block = 1, .at = {1, 0}});
  EXPECT_THAT(script.Run().verdicts(), OnlyRace(copy, load, HazardKind::kUnsynchronizedBlocks));
}

TEST(LongPipeline, NorDoGroupsOfCopiesAndWgmma) {
  Script script(1, 4);
  script.StartLoop();
  script.Add({.act = kCopy, .lanes = 0xF, .at = kTile, .from = kGlobalTile});
  script.Add({kCommitCopies});
  script.Add({kWaitForCopies});
  script.Add({kPassBarrier}, 4);
  script.Add({.act = kMma, .at = kTile, .from = kSecondTile, .size = 128, .count = 1}, 4);
  script.Add({kStartMmaWait});
  script.EndLoop(kManyTurns);
  EXPECT_THAT(script.Run().verdicts(), IsEmpty());
}

TEST(LongPipeline, NorDoReductionsWhoseWritesAreNeverWaitedFor) {
  Script script(1, 1);
  script.StartLoop();
  script.Add({.act = kStore, .at = kTile, .after = {.proxy_fence = true}});
  script.Add({kSyncWarp});
  const uint32_t reduce = script.Add({.act = kBulkReduce,
                                      .lanes = 1,
                                      .at = kSecondGlobalTile,
                                      .from = kTile,
                                      .size = 128,
                                      .after = {.commits = 1}});
  script.Add({.act = kWaitForBulkReads, .lanes = 1});
  script.Add({kSyncWarp});
  script.EndLoop(kManyTurns);
  const uint32_t load = script.Add({.act = kLoad, .at = kSecondGlobalTile});
  EXPECT_THAT(script.Run().verdicts(), OnlyRace(reduce, load, HazardKind::kMissingWait));
}

}  // namespace
}  // namespace warpsan
