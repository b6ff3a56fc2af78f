// Seeded random programs with flags, fences and named barriers, against the oracle.

#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"

namespace warpsan {
namespace {

using enum ProgramShape::Signals;

constexpr uint32_t kPrograms = 600;

// The same accesses, with nothing but barriers to order them.
Program WithoutFences(Program program) {
  for (ProgramInstruction& instruction : program.instructions) {
    instruction.before = instruction.after = {};
  }
  return program;
}

void ExpectConfirmed(const Program& program, const Oracle& oracle, const EngineRun& run) {
  ASSERT_TRUE(run.complete(program));
  for (const Hazard& hazard : run.hazards) {
    if (!FailsRun(hazard.kind) || !IsData(program, hazard.first.site)) continue;
    ASSERT_TRUE(oracle.Confirms(hazard)) << hazard.first.site << " " << hazard.second.site;
  }
}

TEST(SignalAgreement, FindsExactlyThePairsThatSignalsLeaveUnordered) {
  uint32_t with_ordered_pair = 0;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(kPrompt));
    const Oracle oracle(program);
    const EngineRun run = RunEngine(program, CpuWorkspace());
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run));
    const SitePairs racing = RacingData(program, oracle.verdicts());
    EXPECT_EQ(RacingData(program, run.verdicts()), racing);
    const Program bare = WithoutFences(program);
    with_ordered_pair += RacingData(bare, Oracle(bare).verdicts()) != racing ? 1 : 0;
  }
  EXPECT_GT(with_ordered_pair, kPrograms / 5);
}

TEST(SignalAgreement, InventsNothingAndMissesLittleWhereRecordsAreVague) {
  size_t racing = 0;
  size_t found = 0;
  for (uint32_t seed = 1; seed <= kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(kVague));
    const Oracle oracle(program);
    const EngineRun run =
        RunEngine(program, CpuWorkspace(), {.seed = seed, .capacity = kMinRingCapacity});
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run));
    racing += RacingData(program, oracle.verdicts()).size();
    found += RacingData(program, run.verdicts()).size();
  }
  EXPECT_GT(found, racing * 9 / 10);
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
    ASSERT_NO_FATAL_FAILURE(ExpectConfirmed(program, oracle, run));
  }
}

}  // namespace
}  // namespace warpsan
