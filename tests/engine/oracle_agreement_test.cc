// Seeded random programs, through the CPU engine and the oracle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

constexpr uint32_t kPrograms = ScaledForBuild(3000);

EngineRun RunWithRandomDrains(const Program& program, uint32_t seed) {
  return RunEngine(program, CpuWorkspace(), {.seed = seed, .capacity = kMinRingCapacity});
}

bool Fails(const Verdicts& verdicts) {
  return std::ranges::any_of(
      verdicts, [](const auto& entry) { return entry.second >= HazardKind::kMissingWarpSync; });
}

void ExpectSameAsOracle(const ProgramShape& shape, std::set<HazardKind>& kinds, uint32_t& clean) {
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, shape);
    const Oracle oracle(program);
    const EngineRun run = RunWithRandomDrains(program, seed);
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, oracle));
    for (const Hazard& hazard : run.hazards) kinds.insert(hazard.kind);
    clean += run.hazards.empty() ? 1 : 0;
  }
}

TEST(OracleAgreement, FindsEveryPairOfSitesWithItsWorstKind) {
  std::set<HazardKind> kinds;
  uint32_t clean = 0;
  ExpectSameAsOracle({}, kinds, clean);
  // The programs are worth comparing only if they are varied. Lanes cannot conflict here, as one
  // instruction always stores the same value to an address, and nothing is released or copied. Nor
  // are there streams, or read-only loads.
  kinds.insert({HazardKind::kConflictingLanes, HazardKind::kMissingAcquire,
                HazardKind::kMissingProxyFence, HazardKind::kUnfencedReuse,
                HazardKind::kExitDuringCopy, HazardKind::kImplicitWait, HazardKind::kHostTiming,
                HazardKind::kReadOnlyLoad});
  EXPECT_TRUE(kinds.erase(HazardKind::kScopeTooNarrow) != 0);
  EXPECT_EQ(kinds.size(), static_cast<size_t>(HazardKind::kPlainWriteVsAtomic));
  EXPECT_GT(clean, kPrograms / 20);
  EXPECT_LT(clean, kPrograms / 2);
}

TEST(OracleAgreement, FollowsLongChainsOfPartialWarpSyncs) {
  std::set<HazardKind> kinds;
  uint32_t clean = 0;
  ExpectSameAsOracle({.max_blocks = 1, .max_threads = 32, .max_steps_per_block = 60}, kinds, clean);
  EXPECT_THAT(kinds, testing::Contains(HazardKind::kMissingWarpSync));
}

// Few witnesses cannot hold every value, so a pair may come out milder than it is; the run may not.
TEST(OracleAgreement, FindsEveryPairAndTheVerdictWhateverIsStored) {
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.any_values = true});
    const Oracle oracle(program);
    const EngineRun run = RunWithRandomDrains(program, seed);
    const Verdicts found = run.verdicts();
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
    for (const auto& [pair, kind] : oracle.verdicts()) {
      ASSERT_TRUE(found.contains(pair) || kind == HazardKind::kUndecided ||
                  program.launches[std::get<0>(pair)].unmodelled != UnmodelledSync::kNone);
    }
    ASSERT_EQ(Fails(found), Fails(oracle.verdicts()));
  }
}

// For each launch, the pairs of types of instruction that race.
auto RacingTypes(const Program& program, const Verdicts& verdicts) {
  const auto type = [&](uint32_t site) {
    const ProgramInstruction& of = program.instructions[site];
    return std::tuple(of.operation, of.shared, of.size, of.used_bytes,
                      Strength{of.traits.strength});
  };
  std::set<std::tuple<uint32_t, decltype(type(0)), decltype(type(0))>> pairs;
  for (const auto& [key, kind] : verdicts) {
    const auto [launch, a, b] = key;
    pairs.emplace(launch, std::min(type(a), type(b)), std::max(type(a), type(b)));
  }
  return pairs;
}

// Where many sites crowd on one address, some pairs of them go unreported.
TEST(OracleAgreement, FindsEveryPairOfTypesInUnrolledCode) {
  constexpr uint32_t kUnrolledPrograms = ScaledForBuild(100);
  uint32_t crowded = 0;
  for (uint32_t seed = 1; seed <= kUnrolledPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 2,
                                                 .max_threads = 4,
                                                 .max_steps_per_block = 1000,
                                                 .max_global_bytes = 128,
                                                 .early_exit_percent = 0,
                                                 .copies = 100});
    const Oracle oracle(program);
    const EngineRun run = RunWithRandomDrains(program, seed);
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
    ASSERT_EQ(RacingTypes(program, run.verdicts()), RacingTypes(program, oracle.verdicts()));
    ASSERT_EQ(Fails(run.verdicts()), Fails(oracle.verdicts()));
    crowded += run.verdicts().size() < oracle.verdicts().size() ? 1 : 0;
  }
  EXPECT_GT(crowded, kUnrolledPrograms / 10);
}

TEST(OracleAgreement, RunningOutOfMemoryInventsNothingAndIsOwnedUpTo) {
  uint32_t incomplete = 0;
  for (uint32_t seed = 1; seed <= kPrograms / 3; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed);
    const Oracle oracle(program);
    const size_t limit = (64 + seed % 128) << 10;
    const EngineRun run =
        RunEngine(program, CpuWorkspace(limit), {.seed = seed, .capacity = kMinRingCapacity});
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
    ASSERT_EQ(run.ended.size(), program.launches.size());
    if (run.complete(program)) {
      ASSERT_EQ(run.verdicts(), oracle.verdicts());
    } else {
      ++incomplete;
    }
  }
  EXPECT_GT(incomplete, kPrograms / 30);
}

}  // namespace
}  // namespace warpsan
