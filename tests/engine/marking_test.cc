// Read marks must cost next to nothing, invent no race, and lose none without saying so.

#include "tests/engine/marking.h"
#include "tests/engine/seeds.h"

#include <gtest/gtest.h>

#include <functional>

#include "tests/engine/footprint_oracle.h"
#include "tests/engine/grid.h"
#include "tests/engine/oracle.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/random_program.h"

namespace warpsan {
namespace {

using enum Operation;

constexpr size_t kMebibyte = size_t{1} << 20;

EngineRun RunMarking(const Program& program, const Drains& drains, size_t pool_bytes = kMebibyte) {
  return RunEngine(
      program, CpuWorkspace(size_t{1} << 30, MarkingAtOnce(SizesForBatches(pool_bytes))), drains);
}

TEST(Marking, LosesNoRaceOfARandomProgramUnsaid) {
  uint32_t harmless = 0;
  uint32_t lossy = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(3000); ++seed) {
    SCOPED_TRACE(seed);
    Program program = RandomProgram(seed, seed % 13 < 6 ? DenseShape(seed) : SparseShape(seed));
    const Oracle oracle(program);
    // With no signal in its code, tracking them changes only the workers and the times.
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = seed % 17 < 6;
    const EngineRun run = RunMarking(program, {.seed = seed, .capacity = kMinRingCapacity},
                                     seed % 19 < 4 ? 4 * kChunkBytes : kMebibyte);
    ASSERT_TRUE(run.complete(program));
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
    ASSERT_EQ(seed % 23 < 6 ? FootprintDifferences(program, run) : "", "");
    const bool agrees = run.verdicts() == oracle.verdicts();
    ASSERT_TRUE(agrees || WroteMarkedLine(run));
    harmless += HasMarks(run) && !WroteMarkedLine(run) ? 1 : 0;
    lossy += agrees ? 0 : 1;
  }
  EXPECT_GT(harmless, ScaledForBuild(100));
  EXPECT_GT(lossy, ScaledForBuild(20));
}

TEST(Marking, LosesNoRaceOfARandomPipelineUnsaid) {
  uint32_t marked = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(300); ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed, {.flags = seed % 2 == 0});
    const Program program = pipeline.Assemble();
    const EngineRun run = RunMarking(program, {.seed = seed, .capacity = 256});
    const PipelineOracle oracle(pipeline);
    ASSERT_EQ(oracle.Inventions(run), "");
    ASSERT_EQ(WroteMarkedLine(run) ? "" : oracle.Differences(run), "");
    ASSERT_EQ(FootprintDifferences(program, run), "");
    marked += HasMarks(run) ? 1 : 0;
  }
  EXPECT_GT(marked, ScaledForBuild(30));
}

// Each of kRuns warps reads from an array of 128 MiB, and a last block does what it is told.
constexpr uint32_t kBlocks = 1 << 13;
constexpr uint64_t kRuns = uint64_t{kBlocks} * 2;
constexpr uint64_t kWords = 32 * kMebibyte;
constexpr uint64_t kPitch = kWords / kRuns;

using Step = std::function<void(Grid& grid, uint32_t block, uint32_t warp, uint64_t run)>;

Grid Sweep(
    const Protocols& protocols, const Step& step,
    const std::function<void(Grid&)>& last_block = [](Grid&) {}) {
  Grid grid(kBlocks + 1, protocols);
  for (uint64_t run = 0; run < kRuns; ++run) {
    step(grid, run / 2, run % 2, run);
    if (run % 2 == 1) grid.Both(run / 2, kExit);
  }
  last_block(grid);
  return grid.Both(kBlocks, kExit);
}

