// Seeded random pipelines, through the CPU engine and the oracle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <set>
#include <string>

#include "tests/engine/engine_run.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_pipeline.h"

namespace warpsan {
namespace {

using enum HazardKind;

// Most of it goes to the tables for signals.
constexpr size_t kLeastMemoryKib = 800 + kTinyWorkspace.sync_events * sizeof(CrowdEntry) / 1024;

// WARPSAN_PIPELINE_SEEDS asks for more.
uint32_t Programs() {
  const char* seeds = std::getenv("WARPSAN_PIPELINE_SEEDS");
  return seeds != nullptr ? std::stoul(seeds) : 400;
}

struct Tally {
  std::set<HazardKind> kinds;
  uint32_t clean = 0;
  size_t races = 0;
  size_t plain_races = 0;
};

// The pool runs out in another record for each seed.
std::unique_ptr<Workspace> StallingWorkspace(uint32_t seed) {
  WorkspaceSizes sizes = kTinyWorkspace;
  sizes.first_pool_bytes += seed % 61 * kChunkBytes;
  return CpuWorkspace(size_t{1} << 30, sizes);
}

void Compare(const PipelineShape& shape, uint32_t programs, Tally& tally) {
  for (uint32_t seed = 1; seed <= programs; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed, shape);
    const Program program = pipeline.Assemble();
    const PipelineOracle oracle(pipeline, shape.any_lanes);
    const EngineRun run =
        RunEngine(program, StallingWorkspace(seed), {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(oracle.Inventions(run), "") << pipeline.Listing();
    ASSERT_EQ(oracle.Differences(run), "") << pipeline.Listing();
    for (const Hazard& hazard : run.hazards) tally.kinds.insert(hazard.kind);
    tally.clean += oracle.races().empty() ? 1 : 0;
    tally.races += oracle.races().size();
    tally.plain_races += oracle.plain_races().size();
  }
}

TEST(PipelineAgreement, SoundPipelinesHaveNoRace) {
  for (const bool flags : {false, true}) {
    Tally tally;
    ASSERT_NO_FATAL_FAILURE(Compare({.flags = flags, .sound = true}, Programs() / 4, tally));
    EXPECT_EQ(tally.races, 0);
  }
}

TEST(PipelineAgreement, FindsEveryPairOfSitesWithItsLevel) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({}, Programs(), tally));
  EXPECT_THAT(tally.kinds,
              testing::IsSupersetOf({kMissingWarpSync, kMissingProxyFence, kMissingBarrier,
                                     kUnsynchronizedBlocks, kMissingRelease, kMissingWait,
                                     kPeerNotStarted, kPeerExited}));
  EXPECT_GT(tally.clean, Programs() / 4);
  EXPECT_LT(tally.clean, Programs() * 3 / 4);
  EXPECT_GT(tally.plain_races, tally.races * 97 / 100);
}

TEST(PipelineAgreement, FindsTheErrorsThatFlagsLeave) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({.flags = true}, Programs(), tally));
  EXPECT_GT(tally.plain_races, tally.races / 2);
}

TEST(PipelineAgreement, FindsWhatMergedLanesLeaveUnordered) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({.any_lanes = true}, Programs(), tally));
  EXPECT_GT(tally.plain_races, tally.races / 2);
}

TEST(PipelineAgreement, FindsTheErrorsThatMergedLanesAndFlagsLeave) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({.flags = true, .any_lanes = true}, Programs(), tally));
  EXPECT_GT(tally.plain_races, tally.races * 2 / 5);
}

TEST(PipelineAgreement, RunningOutOfMemoryInventsNothingAndIsOwnedUpTo) {
  uint32_t incomplete = 0;
  for (uint32_t seed = 1; seed <= Programs() / 2; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomPipeline(seed);
    const Program program = pipeline.Assemble();
    const PipelineOracle oracle(pipeline);
    const size_t limit = (kLeastMemoryKib + seed % 256) << 10;
    const EngineRun run =
        RunEngine(program, CpuWorkspace(limit), {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_EQ(oracle.Inventions(run), "");
    ASSERT_EQ(run.ended.size(), 1);
    ASSERT_EQ(run.complete(program) ? oracle.Differences(run) : "", "");
    incomplete += run.complete(program) ? 0 : 1;
  }
  EXPECT_GT(incomplete, Programs() / 50);
  EXPECT_LT(incomplete, Programs() / 2);
}

}  // namespace
}  // namespace warpsan
