// Launches that span batches: their packed witnesses must be small, and lose no race.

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

namespace warpsan {
namespace {

using enum Operation;

// With a footprint wanted, the sieve clears a global access only by packing it.
TEST(Packing, LosesNoRaceOrFootprintOfARandomProgram) {
  uint32_t accesses = 0;
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= 4000; ++seed) {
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

double ShadowPerByte(const Grid& grid, uint64_t bytes) {
  const EngineRun run = RunInBatches(grid.program(), kSmallBatches);
  EXPECT_TRUE(run.complete(grid.program()));
  EXPECT_TRUE(run.hazards.empty());
  return static_cast<double>(run.shadow_bytes) / static_cast<double>(bytes);
}

TEST(Packing, KeepsTheShadowSmall) {
  constexpr uint64_t kThreads = uint64_t{kBlocks} * 2 * kLanes;
  EXPECT_LT(ShadowPerByte(Sweep(Grid::kReadWide, [](Grid&) {}), kThreads * 16), 0.05);
  EXPECT_LT(ShadowPerByte(Sweep(Grid::kWrite, [](Grid&) {}), kThreads * 4), 0.6);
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

TEST(Packing, SharesAListOfValuesBetweenThePlacesOfALine) {
  constexpr uint64_t kHalf = kLanes / 2;
  constexpr uint64_t kBytes = uint64_t{kBlocks} * 2 * kLanes * 4;
  const auto shifted = [](uint64_t warp, uint64_t lane) { return warp * kLanes + lane + kHalf; };
  const auto tiled = [](uint64_t warp, uint64_t lane) {
    return (warp / 2 * 2 + lane / kHalf) * kLanes + warp % 2 * kHalf + lane % kHalf;
  };
  for (const Grid& halves : {WriteHalves(shifted), WriteHalves(tiled)}) {
    EXPECT_LT(ShadowPerByte(Grid(halves).Both(kBlocks, kExit), kBytes), 0.7);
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

TEST(Packing, TakesHalvesOfALineThatAreBatchesApart) {
  constexpr uint64_t kLines = 1 << 15;
  Grid grid(1);
  for (uint32_t warp = 0; warp < 2; ++warp) {
    for (uint64_t line = 0; line < kLines; ++line) {
      grid.Access(0, warp, Grid::kWrite, line * kLanes).OnlyLanes(0xFFFFU << 16 * warp);
    }
  }
  EXPECT_LT(ShadowPerByte(grid.Both(0, kExit), kLines * kLineBytes), 0.7);
}

TEST(Packing, KeepsTheShadowSmallInBlocksThatOutlastManyBatches) {
  constexpr uint64_t kRuns = 1 << 17;
  Grid grid(2);
  for (uint64_t run = 0; run < kRuns; ++run) {
    if (run % (kRuns / 4) == 100) grid.Both(0, kBarrier).Both(1, kWarpSync);
    grid.Access(run / 2 % 2, run % 2, Grid::kReadWide, run * kLanes);
  }
  EXPECT_LT(ShadowPerByte(grid.Both(0, kExit).Both(1, kExit), kRuns * kLanes * 16), 0.05);
}

TEST(Packing, NamesTheThreadAndKnowsItsValue) {
  constexpr uint32_t kVictim = 12345;  // More than an entry has bits for.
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

TEST(ScatteredLoads, LoseNoRaceOrFootprintOfARandomProgram) {
  for (uint32_t seed = 1; seed <= 4000; ++seed) {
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

TEST(ScatteredLoads, NeedNoWorkerAndNameTheirThreadAtEachDensity) {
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

TEST(ScatteredLoads, TakeLessRoomThanTheWorkersWould) {
  constexpr uint64_t kThreads = uint64_t{kGatherBlocks} * 2 * kLanes;
  for (const uint64_t elements : {kThreads, kThreads * 64, kThreads * 1024}) {
    SCOPED_TRACE(elements);
    Grid grid = Gather(elements);
    const Program& program = grid.Both(kGatherBlocks, kExit).program();
    // In one batch, a launch whose footprint is wanted goes to the workers.
    EXPECT_LT(RunInBatches(program, kSmallBatches, 64).shadow_bytes,
              RunInBatches(program, {.capacity = 1 << 13}).shadow_bytes);
  }
}

TEST(Packing, ForgetsAsOftenAsTheLimitRequires) {
  const Grid grid = Sweep(Grid::kWrite, [](Grid& last) {
    last.Access(kBlocks, 0, Grid::kWrite, 0).Access(kBlocks, 1, Grid::kRead, 0);
  });
  const EngineRun run = RunEngine(grid.program(), CpuWorkspace(1 << 20), kSmallBatches);
  EXPECT_EQ(run.ended.at(0).how, EndedLaunch::How::kFinished);
  EXPECT_TRUE(run.ended.at(0).forgot_accesses);
  EXPECT_EQ(run.verdicts().size(), 1);
}

TEST(Packing, LeavesTheDigestOfStoresAsItIs) {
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
