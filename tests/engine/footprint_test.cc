// The footprints that the CPU engine gives of seeded random programs.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/engine/engine_run.h"
#include "tests/engine/footprint_oracle.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/random_program.h"
#include "tests/engine/random_stages.h"

namespace warpsan {
namespace {

EngineRun RunWithRandomDrains(const Program& program, uint32_t seed,
                              std::unique_ptr<Workspace> workspace = CpuWorkspace()) {
  return RunEngine(program, std::move(workspace), {.seed = seed, .capacity = kMinRingCapacity});
}

void ExpectExact(const ProgramShape& shape, uint32_t programs) {
  for (uint32_t seed = 1; seed <= programs; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, shape);
    ASSERT_EQ(FootprintDifferences(program, RunWithRandomDrains(program, seed)), "");
  }
}

TEST(Footprints, HoldTheBytesOfEachSite) { ExpectExact({}, 400); }
TEST(Footprints, WhateverIsStored) { ExpectExact({.any_values = true}, 200); }
TEST(Footprints, OverManyPages) { ExpectExact({.max_global_bytes = 1 << 18}, 200); }
TEST(Footprints, WithSignals) { ExpectExact(ProtocolShape(ProgramShape::Signals::kVague), 200); }

// Where many sites crowd on one address, the shadow keeps only some of each type.
TEST(Footprints, HoldTheBytesOfEachTypeInUnrolledCode) {
  for (uint32_t seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 2,
                                                 .max_threads = 4,
                                                 .max_steps_per_block = 1000,
                                                 .max_global_bytes = 128,
                                                 .early_exit_percent = 0,
                                                 .copies = 100});
    const EngineRun run = RunWithRandomDrains(program, seed);
    ASSERT_EQ(FootprintDifferences(program, run, {.crowded = true}), "");
  }
}

TEST(Footprints, InPipelines) {
  for (uint32_t seed = 1; seed <= 300; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline =
        RandomPipeline(seed, {.flags = seed % 2 == 0, .any_lanes = seed % 4 >= 2});
    const Program program = pipeline.Assemble();
    ASSERT_EQ(FootprintDifferences(program, RunWithRandomDrains(program, seed)), "");
  }
}

TEST(Footprints, KeepACopysMapApartFromItsTensor) {
  for (uint32_t seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomStages(seed, Mistake::kNone).Assemble();
    ASSERT_EQ(FootprintDifferences(program, RunWithRandomDrains(program, seed)), "");
  }
}

TEST(Footprints, AreWholeOrOwnedUpToIfTheListOrThePoolIsFull) {
  constexpr uint32_t kPrograms = 400;
  uint32_t lost = 0;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed);
    WorkspaceSizes sizes = kTinyWorkspace;
    sizes.max_footprint_bytes = 512;
    const size_t limit = seed % 2 == 0 ? size_t{1} << 30 : (48 + seed % 128) << 10;
    const EngineRun run = RunWithRandomDrains(program, seed, CpuWorkspace(limit, sizes));
    ASSERT_EQ(FootprintDifferences(program, run, {.may_lose = true}), "");
    lost += std::ranges::any_of(run.ended, &EndedLaunch::lost_footprint) ? 1 : 0;
  }
  EXPECT_GT(lost, kPrograms / 10);
  EXPECT_LT(lost, kPrograms * 9 / 10);
}

}  // namespace
}  // namespace warpsan
