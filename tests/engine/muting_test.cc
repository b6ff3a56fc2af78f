// Atomics of shared memory are followed as signals just where they may order something.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "tests/engine/engine_run.h"
#include "tests/engine/grid.h"

namespace warpsan {
namespace {

using enum HazardKind;
using enum Operation;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr uint32_t kLogCapacity = 1 << 10;

std::vector<HazardKind> KindsOf(const Program& program) {
  WorkspaceSizes sizes = kTinyWorkspace;
  sizes.sync_events = kLogCapacity;
  const EngineRun run = RunEngine(program, CpuWorkspace(size_t{1} << 30, sizes));
  EXPECT_TRUE(run.complete(program));
  std::vector<HazardKind> kinds;
  // Only the end of the log leaves a pair undecided here, and that has to fail the run.
  for (const JudgedHazard& hazard : run.hazards)
    EXPECT_EQ(hazard.hit_limit, hazard.kind == kUndecided);
  for (const auto& [sites, kind] : run.verdicts()) kinds.push_back(kind);
  return kinds;
}

// The first warp hands global data to the second through a counter.
Program Handover(Effects fence) {
  Grid grid(1, Grid::kWithFences);
  grid.Both(0, kBarrier).Access(0, 0, Grid::kWrite, 0).Access(0, 0, Grid::kCount, 0);
  grid.Access(0, 1, Grid::kTakeTicket, 0).Access(0, 1, Grid::kRead, 0);
  Program program = grid.Both(0, kBarrier).Both(0, kExit).program();
  program.instructions[Grid::kCount].before = fence;
  return program;
}

TEST(Muting, LeavesACounterThatOrdersGlobalMemory) {
  EXPECT_THAT(KindsOf(Handover({.block_release = true})), IsEmpty());
}

TEST(Muting, LeavesACounterThatLacksOnlyAFence) {
  EXPECT_THAT(KindsOf(Handover({})), ElementsAre(kMissingRelease));
}

// Data goes from block 0 to block 2 by way of block 1, so it takes the log to see that it is
// ordered. Meanwhile block 3 uses `counter` often enough to overwrite the log.
Program RelayBeside(Grid::Instruction counter, bool with_global_access) {
  constexpr uint64_t kFirstFlag = 1 << 20;
  constexpr uint64_t kSecondFlag = 2 << 20;
  Grid grid(4, Grid::kWithFences);
  grid.Access(0, 0, Grid::kWrite, 0).Access(0, 0, Grid::kSignal, kFirstFlag).Both(0, kExit);
  grid.Access(1, 0, Grid::kObserve, kFirstFlag).Access(1, 0, Grid::kSignal, kSecondFlag);
  grid.Both(1, kExit);
  if (with_global_access) grid.Access(3, 0, Grid::kReadWide, 1 << 10);
  for (uint32_t i = 0; i < 2 * kLogCapacity / kLanes; ++i) grid.Access(3, i % 2, counter, i);
  grid.Both(3, kExit);
  grid.Access(2, 0, Grid::kObserve, kSecondFlag).Access(2, 0, Grid::kRead, 0);
  return grid.Both(2, kExit).FenceFlags().program();
}

TEST(Muting, KeepsOutOfTheLogTheCountersThatCanOrderNothing) {
  EXPECT_THAT(KindsOf(RelayBeside(Grid::kCount, true)), IsEmpty());
  EXPECT_THAT(KindsOf(RelayBeside(Grid::kTakeTicket, false)), IsEmpty());
  EXPECT_THAT(KindsOf(RelayBeside(Grid::kTakeTicket, true)), ElementsAre(kUndecided));
}

}  // namespace
}  // namespace warpsan
