// Long launches whose signals order no blocks: dropping those of the blocks that have ended may
// cost a race its explanation, and nothing else.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/footprint_oracle.h"
#include "tests/engine/grid.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"

namespace warpsan {
namespace {

using enum Operation;

constexpr Protocols kUnfenced = {.track_signals = true};
constexpr uint64_t kFlags = 1 << 24;
const Drains kSmallBatches = {.capacity = 1 << 8, .footprints = false};

EngineRun RunAsLong(const Program& program, const Drains& drains, ShortLaunch short_launch = {},
                    size_t pool_bytes = 4 << 20) {
  WorkspaceSizes sizes = SizesForBatches(pool_bytes);
  sizes.short_launch = short_launch;
  return RunEngine(program, CpuWorkspace(size_t{1} << 30, sizes), drains);
}

// These blocks each read a line of their own.
Grid& Fill(Grid& grid, uint32_t first, uint32_t end) {
  for (uint32_t block = first; block < end; ++block) {
    grid.Access(block, 0, Grid::kRead, (1 << 20) + block * kLanes).Both(block, kExit);
  }
  return grid;
}

Grid& OneLane(Grid& grid, uint32_t block, Grid::Instruction pc, uint64_t element) {
  return grid.Access(block, 0, pc, element, block).OnlyLanes(1);
}

TEST(EndedBlocks, LoseNoPairThatSignalsLeaveUnordered) {
  uint32_t more_sifted = 0;
  for (uint32_t seed = 1; seed <= 2000; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ShortBlocksShape(seed, true));
    const Drains drains = {.capacity = kMinRingCapacity << seed % 3};
    const EngineRun run = RunAsLong(program, drains);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, Oracle(program).verdicts()));
    more_sifted += run.sifted > RunInBatches(program, drains, 4).sifted ? 1 : 0;
  }
  EXPECT_GT(more_sifted, 250);
}

// Also where the pool runs out, and in a pipelined launch, which has no packed witnesses.
TEST(EndedBlocks, ChangeNoLevel) {
  const auto levels_of = [](const EngineRun& run) {
    std::map<Verdicts::key_type, HazardKind> levels = run.verdicts();
    for (auto& [sites, kind] : levels) {
      if (IsError(kind)) kind = HazardKind::kUnsynchronizedBlocks;
    }
    return levels;
  };
  for (uint32_t seed = 1; seed <= 1000; ++seed) {
    SCOPED_TRACE(seed);
    Program program = RandomProgram(seed, ShortBlocksShape(seed, true));
    for (ProgramLaunch& launch : program.launches) {
      if (seed % 2 == 0)
        launch.protocols.streams = StreamBit(Stream::kAccesses) | StreamBit(Stream::kCopies);
    }
    const Drains drains = {.capacity = kMinRingCapacity};
    const EngineRun run = RunAsLong(program, drains, {}, size_t{16} << (10 + seed % 9));
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(levels_of(run), levels_of(RunInBatches(program, drains, 4)));
  }
}

// With no signal in its code, tracking them changes only the kind of witness.
TEST(EndedBlocks, LoseNoRaceOrFootprintOfARandomProgram) {
  for (uint32_t seed = 1; seed <= 2000; ++seed) {
    SCOPED_TRACE(seed);
    Program program = RandomProgram(seed, ShortBlocksShape(seed, false));
    const Oracle oracle(program);
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = true;
    const EngineRun run = RunAsLong(program, {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, oracle));
    ASSERT_EQ(seed % 4 == 0 ? FootprintDifferences(program, run, {.crowded = true}) : "", "");
  }
}

TEST(EndedBlocks, KeepWhatTheyReadInATwentiethOfItsSize) {
  const auto shadow_of = [](uint32_t blocks) {
    Grid grid(blocks, kUnfenced);
    return RunAsLong(Fill(grid, 0, blocks).program(), kSmallBatches).shadow_bytes;
  };
  constexpr size_t kBlocks = 40'000;
  EXPECT_LE(shadow_of(2 * kBlocks) - shadow_of(kBlocks), kBlocks * kLineBytes / 20);
}

