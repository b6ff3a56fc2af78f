// Seeded random stages with phases and tensor maps, through the CPU engine and the oracle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "tests/engine/engine_run.h"
#include "tests/engine/mbarrier_machine.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_stages.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

using enum HazardKind;

// Returns the kinds that fail the run, over all seeds.
std::set<HazardKind> CompareStages(Mistake mistake) {
  std::set<HazardKind> kinds;
  uint32_t followed = 0;
  const uint32_t seeds = ScaledForBuild(150);
  for (uint32_t seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineProgram pipeline = RandomStages(seed, mistake);
    const Program program = pipeline.Assemble();
    const PipelineOracle oracle(pipeline);
    // The pool runs out in another record for each seed.
    WorkspaceSizes sizes = kTinyWorkspace;
    sizes.first_pool_bytes += seed % 61 * kChunkBytes;
    const EngineRun run = RunEngine(program, CpuWorkspace(size_t{1} << 30, sizes),
                                    {.seed = seed, .capacity = kMinRingCapacity});
    EXPECT_TRUE(run.complete(program));
    for (const Hazard& hazard : run.hazards) {
      if (FailsRun(hazard.kind)) kinds.insert(hazard.kind);
    }
    // With arrivals in the wrong phases, the GPU's count depends on when the copies land.
    if (!HasOrderlyPhases(pipeline)) continue;
    ++followed;
    EXPECT_FALSE(run.ended.at(0).progress.lost_phases) << pipeline.Listing();
    EXPECT_EQ(oracle.Inventions(run) + oracle.Differences(run), "") << pipeline.Listing();
    if (testing::Test::HasFailure()) break;
  }
  EXPECT_GE(followed, mistake == Mistake::kNone ? seeds : seeds / 2);
  return kinds;
}

TEST(StageAgreement, SoundStagesHaveNoRace) {
  EXPECT_THAT(CompareStages(Mistake::kNone), testing::IsEmpty());
}

class StageMistake : public testing::TestWithParam<std::pair<Mistake, HazardKind>> {};

TEST_P(StageMistake, GivesTheOraclesRacesAndItsKind) {
  const auto [mistake, kind] = GetParam();
  const std::set<HazardKind> kinds = CompareStages(mistake);
  EXPECT_THAT(kinds, testing::Contains(kind));
  EXPECT_EQ(kinds.contains(kExitDuringCopy), kind == kExitDuringCopy);
  const bool upsets_phases = mistake >= Mistake::kNoWait && mistake <= Mistake::kNoWaitForConsumers;
  if (upsets_phases) return;
  EXPECT_FALSE(kinds.contains(kWrongParity) || kinds.contains(kTooFewBytes));
}

INSTANTIATE_TEST_SUITE_P(, StageMistake,
                         testing::Values(std::pair(Mistake::kNoWait, kMissingBarrier),
                                         std::pair(Mistake::kWrongParity, kWrongParity),
                                         std::pair(Mistake::kTooFewBytes, kTooFewBytes),
                                         std::pair(Mistake::kEarlyRelease, kMissingBarrier),
                                         std::pair(Mistake::kNoWaitForConsumers, kMissingWait),
                                         std::pair(Mistake::kNoProxyFence, kMissingProxyFence),
                                         std::pair(Mistake::kSourceReused, kMissingWait),
                                         std::pair(Mistake::kNoWaitBeforeExit, kExitDuringCopy),
                                         std::pair(Mistake::kOverlappingResults,
                                                   kUnsynchronizedBlocks),
                                         std::pair(Mistake::kMapRewritten, kMissingWait)));

}  // namespace
}  // namespace warpsan
