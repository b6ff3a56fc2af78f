// The protocols of the scaling benchmark at large sizes: verdicts only, and no times.

#include <gmock/gmock.h>

#include <ostream>

#include "tests/gpu/gpu_test.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

struct Protocol {
  friend std::ostream& operator<<(std::ostream& out, const Protocol& protocol) {
    return out << protocol.test_name;
  }

  const char* test_name;
  const char* name;
  const char* size;
  const char* planted_race;  // A regular expression for the start of its report.
};

constexpr Protocol kProtocols[] = {
    // The block without fences lacks the acquire instead if it happens to be the last.
    {"LastBlock", "last-block", "100000",
     "^(error missing-release|warning missing-acquire) global"},
    {"GridSync", "grid-sync", "10000", "^error unsynchronized-blocks global"},
    {"Lock", "lock", "10000", "^error missing-release global"},
};

class GpuScaling : public GpuTest, public testing::WithParamInterface<Protocol> {};

TEST_P(GpuScaling, IsCleanWithNothingUndecided) {
  const CheckedRun run = Check(
      {"--require-complete", Built("benchmarks/protocols"), GetParam().name, GetParam().size});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("checked"), 2) << run.err;  // A small launch warms up.
  EXPECT_EQ(run.Count("undecided"), 0) << run.err;
}

TEST_P(GpuScaling, APlantedRaceIsFound) {
  const CheckedRun run =
      Check({Built("benchmarks/protocols"), GetParam().name, GetParam().size, "--race"});
  ASSERT_EQ(run.status, 66) << run.err;
  EXPECT_THAT(run.Races(), testing::ElementsAre(testing::ContainsRegex(GetParam().planted_race)))
      << run.err;
  EXPECT_EQ(run.Count("undecided"), 0) << run.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuScaling, testing::ValuesIn(kProtocols),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace warpsan
