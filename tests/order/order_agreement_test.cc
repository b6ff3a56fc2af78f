// Seeded random host programs, through ProgramOrder and the oracle.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>
#include <string>

#include "tests/order/random_host_program.h"

namespace warpsan {
namespace {

using enum HazardKind;

// WARPSAN_ORDER_SEEDS asks for more.
uint32_t Programs() {
  const char* seeds = std::getenv("WARPSAN_ORDER_SEEDS");
  return seeds != nullptr ? std::stoul(seeds) : 2000;
}

struct Tally {
  std::set<HazardKind> kinds;
  uint32_t clean = 0;
  uint32_t merged = 0;
};

void Compare(const HostProgramShape& shape, uint32_t programs, Tally& tally) {
  for (uint32_t seed = 1; seed <= programs; ++seed) {
    SCOPED_TRACE(seed);
    OrderRun run;
    HostOracle oracle;
    PlayRandomProgram(seed, shape, run, oracle);
    ASSERT_EQ(run.uncompared(), 0);
    ASSERT_EQ(oracle.Inventions(run.conflicts()), "");
    ASSERT_EQ(oracle.Misses(run.conflicts()), "");
    for (const Conflict& conflict : run.conflicts()) {
      tally.kinds.insert(conflict.kind);
      tally.merged += conflict.sides[0].or_later || conflict.sides[1].or_later ? 1 : 0;
    }
    tally.clean += run.conflicts().empty() ? 1 : 0;
  }
}

TEST(OrderAgreement, FindsEveryPairOfPlacesAndInventsNone) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({}, Programs(), tally));
  EXPECT_THAT(tally.kinds, testing::ElementsAre(kSameValue, kImplicitWait, kMissingDependencyWait,
                                                kMissingGraphEdge, kUnorderedStreams,
                                                kUnorderedAllocation, kUnorderedFree));
  EXPECT_GT(tally.clean, Programs() / 10);
  EXPECT_LT(tally.clean, Programs() * 3 / 4);
}

TEST(OrderAgreement, FindsARaceOnEveryRacingByteOfCrowdedPages) {
  Tally tally;
  Compare({.max_steps = 300, .kernels = 40, .host_waits = false}, Programs() / 50, tally);
}

TEST(OrderAgreement, AndWhereLaunchesAreMerged) {
  Tally tally;
  ASSERT_NO_FATAL_FAILURE(Compare({.max_steps = 500,
                                   .max_streams = 3,
                                   .kernels = 1,
                                   .max_bytes = 2,
                                   .host_waits = false,
                                   .one_allocation = true},
                                  Programs() / 50, tally));
  EXPECT_GT(tally.merged, 0);
}

TEST(OrderAgreement, RunningOutOfHistoryInventsNothingAndIsOwnedUpTo) {
  uint32_t incomplete = 0;
  for (uint32_t seed = 1; seed <= Programs() / 4; ++seed) {
    SCOPED_TRACE(seed);
    OrderRun run(seed % 64 * 200);
    HostOracle oracle;
    PlayRandomProgram(seed, {}, run, oracle);
    ASSERT_EQ(oracle.Inventions(run.conflicts()), "");
    ASSERT_EQ(run.uncompared() == 0 ? oracle.Misses(run.conflicts()) : "", "");
    incomplete += run.uncompared() != 0 ? 1 : 0;
  }
  EXPECT_GT(incomplete, Programs() / 40);
}

}  // namespace
}  // namespace warpsan