// As in a look-back, one lane of each takes a ticket, sets its flag, and reads the last one's.
TEST(EndedBlocks, LeaveNothingToTheWorkers) {
  constexpr uint32_t kBlocks = 1000;
  Grid grid(kBlocks, kUnfenced);
  for (uint32_t block = 0; block < kBlocks; ++block) {
    OneLane(grid, block, Grid::kAdd, 0);
    OneLane(grid, block, Grid::kSignal, kFlags + block + 1);
    OneLane(grid, block, Grid::kObserve, kFlags + block).Both(block, kExit);
  }
  ExpectCleared(grid.program(), RunAsLong(grid.program(), kSmallBatches), 3 * kBlocks);
}

TEST(EndedBlocks, AreNamedInARaceOfALaterBatch) {
  constexpr uint32_t kLast = 500;
  constexpr uint64_t kWord = 15;
  struct Case {
    Grid::Instruction first;
    uint64_t spacing;  // Of its lanes.
    Grid::Instruction second;
  };
  for (const Case& test : {Case{Grid::kRead, 1, Grid::kWrite},
                           {Grid::kRead, 3, Grid::kWrite},
                           {Grid::kRead, 3, Grid::kSignal},
                           {Grid::kWrite, 1, Grid::kRead},
                           {Grid::kWrite, 3, Grid::kRead},
                           {Grid::kWrite, 3, Grid::kWriteAgain},
                           {Grid::kSignal, 3, Grid::kRead},
                           {Grid::kObserve, 3, Grid::kWrite},
                           {Grid::kAdd, 3, Grid::kRead}}) {
    SCOPED_TRACE(testing::Message() << +test.first << " " << test.spacing << " " << +test.second);
    Grid grid(kLast + 1, kUnfenced);
    grid.Scatter(0, 1, test.first, [&](uint64_t lane) { return lane * test.spacing; });
    Fill(grid.Both(0, kExit), 1, kLast);
    OneLane(grid, kLast, test.second, kWord).Both(kLast, kExit);
    const EngineRun run = RunAsLong(grid.program(), kSmallBatches);
    EXPECT_EQ(run.sifted, kLast);
    ASSERT_EQ(run.hazards.size(), 1);
    EXPECT_TRUE(FailsRun(run.hazards[0].kind));
    EXPECT_EQ(run.hazards[0].first.block, 0);
    EXPECT_EQ(run.hazards[0].first.thread, kLanes + kWord / test.spacing);
  }
}

// The writers each set a flag with no fence, and the last block waits for those and reads.
TEST(EndedBlocks, ExplainARaceInAShortLaunchOrWithinABatch) {
  constexpr uint32_t kLast = 500;
  const auto kind_of = [](const std::set<uint32_t>& writers, ShortLaunch short_launch) {
    Grid grid(kLast + 1, kUnfenced);
    for (uint32_t block = 0; block < kLast; ++block) {
      if (writers.contains(block)) {
        OneLane(grid, block, Grid::kWrite, block);
        OneLane(grid, block, Grid::kSignal, kFlags + block);
      }
      Fill(grid, block, block + 1);
    }
    for (const uint32_t writer : writers) {
      OneLane(grid, kLast, Grid::kObserve, kFlags + writer);
      OneLane(grid, kLast, Grid::kRead, writer);
    }
    const Program& program = grid.Both(kLast, kExit).program();
    return RunAsLong(program, kSmallBatches, short_launch).verdicts().begin()->second;
  };
  EXPECT_EQ(kind_of({0}, {}), HazardKind::kUnsynchronizedBlocks);
  EXPECT_EQ(kind_of({0}, {.records = 2 * kSmallBatches.capacity}), HazardKind::kMissingRelease);
  EXPECT_EQ(kind_of({0}, {.blocks = kLast + 1}), HazardKind::kMissingRelease);
  EXPECT_EQ(kind_of({0, kLast - 2}, {}), HazardKind::kMissingRelease);
}

TEST(EndedBlocks, KeepTheirSignalsUnderDeviceFences) {
  constexpr uint32_t kLast = 500;
  Grid grid(kLast + 1, Grid::kWithFences);
  grid.Access(0, 0, Grid::kWrite, 0).Access(0, 0, Grid::kSignal, kFlags).Both(0, kExit);
  Fill(grid, 1, kLast).Access(kLast, 0, Grid::kObserve, kFlags).Access(kLast, 0, Grid::kRead, 0);
  const Program& program = grid.Both(kLast, kExit).FenceFlags().program();
  const EngineRun run = RunAsLong(program, kSmallBatches);
  EXPECT_TRUE(run.complete(program));
  EXPECT_TRUE(run.hazards.empty());
}

}  // namespace
}  // namespace warpsan
