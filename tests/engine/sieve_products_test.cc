// The sieve on launches with wgmma.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_copy_loop.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

const Drains kOneBatch = {.capacity = 1 << 13, .footprints = false};
const Drains kSmallBatches = {.capacity = kMinRingCapacity};

TEST(SieveOfProducts, ClearsSoundLoops) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(100); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomMmaLoop(seed, /*sound=*/true);
    const EngineRun run = RunEngine(program, CpuWorkspace(), kOneBatch);
    ASSERT_TRUE(run.complete(program));
    ASSERT_TRUE(RunUnsifted(program, kSmallBatches).hazards.empty());
    ASSERT_EQ(run.sifted, std::ranges::count_if(program.records, [](const WarpEvent& event) {
                return HasAddresses(event.operation) || event.operation == Operation::kMma;
              }));
  }
}

TEST(SieveOfProducts, LosesNoRaceOrProxyFenceOfALoopThatSlips) {
  std::set<HazardKind> kinds;
  for (uint32_t seed = 1; seed <= ScaledForBuild(1500); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomMmaLoop(seed);
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.seed = seed % 2 * seed, .footprints = false});
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), RunUnsifted(program, kSmallBatches).verdicts());
    for (const Hazard& hazard : run.hazards) kinds.insert(hazard.kind);
  }
  EXPECT_TRUE(kinds.contains(HazardKind::kMissingWait));
  EXPECT_TRUE(kinds.contains(HazardKind::kMissingProxyFence));
}

TEST(SieveOfProducts, AgreesWithTheOracleOnRandomPipelinesInOneBatch) {
  for (uint32_t seed = 1, taken = 0; taken < 300; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed);
    if (!pipeline.Has(Act::kMma)) continue;
    ++taken;
    const Program program = pipeline.Assemble();
    const EngineRun run = RunEngine(program, CpuWorkspace(), kOneBatch);
    const PipelineOracle oracle(pipeline);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(oracle.Inventions(run), "") << pipeline.Listing();
    ASSERT_EQ(oracle.Differences(run), "") << pipeline.Listing();
  }
}

}  // namespace
}  // namespace warpsan
