// Blocks that a full ring would cut in two wait for the next batch, and are still analysed once.

#include <gtest/gtest.h>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/grid.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

using enum Operation;

constexpr uint32_t kBlocks = 2000;
const Drains kSmallBatches = {.capacity = 1 << 9, .footprints = false};

// Each block passes its lines through shared memory. It starts, and the block `overlap` before it
// ends. Blocks whose number `racy` divides lack their barrier.
Grid Exchange(Protocols protocols, uint32_t overlap, uint32_t racy = 0) {
  Grid grid(kBlocks, protocols);
  for (uint32_t block = 0; block < kBlocks + overlap; ++block) {
    for (uint64_t warp = 0; warp < 2 && block < kBlocks; ++warp) {
      grid.Access(block, warp, Grid::kRead, (uint64_t{block} * 2 + warp) * kLanes);
      grid.Access(block, warp, Grid::kWriteShared, warp * kLanes);
    }
    if (block < overlap) continue;
    const uint32_t old = block - overlap;
    if (racy == 0 || old % racy != 0) grid.Both(old, kBarrier);
    grid.Access(old, 0, Grid::kReadShared, kLanes).Both(old, kExit);
  }
  return grid;
}

TEST(Deferral, LeavesNoShortBlockToTheWorkers) {
  for (const Protocols& protocols : {Protocols{}, Protocols{.track_signals = true}}) {
    const Grid grid = Exchange(protocols, 10);
    ExpectCleared(grid.program(), RunInBatches(grid.program(), kSmallBatches), 5 * kBlocks);
  }
}

TEST(Deferral, CountsEachRaceOnceHoweverLongTheBlocksAre) {
  constexpr uint32_t kRacy = 8;
  for (const uint32_t overlap : {1U, 10U, 30U, 50U, 100U}) {
    SCOPED_TRACE(overlap);
    const Grid grid = Exchange({}, overlap, kRacy);
    const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
    EXPECT_TRUE(run.complete(grid.program()));
    uint32_t count = 0;
    for (const Hazard& hazard : run.hazards) count += hazard.count;
    EXPECT_EQ(count, kBlocks / kRacy * kLanes);
  }
}

TEST(Deferral, LosesNoRaceOfARandomProgram) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(300); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 200,
                                                 .max_threads = 40,
                                                 .max_steps_per_block = 4,
                                                 .max_global_bytes = 1024U << seed % 11,
                                                 .dense = seed % 3 == 0});
    const EngineRun run = RunInBatches(
        program, {.seed = seed % 2 * seed, .capacity = kMinRingCapacity << (1 + seed % 3)});
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, Oracle(program)));
  }
}

// A plain read that follows a strong one follows just the writes which that one saw. The writer's
// block is young and still runs when the ring is full, while the reader's has ended.
TEST(Deferral, KeepsTheOrderOfAStrongWriteAndItsReader) {
  for (uint32_t padding = 0; padding < kMinRingCapacity; ++padding) {
    for (const bool is_seen : {false, true}) {
      SCOPED_TRACE(testing::Message() << padding << " " << is_seen);
      Grid grid(4, {.track_signals = true});
      const auto pad = [&](uint32_t block, uint32_t records) {
        for (; records > 0; --records) grid.Access(block, 0, Grid::kReadShared, 0);
        grid.Both(block, kExit);
      };
      pad(0, padding);
      if (is_seen) grid.Access(1, 0, Grid::kSignal, 0);
      grid.Access(2, 0, Grid::kObserve, 0).Access(2, 0, Grid::kReadShared, 0);
      if (!is_seen) grid.Access(1, 0, Grid::kSignal, 0);
      grid.Access(2, 0, Grid::kRead, 0).Both(2, kExit);
      pad(3, kMinRingCapacity);
      const Program& program = grid.Both(1, kExit).program();
      const EngineRun run =
          RunInBatches(program, {.capacity = kMinRingCapacity, .footprints = false});
      ASSERT_TRUE(run.complete(program));
      ASSERT_EQ(run.verdicts().size(), is_seen ? 0 : 1);
    }
  }
}

}  // namespace
}  // namespace warpsan
