// Launches that span batches: the witnesses that the sieve inserts must lose no race.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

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

// With a footprint wanted, the sieve clears a global access only by inserting its witness.
TEST(Insertion, LosesNoRaceOrFootprintOfARandomProgram) {
  uint32_t accesses = 0;
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(4000); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, DenseShape(seed));
    const Drains drains = {.seed = seed, .capacity = kMinRingCapacity};
    const EngineRun run =
        seed % 11 == 0 ? RunEngine(program, CpuWorkspace(), drains) : RunInBatches(program, drains);
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, Oracle(program)));
    ASSERT_EQ(seed % 4 == 0 ? FootprintDifferences(program, run) : "", "");
    accesses += std::ranges::count_if(program.records, IsAccess, &WarpEvent::operation);
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, accesses / 10);
}

const Drains kSmallBatches = {.capacity = 1 << 10, .footprints = false};
constexpr uint32_t kBlocks = 1 << 14;

// Each warp of kBlocks blocks makes one access, and a last block does what it is told.
Grid Sweep(Grid::Instruction instruction, const std::function<void(Grid&)>& last_block) {
  Grid grid(kBlocks + 1);
  for (uint32_t block = 0; block < kBlocks; ++block) {
    for (uint32_t warp = 0; warp < 2; ++warp) {
      grid.Access(block, warp, instruction, (uint64_t{block} * 2 + warp) * kLanes);
    }
    grid.Both(block, kExit);
  }
  last_block(grid);
  return grid.Both(kBlocks, kExit);
}

void ExpectAllCleared(const Grid& grid) {
  const Program& program = grid.program();
  ExpectCleared(program, RunInBatches(program, kSmallBatches, 32),
                std::ranges::count_if(program.records, IsAccess, &WarpEvent::operation));
}

TEST(Insertion, LeavesNoWorkToTheWorkers) {
  ExpectAllCleared(Sweep(Grid::kReadWide, [](Grid&) {}));
  ExpectAllCleared(Sweep(Grid::kWrite, [](Grid&) {}));
}

// Each warp writes two halves of lines, whose other halves are of other warps.
Grid WriteHalves(const std::function<uint64_t(uint64_t warp, uint64_t lane)>& element_of) {
  Grid grid(kBlocks + 1);
  for (uint32_t block = 0; block < kBlocks; ++block) {
    for (uint32_t warp = 0; warp < 2; ++warp) {
      grid.Scatter(block, warp, Grid::kWrite,
                   [&](uint64_t lane) { return element_of(uint64_t{block} * 2 + warp, lane); });
    }
    grid.Both(block, kExit);
  }
  return grid;
}

TEST(Insertion, KeepsTheValuesOfEachHalfOfALine) {
  constexpr uint64_t kHalf = kLanes / 2;
  const auto shifted = [](uint64_t warp, uint64_t lane) { return warp * kLanes + lane + kHalf; };
  const auto tiled = [](uint64_t warp, uint64_t lane) {
    return (warp / 2 * 2 + lane / kHalf) * kLanes + warp % 2 * kHalf + lane % kHalf;
  };
  for (const Grid& halves : {WriteHalves(shifted), WriteHalves(tiled)}) {
    ExpectAllCleared(Grid(halves).Both(kBlocks, kExit));
    for (const uint32_t salt : {0, 1}) {
      Grid again = halves;
      again.Access(kBlocks, 0, Grid::kWriteAgain, uint64_t{100} * kLanes, salt)
          .Both(kBlocks, kExit);
      const EngineRun run = RunInBatches(again.program(), kSmallBatches);
      ASSERT_EQ(run.hazards.size(), 1);
      EXPECT_EQ(run.hazards[0].count, kLanes);
      EXPECT_EQ(run.hazards[0].kind,
                salt == 0 ? HazardKind::kSameValue : HazardKind::kUnsynchronizedBlocks);
    }
  }
}

TEST(Insertion, TakesHalvesOfALineThatAreBatchesApart) {
  constexpr uint64_t kLines = 1 << 15;
  Grid grid(1);
  for (uint32_t warp = 0; warp < 2; ++warp) {
    for (uint64_t line = 0; line < kLines; ++line) {
      grid.Access(0, warp, Grid::kWrite, line * kLanes).OnlyLanes(0xFFFFU << 16 * warp);
    }
  }
  const EngineRun run = RunInBatches(grid.Both(0, kExit).program(), kSmallBatches, 32);
  EXPECT_TRUE(run.hazards.empty());
  // With a line for each record, a few find no room among the sieve's claims.
  EXPECT_GT(run.sifted, 2 * kLines * 99 / 100);
}

TEST(Insertion, ServesBlocksThatOutlastManyBatches) {
  constexpr uint64_t kRuns = 1 << 14;
  Grid grid(2);
  for (uint64_t run = 0; run < kRuns; ++run) {
    if (run % (kRuns / 4) == 100) grid.Both(0, kBarrier).Both(1, kWarpSync);
    grid.Access(run / 2 % 2, run % 2, Grid::kReadWide, run * kLanes);
  }
  const EngineRun run =
      RunInBatches(grid.Both(0, kExit).Both(1, kExit).program(), kSmallBatches, 32);
  EXPECT_TRUE(run.hazards.empty());
  // Only the batches in which a block synchronizes leave its open epoch to the workers.
  EXPECT_GE(run.sifted, kRuns - 4 * kSmallBatches.capacity);
}

