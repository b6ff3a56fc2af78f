// The sieve on launches with cp.async.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_copy_loop.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

uint32_t CountAccesses(const Program& program) {
  return std::ranges::count_if(
      program.records, [](const WarpEvent& event) { return HasAddresses(event.operation); });
}

TEST(SieveOfCopies, ClearsSoundLoops) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(100); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomCopyLoop(seed, /*sound=*/true);
    const EngineRun run = RunEngine(program, CpuWorkspace(), {.footprints = false});
    ASSERT_TRUE(run.complete(program));
    ASSERT_TRUE(RunUnsifted(program).hazards.empty());
    ASSERT_EQ(run.sifted, CountAccesses(program));
  }
}

TEST(SieveOfCopies, LosesNoRaceOfALoopThatSlips) {
  constexpr uint32_t kLoops = ScaledForBuild(3000);
  uint32_t racy = 0;
  uint32_t accesses = 0;
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= kLoops; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomCopyLoop(seed);
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.seed = seed % 2 * seed, .footprints = false});
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), RunUnsifted(program).verdicts());
    racy += run.hazards.empty() ? 0 : 1;
    accesses += CountAccesses(program);
    sifted += run.sifted;
  }
  EXPECT_GT(racy, kLoops / 4);
  EXPECT_GT(sifted, accesses / 3);
}

TEST(SieveOfCopies, RemembersACopyThatIsNeverAwaited) {
  for (const uint32_t epochs : {1U, 100U, 10000U}) {
    Program program = RandomCopyLoop(1, /*sound=*/true);
    const WarpEvent copy =
        *std::ranges::find(program.records, Operation::kCopyStore, &WarpEvent::operation);
    WarpEvent load = copy;
    load.operation = Operation::kLoad;
    load.pc = 0;
    load.values = {};
    program.launches.front().threads = kLanes;
    program.records = {copy};
    program.records.insert(program.records.end(), epochs,
                           {.operation = Operation::kBarrier, .lanes = kAllLanes});
    program.records.push_back(load);
    program.records.push_back({.operation = Operation::kExit, .lanes = kAllLanes});
    for (WarpEvent& event : program.records) event.warp = 0;
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.capacity = 1 << 14, .footprints = false});
    ASSERT_EQ(run.hazards.size(), 1);
    EXPECT_EQ(run.hazards.front().kind, HazardKind::kMissingWait);
  }
}

TEST(SieveOfCopies, LeavesAnEpochThatUsesAnMbarrier) {
  PipelineProgram pipeline = {.warps = 2};
  const Spot mbarrier = {0, 4 << 10};
  pipeline.steps = {{.act = Act::kCopy, .at = {0, 0}, .from = {kGlobalMemory, 0}},
                    {.act = Act::kInit, .lanes = 1, .at = mbarrier},
                    {.act = Act::kLoad, .warp = 1, .lanes = 1, .at = mbarrier},
                    {.act = Act::kExit},
                    {.act = Act::kExit, .warp = 1}};
  uint32_t site = kExitSite;
  for (PipelineStep& step : pipeline.steps) step.site = ++site;
  const Program program = pipeline.Assemble();
  ASSERT_TRUE(program.launches.front().protocols.has_only_groups());
  EXPECT_EQ(RunEngine(program, CpuWorkspace(), {.footprints = false}).verdicts().size(), 1);
}

TEST(SieveOfCopies, AgreesWithTheOracleOnTheRandomPipelinesThatItTakes) {
  uint32_t sifted = 0;
  for (uint32_t seed = 1, taken = 0; taken < 150; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed, {.flags = seed % 4 == 0});
    if (pipeline.ranks() > 1 || !pipeline.Has(Act::kCopy)) continue;
    const Program program = pipeline.Assemble();
    if (!program.launches.front().protocols.has_only_groups()) continue;
    ++taken;
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.seed = seed % 3 == 0 ? seed : 0, .footprints = false});
    const PipelineOracle oracle(pipeline);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(oracle.Inventions(run), "") << pipeline.Listing();
    ASSERT_EQ(oracle.Differences(run), "") << pipeline.Listing();
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, ScaledForBuild(150));
}

}  // namespace
}  // namespace warpsan
