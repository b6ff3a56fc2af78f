// Seeded random programs with flags, fences and named barriers, against the oracle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

using enum ProgramShape::Signals;
using enum Oracle::Search;

constexpr uint32_t kPrograms = ScaledForBuild(600);

// The same accesses, with nothing but barriers to order them.
Program WithoutFences(Program program) {
  for (ProgramInstruction& instruction : program.instructions) {
    instruction.before = instruction.after = {};
  }
  return program;
}

void ExpectConfirmed(const Program& program, const Oracle& oracle, const EngineRun& run,
                     Oracle::Search search) {
  ASSERT_TRUE(run.complete(program));
  for (const Hazard& hazard : run.hazards) {
    if (!FailsRun(hazard.kind) || !IsData(program, hazard.first.site)) continue;
    ASSERT_TRUE(oracle.Confirms(hazard, search))
        << InfoOf(hazard.kind).name << " of " << hazard.first.site << " and " << hazard.second.site;
  }
}

TEST(SignalAgreement, FindsExactlyThePairsThatSignalsLeaveUnordered) {
  uint32_t with_ordered_pair = 0;
  std::set<HazardKind> kinds;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(kPrompt));
    const Oracle oracle(program);
    const EngineRun run = RunEngine(program, CpuWorkspace());
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run, kOfWholeLog));
    const SitePairs racing = RacingData(program, oracle.verdicts());
    EXPECT_EQ(RacingData(program, run.verdicts()), racing);
    for (const Hazard& hazard : run.hazards) {
      if (IsData(program, hazard.first.site)) kinds.insert(hazard.kind);
    }
    const Program bare = WithoutFences(program);
    with_ordered_pair += RacingData(bare, Oracle(bare).verdicts()) != racing ? 1 : 0;
  }
  EXPECT_GT(with_ordered_pair, kPrograms / 5);
  // The plain kind is true of any race, so the oracle would not mind if no lack were ever named.
  using enum HazardKind;
  EXPECT_THAT(kinds, testing::IsSupersetOf({kMissingAcquire, kScopeTooNarrow, kMissingRelease,
                                            kUnsharedAcquire, kEarlySignal}));
}

TEST(SignalAgreement, InventsNothingAndMissesOnlyWhatVagueRecordsMayOrder) {
  size_t racing = 0;
  size_t demanded = 0;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(kVague));
    const Oracle oracle(program);
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run, kOfPartialLog));
    racing += RacingData(program, oracle.verdicts()).size();
    const SitePairs unmistakable = oracle.UnmistakableRaces();
    EXPECT_THAT(RacingData(program, run.verdicts()), testing::IsSupersetOf(unmistakable));
    demanded += unmistakable.size();
  }
  // The oracle excuses some races, but few.
  EXPECT_LT(demanded, racing);
  EXPECT_GT(demanded, racing * 95 / 100);
}

TEST(SignalAgreement, AShortLogOrSearchInventsNothing) {
  WorkspaceSizes sizes = kTinyWorkspace;
  sizes.sync_events = kLanes;
  sizes.releases = 1;
  for (uint32_t seed = 1; seed <= kPrograms / 2; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(kPrompt));
    const Oracle oracle(program);
    const EngineRun run =
        seed % 2 == 0 ? RunEngine(program, CpuWorkspace(size_t{1} << 30, sizes), {.seed = seed})
                      : RunEngine(program, CpuWorkspace(), {}, {.steps_per_search = seed % 32});
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run, kCutShort));
  }
}

}  // namespace
}  // namespace warpsan