TEST(Insertion, NamesTheThreadAndKnowsItsValue) {
  constexpr uint32_t kVictim = 12345;
  const auto hazard_of = [&](Grid::Instruction first, Grid::Instruction second, uint32_t salt) {
    const Grid grid = Sweep(first, [&](Grid& last) {
      last.Access(kBlocks, 0, second, (uint64_t{kVictim} * 2 + 1) * kLanes, salt);
    });
    const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
    EXPECT_EQ(run.hazards.size(), 1);
    const Hazard hazard = run.hazards.at(0);
    EXPECT_EQ(hazard.first.site, first);
    EXPECT_EQ(hazard.first.block, kVictim);
    EXPECT_EQ(hazard.first.thread, kLanes + hazard.second.thread);
    EXPECT_EQ(hazard.count, kLanes);
    return hazard.kind;
  };
  EXPECT_EQ(hazard_of(Grid::kRead, Grid::kWrite, 0), HazardKind::kUnsynchronizedBlocks);
  EXPECT_EQ(hazard_of(Grid::kWrite, Grid::kRead, 0), HazardKind::kUnsynchronizedBlocks);
  EXPECT_EQ(hazard_of(Grid::kWrite, Grid::kWriteAgain, 1), HazardKind::kUnsynchronizedBlocks);
  EXPECT_EQ(hazard_of(Grid::kWrite, Grid::kWriteAgain, 0), HazardKind::kSameValue);
}

TEST(Insertion, OfScatteredLoadsLosesNoRaceOrFootprintOfARandomProgram) {
  for (uint32_t seed = 1; seed <= ScaledForBuild(4000); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, SparseShape(seed));
    const EngineRun run = RunInBatches(program, {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, Oracle(program)));
    ASSERT_EQ(seed % 4 == 0 ? FootprintDifferences(program, run) : "", "");
  }
}

// Thread t reads element t * kStep of so many, for kGatherBlocks blocks.
constexpr uint32_t kGatherBlocks = 1 << 10;
constexpr uint64_t kStep = 7919;

Grid Gather(uint64_t elements) {
  Grid grid(kGatherBlocks + 1);
  for (uint32_t block = 0; block < kGatherBlocks; ++block) {
    for (uint32_t warp = 0; warp < 2; ++warp) {
      grid.Scatter(block, warp, Grid::kRead, [&](uint64_t lane) {
        return ((uint64_t{block} * 2 + warp) * kLanes + lane) * kStep % elements;
      });
    }
    grid.Both(block, kExit);
  }
  return grid;
}

TEST(Insertion, OfScatteredLoadsNeedsNoWorkerAndNamesTheThreadAtEachDensity) {
  constexpr uint64_t kThreads = uint64_t{kGatherBlocks} * 2 * kLanes;
  for (const uint64_t elements : {kThreads, kThreads * 8, kThreads * 64}) {
    for (const uint64_t victim : {uint64_t{5}, kThreads / 2 + 41, kThreads - 1000}) {
      SCOPED_TRACE(testing::Message() << elements << " " << victim);
      Grid grid = Gather(elements);
      grid.Scatter(kGatherBlocks, 0, Grid::kWrite, [&](uint64_t lane) {
        return lane == 0 ? victim * kStep % elements : elements + lane;
      });
      const EngineRun run =
          RunInBatches(grid.Both(kGatherBlocks, kExit).program(), kSmallBatches, 16);
      EXPECT_EQ(run.sifted, 2 * kGatherBlocks);
      ASSERT_EQ(run.hazards.size(), 1);
      EXPECT_EQ(run.hazards[0].first.block * 2 * kLanes + run.hazards[0].first.thread, victim);
    }
  }
}

TEST(Insertion, ForgetsAsOftenAsTheLimitRequires) {
  const Grid grid = Sweep(Grid::kWrite, [](Grid& last) {
    last.Access(kBlocks, 0, Grid::kWrite, 0).Access(kBlocks, 1, Grid::kRead, 0);
  });
  const EngineRun run = RunEngine(grid.program(), CpuWorkspace(1 << 20), kSmallBatches);
  EXPECT_EQ(run.ended.at(0).how, EndedLaunch::How::kFinished);
  EXPECT_TRUE(run.ended.at(0).forgot_accesses);
  EXPECT_EQ(run.verdicts().size(), 1);
}

TEST(Insertion, LeavesTheDigestOfStoresAsItIs) {
  constexpr uint32_t kGridBlocks = 256;
  const auto digest_of = [](const std::vector<uint32_t>& salts, uint32_t capacity) {
    Grid grid(kGridBlocks);
    for (const uint32_t salt : salts) grid.Access(0, 0, Grid::kWrite, 0, salt);
    for (uint32_t block = 0; block < kGridBlocks; ++block) grid.Both(block, kExit);
    const EngineRun run = RunInBatches(grid.program(), {.capacity = capacity});
    return run.ended.at(0).footprint.at(0).pages.at(0).digest;
  };
  const std::optional<uint32_t> once = digest_of({7}, 1 << 12);
  ASSERT_TRUE(once.has_value());
  for (const uint32_t capacity : {1 << 8, 1 << 12}) {
    SCOPED_TRACE(capacity);
    EXPECT_EQ(digest_of({7}, capacity), once);
    EXPECT_EQ(digest_of({7, 7, 7}, capacity), once);
    EXPECT_NE(digest_of({8}, capacity), once);
    EXPECT_EQ(digest_of({8, 7}, capacity), std::nullopt);
    EXPECT_EQ(digest_of({7, 8, 7}, capacity), std::nullopt);
  }
}

}  // namespace
}  // namespace warpsan
