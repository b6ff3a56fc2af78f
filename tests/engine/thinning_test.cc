// Epochs that outlast batches, and only read or update shared memory for a while.

#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"
#include "tests/engine/grid.h"
#include "tests/engine/random_long_epoch.h"

namespace warpsan {
namespace {

const Drains kBatches = {.capacity = 1 << 11, .footprints = false};

// In one batch the epoch has stores too, and so is not thinned.
TEST(Thinning, LosesNoRaceAndChangesNoKind) {
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= 150; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomLongEpoch(seed);
    const EngineRun whole = RunEngine(program, CpuWorkspace(), {.capacity = 1 << 14});
    ASSERT_EQ(whole.sifted, 0);
    const EngineRun run = RunEngine(program, CpuWorkspace(), kBatches);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), whole.verdicts());
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, 150 * 500);
}

// So many blocks run that nothing is spared. Both warps of each read one line for three batches,
// and then the first block writes it. A barrier may come early in the second batch.
TEST(Thinning, RemembersTheEarlierBatchesOfItsOwnEpoch) {
  constexpr uint32_t kBlocks = 512;
  constexpr uint32_t kPerBatch = 512;
  constexpr uint32_t kCapacity = kBlocks * kPerBatch;
  for (const bool has_barrier : {false, true}) {
    Grid grid(kBlocks);
    for (uint32_t i = 0; i < 3 * kPerBatch; i += 2) {
      for (uint32_t block = 0; block < kBlocks; ++block) {
        if (has_barrier && i == kPerBatch + 2) {
          grid.Both(block, Operation::kBarrier);
        } else {
          grid.Access(block, 0, Grid::kReadShared, 0).Access(block, 1, Grid::kReadShared, 0);
        }
      }
    }
    grid.Access(0, 0, Grid::kWriteShared, 0);
    for (uint32_t block = 0; block < kBlocks; ++block) grid.Both(block, Operation::kExit);
    const EngineRun run = RunInBatches(grid.program(), {.capacity = kCapacity}, 16);
    ASSERT_EQ(run.verdicts().size(), 1);
    EXPECT_EQ(run.verdicts().begin()->second, HazardKind::kMissingBarrier);
    // Left are two reads for each epoch; and the barrier, with the two of the short part before it.
    EXPECT_EQ(3 * kCapacity - run.sifted, kBlocks * (has_barrier ? 8 : 2));
  }
}

// These race only with their own warp, so no other can stand in.
TEST(Thinning, KeepsVolatileReads) {
  for (uint32_t seed = 1; seed <= 10; ++seed) {
    Program program = RandomLongEpoch(seed);
    program.instructions[0].traits.strength = Strength::kVolatile;
    for (WarpEvent& event : program.records) {
      if (event.operation == Operation::kAtomic) event.operation = Operation::kLoad;
    }
    EXPECT_EQ(RunEngine(program, CpuWorkspace(), kBatches).sifted, 0);
  }
}

}  // namespace
}  // namespace warpsan