uint64_t ScatteredWord(uint64_t thread) { return thread * 2'654'435'761 % kWords; }

void Gather(Grid& grid, uint32_t block, uint32_t warp, uint64_t run) {
  grid.Scatter(block, warp, Grid::kRead,
               [&](uint64_t lane) { return ScatteredWord(run * kLanes + lane); });
}

// Three warps read each of their lines, in different ways.
void Stencil(Grid& grid, uint32_t block, uint32_t warp, uint64_t run) {
  for (uint64_t shift = 0; shift < 3; ++shift) {
    grid.Access(block, warp, Grid::kRead, run * kPitch + shift);
  }
}

EngineRun RunAllowing(const Grid& grid, size_t read_shadow_bytes, size_t pool_bytes = kMebibyte) {
  WorkspaceSizes sizes = SizesForBatches(pool_bytes);
  sizes.read_shadow_bytes = read_shadow_bytes;
  EngineRun run = RunEngine(grid.program(), CpuWorkspace(size_t{1} << 30, sizes),
                            {.capacity = 1 << 10, .footprints = false});
  EXPECT_TRUE(run.complete(grid.program()));
  return run;
}

constexpr size_t kAllowance = kMebibyte / 2;
constexpr size_t kNoAllowance = size_t{1} << 30;
constexpr Protocols kUnsifted = {
    .track_signals = true, .rows = RowBit(ClockRow::kAccesses) | RowBit(ClockRow::kBulkReads)};

TEST(Marking, KeepsTheShadowOfReadOnlyDataSmall) {
  for (const Protocols& protocols : {Protocols{}, Grid::kWithFences, kUnsifted}) {
    for (const Step& step : {Step(Gather), Step(Stencil)}) {
      const Grid grid = Sweep(protocols, step);
      const EngineRun run = RunAllowing(grid, kAllowance);
      EXPECT_TRUE(run.hazards.empty());
      EXPECT_FALSE(WroteMarkedLine(run));
      EXPECT_LT(run.shadow_bytes, kWords * 4 / 20);
      EXPECT_GT(RunAllowing(grid, kNoAllowance).shadow_bytes, kWords * 4 / 20);
    }
  }
}

std::function<void(Grid&)> Overwrite(uint64_t word) {
  return [word](Grid& grid) { grid.Access(kBlocks, 0, Grid::kWrite, word).OnlyLanes(LaneBit(0)); };
}

TEST(Marking, ALateWriteIsARaceWithinTheAllowanceAndIsOwnedUpToPastIt) {
  const Grid grid = Sweep({}, Gather, Overwrite(ScatteredWord(kRuns * kLanes - 10'000)));
  const EngineRun exact = RunAllowing(grid, kNoAllowance);
  EXPECT_EQ(exact.hazards.size(), 1);
  EXPECT_FALSE(WroteMarkedLine(exact));
  const EngineRun marked = RunAllowing(grid, kAllowance);
  EXPECT_TRUE(marked.hazards.empty());
  EXPECT_TRUE(WroteMarkedLine(marked));
  EXPECT_FALSE(marked.ended.at(0).progress.works_in_place);
  EXPECT_EQ(RunAllowing(Sweep({}, Gather, Overwrite(ScatteredWord(5))), kAllowance).hazards.size(),
            1);
}

TEST(Marking, TellsASecondPassInPlaceFromALateWrite) {
  Grid grid(1);
  for (const Grid::Instruction pass : {Grid::kRead, Grid::kWrite}) {
    for (uint64_t run = 0; run < 4000; ++run) {
      grid.Scatter(0, 0, pass, [&](uint64_t lane) { return ScatteredWord(run * kLanes + lane); });
    }
  }
  const EngineRun run = RunAllowing(grid.Both(0, kExit), kAllowance);
  EXPECT_TRUE(run.hazards.empty());
  EXPECT_TRUE(WroteMarkedLine(run));
  EXPECT_TRUE(run.ended.at(0).progress.works_in_place);
}

TEST(Marking, SparesTheLinesThatTheBatchWrites) {
  const auto scale = [](Grid& grid, uint32_t block, uint32_t warp, uint64_t run) {
    grid.Access(block, warp, Grid::kRead, run * kPitch)
        .Access(block, warp, Grid::kWrite, run * kPitch);
  };
  const EngineRun run = RunAllowing(Sweep({}, scale), 0, 128 * kMebibyte);
  EXPECT_TRUE(run.hazards.empty());
  EXPECT_FALSE(WroteMarkedLine(run));
}

TEST(Marking, DoesNotStartWhileThereIsRoom) {
  const Grid grid = Sweep({}, Gather, Overwrite(ScatteredWord(kRuns * kLanes - 10'000)));
  const EngineRun run = RunEngine(grid.program(), CpuWorkspace(96 * kMebibyte),
                                  {.capacity = 1 << 10, .footprints = false});
  EXPECT_GT(run.shadow_bytes, 32 * kMebibyte);
  EXPECT_EQ(run.hazards.size(), 1);
  EXPECT_FALSE(WroteMarkedLine(run));
}

TEST(Marking, StartsEarlyEnoughForATightLimit) {
  const Grid grid = Sweep({}, Gather);
  const auto fits = [&](const WorkspaceSizes& sizes) {
    return RunEngine(grid.program(), CpuWorkspace(12 * kMebibyte, sizes),
                     {.capacity = 1 << 10, .footprints = false})
        .complete(grid.program());
  };
  WorkspaceSizes sizes = kTinyWorkspace;
  EXPECT_TRUE(fits(sizes));
  sizes.read_shadow_bytes = kNoAllowance;
  EXPECT_FALSE(fits(sizes));
}

}  // namespace
}  // namespace warpsan
