// No optimization may change a verdict, whichever others are on.

#include <gtest/gtest.h>

#include <cstdint>
#include <iterator>

#include "host/engine/switches.h"
#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

// In turn: none, all but one, and a random half.
Optimizations SomeOptimizations(uint32_t seed) {
  constexpr uint32_t kCount = std::size(kOptimizationNames);
  const uint64_t off = seed % 3 == 0   ? ~0U
                       : seed % 3 == 1 ? 1U << seed / 3 % kCount
                                       : HashBits(seed);
  Optimizations some;
  for (uint32_t i = 0; i < kCount; ++i) {
    if ((off >> i & 1) != 0) some.Disable(static_cast<Optimization>(i));
  }
  return some;
}

EngineRun RunWithSome(const Program& program, uint32_t seed, uint32_t capacity) {
  return RunEngine(program,
                   CpuWorkspace(size_t{1} << 30, SizesForBatches(1 << 20), SomeOptimizations(seed)),
                   {.capacity = capacity, .footprints = false});
}

TEST(Switches, ChangeNoVerdictUnderBarriers) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(900); ++seed) {
    SCOPED_TRACE(seed);
    const Program program =
        RandomProgram(seed, seed % 2 == 0 ? DenseShape(seed) : ShortBlocksShape(seed, false));
    const EngineRun run = RunWithSome(program, seed, kMinRingCapacity << seed % 4);
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, Oracle(program)));
  }
}

TEST(Switches, ChangeNoRaceUnderSignals) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(450); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(
        seed, seed % 2 == 0 ? DenseProtocolShape(seed) : ShortBlocksShape(seed, true));
    const EngineRun run = RunWithSome(program, seed, kMinRingCapacity << seed % 4);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, Oracle(program).verdicts()));
  }
}

TEST(Switches, ChangeNoLevelInAPipeline) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(150); ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed);
    const EngineRun run = RunWithSome(pipeline.Assemble(), seed, 1 << 12);
    const PipelineOracle oracle(pipeline);
    ASSERT_EQ(oracle.Inventions(run) + oracle.Differences(run), "");
  }
}

TEST(Kinds, AreListedFromTheMildestLevelToTheGravest) {
  for (int kind = 1; kind <= static_cast<int>(kLastKindOfRace); ++kind) {
    EXPECT_LE(LevelOf(static_cast<HazardKind>(kind - 1)), LevelOf(static_cast<HazardKind>(kind)));
  }
}

}  // namespace
}  // namespace warpsan
