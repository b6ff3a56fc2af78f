// Launches with signals that span batches: the witnesses that the sieve inserts must serve as the
// workers' would.

#include <gtest/gtest.h>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/footprint_oracle.h"
#include "tests/engine/grid.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

using enum Operation;

const Drains kSmallBatches = {.capacity = 1 << 8, .footprints = false};

TEST(InsertionWithSignals, FindsExactlyThePairsThatSignalsLeaveUnordered) {
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(3000); ++seed) {
    SCOPED_TRACE(seed);
    ProgramShape shape = DenseProtocolShape(seed);
    shape.dense = seed <= ScaledForBuild(2000);
    const Program program = RandomProgram(seed, shape);
    const EngineRun run = RunInBatches(program, {.capacity = kMinRingCapacity});
    const Oracle oracle(program);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, oracle.verdicts()));
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, ScaledForBuild(2000));
}

// With no signal in its code, tracking them changes only the workers and the times.
TEST(InsertionWithSignals, LosesNoRaceOrFootprintOfARandomProgram) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(3000); ++seed) {
    SCOPED_TRACE(seed);
    Program program =
        RandomProgram(seed, seed <= ScaledForBuild(2000) ? DenseShape(seed) : SparseShape(seed));
    const Oracle oracle(program);
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = true;
    const EngineRun run = RunInBatches(program, {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, oracle));
    ASSERT_EQ(seed % 4 == 0 ? FootprintDifferences(program, run) : "", "");
  }
}

TEST(InsertionWithSignals, KeepsFewWitnessesOfLinesThatEveryBlockReads) {
  const auto shadow_of = [](Protocols protocols, uint32_t blocks) {
    Grid grid(blocks, protocols);
    for (uint32_t block = 0; block < blocks; ++block) {
      for (uint64_t line = 0; line < 16; ++line) grid.Access(block, 0, Grid::kRead, line * kLanes);
      grid.Both(block, kExit);
    }
    const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
    EXPECT_EQ(run.sifted, 16 * blocks);
    return run.shadow_bytes;
  };
  for (const Protocols& protocols : {Protocols{.track_signals = true}, Grid::kWithFences}) {
    EXPECT_EQ(shadow_of(protocols, 4000), shadow_of(protocols, 400));
  }
}

// Each block reads the flags of the 32 before it, the nearest first. The last one may then
// overwrite the earliest with a plain store.
TEST(InsertionWithSignals, KeepsTheLanesOfALookBack) {
  constexpr uint32_t kBlocks = 500;
  for (const bool overwrites : {false, true}) {
    Grid grid(kBlocks, {.track_signals = true});
    for (uint32_t block = 0; block < kBlocks; ++block) {
      grid.Scatter(block, 0, Grid::kObserve, [&](uint64_t lane) { return block + kLanes - lane; });
      if (overwrites && block == kBlocks - 1) grid.Access(block, 1, Grid::kWrite, 0);
      grid.Both(block, kExit);
    }
    const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
    EXPECT_EQ(run.sifted, kBlocks);
    EXPECT_EQ(run.verdicts().size(), overwrites ? 1 : 0);
  }
}

// Each block stores 32 words, from the middle of a line on, and the drains fall between them.
TEST(InsertionWithSignals, TellsTheBytesOfALineApart) {
  constexpr uint32_t kBlocks = 1000;
  for (const uint32_t overlap : {0, 1}) {
    Grid grid(kBlocks, {.track_signals = true});
    for (uint32_t block = 0; block < kBlocks; ++block) {
      // Neighbours are never in one batch.
      const uint64_t place = 2 * block % kBlocks + 2 * block / kBlocks;
      const uint64_t first = kLanes / 2 + place * kLanes - (place == 501 ? overlap : 0);
      grid.Access(block, 0, Grid::kWrite, first, block).Both(block, kExit);
    }
    const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
    EXPECT_EQ(run.verdicts().size(), overlap);
    EXPECT_EQ(run.sifted, kBlocks - overlap);
  }
}

// Block 0 reads a line, releases it to block 1, and may read it again. Block 1 then writes it.
TEST(InsertionWithSignals, KeepsTheTimeOfTheLatestRead) {
  constexpr uint64_t kFlag = 1 << 20;
  for (const bool reads_again : {false, true}) {
    Grid grid(2, Grid::kWithFences);
    grid.Access(0, 0, Grid::kRead, 0).Access(0, 0, Grid::kSignal, kFlag);
    if (reads_again) grid.Access(0, 0, Grid::kRead, 0);
    grid.Both(0, kExit);
    for (uint32_t i = 0; i < kSmallBatches.capacity; ++i) grid.Access(1, 0, Grid::kReadShared, 0);
    grid.Access(1, 0, Grid::kObserve, kFlag).Access(1, 0, Grid::kWrite, 0);
    const Program& program = grid.Both(1, kExit).FenceFlags().program();
    const EngineRun run = RunInBatches(program, kSmallBatches);
    EXPECT_TRUE(run.complete(program));
    EXPECT_EQ(run.verdicts().size(), reads_again ? 1 : 0);
  }
}

// A word that all lanes read goes from block 0 to block 1, and much later to block 2, which writes
// it. Only the second handover is still in the log by then.
TEST(InsertionWithSignals, LeavesToTheWorkersAScatteredReadThatReplacesAnother) {
  const auto data = [](uint64_t /*lane*/) { return 0; };
  const auto first_flag = [](uint64_t /*lane*/) { return 1 << 20; };
  const auto second_flag = [](uint64_t /*lane*/) { return 2 << 20; };
  Grid grid(4, Grid::kWithFences);
  grid.Scatter(0, 0, Grid::kRead, data).Scatter(0, 0, Grid::kSignal, first_flag).Both(0, kExit);
  grid.Scatter(1, 0, Grid::kObserve, first_flag).Scatter(1, 0, Grid::kRead, data);
  for (uint64_t i = 0; i < kTinyWorkspace.sync_events; ++i) {
    grid.Access(3, 0, Grid::kSignal, (3 << 20) + i * kLanes);
  }
  grid.Both(3, kExit).Scatter(1, 0, Grid::kSignal, second_flag).Both(1, kExit);
  grid.Scatter(2, 0, Grid::kObserve, second_flag).Access(2, 0, Grid::kWrite, 0);
  const Program& program = grid.Both(2, kExit).FenceFlags().program();
  const EngineRun run = RunInBatches(program, kSmallBatches);
  EXPECT_TRUE(run.complete(program));
  EXPECT_EQ(run.verdicts().size(), 0);
}

}  // namespace
}  // namespace warpsan
