// A walk along a line's witnesses stops early only where that loses nothing.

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

std::vector<HazardKind> KindsOf(const Program& program) {
  const EngineRun run = RunInBatches(program, {});
  EXPECT_TRUE(run.complete(program));
  std::vector<HazardKind> kinds;
  for (const auto& [sites, kind] : run.verdicts()) kinds.push_back(kind);
  return kinds;
}

uint64_t FirstWord(uint64_t /*lane*/) { return 0; }

TEST(ShortWalks, AnAtomicStillMeetsAPlainReadBehindItsOwnLastTurn) {
  Grid grid(1, Grid::kWithFences);
  grid.Scatter(0, 1, Grid::kReadShared, FirstWord).OnlyLanes(1).Both(0, kWarpSync);
  grid.Scatter(0, 0, Grid::kCount, FirstWord).Scatter(0, 0, Grid::kCount, FirstWord);
  const Program program = grid.Both(0, kExit).program();
  const EngineRun run = RunInBatches(program, {});
  uint64_t count = 0;
  for (const JudgedHazard& hazard : run.hazards) count += hazard.count;
  EXPECT_THAT(KindsOf(program), ElementsAre(kPlainReadVsAtomic));
  EXPECT_EQ(count, 2 * kLanes);
}

TEST(ShortWalks, AnAtomicStoreKeepsTheLatestOtherValue) {
  Grid grid(1);
  const auto store = [&](int lane, uint32_t value) {
    grid.Scatter(0, 0, Grid::kWriteShared, FirstWord, value).OnlyLanes(LaneBit(lane));
  };
  store(0, 1);
  store(0, 2);
  store(1, 2);
  grid.Both(0, kWarpSync);
  store(0, 2);
  grid.Scatter(0, 1, Grid::kWriteShared, FirstWord, 2).OnlyLanes(1);
  Program program = grid.Both(0, kExit).program();
  program.instructions[Grid::kWriteShared].traits.strength = Strength::kDevice;
  program.instructions[Grid::kWrite].shared = true;
  program.records.end()[-3].pc = Grid::kWrite;
  EXPECT_THAT(KindsOf(program), ElementsAre(kPlainWriteVsAtomic));
}

}  // namespace
}  // namespace warpsan
