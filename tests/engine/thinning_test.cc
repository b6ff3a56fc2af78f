// Epochs that outlast batches, and only read or update shared memory for a while.

#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"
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
