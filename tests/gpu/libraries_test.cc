// NVIDIA's libraries, through the programs of tests/libraries, get no error or warning but for
// their real races.

#include <gmock/gmock.h>

#include <filesystem>
#include <set>
#include <string>

#include "tests/gpu/gpu_test.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

std::set<std::string> LibraryPrograms() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/libraries")) {
    if (entry.path().extension() == ".cu") names.insert(entry.path().stem());
  }
  return names;
}

std::string NameOf(const testing::TestParamInfo<std::string>& info) { return info.param; }

// The merge kernel of CUB 3.0.1 reads its partitions before its dependency wait: docs/limits.md.
std::multiset<std::string> RealRaces(const std::string& name, const CheckedRun& run) {
  if (name != "merge_sort" || run.err.find("cub::CUB_300001_") == std::string::npos) return {};
  const auto race = [](const std::string& write, const std::string& read) {
    return "error missing-dependency-wait global agent_merge_sort.cuh:" + write +
           " agent_merge_sort.cuh:" + read;
  };
  return {race("358", "512"), race("379", "511"), race("379", "512")};
}

// A library's own waits have no bound: Check ends a program that hangs in one.
void ExpectClean(const std::string& program, const std::string& name) {
  const CheckedRun run = Check({"--verbose", program, name, "fixed"});
  SCOPED_TRACE(run.err);
  ASSERT_FALSE(run.json.is_discarded());
  EXPECT_EQ(run.Races(), RealRaces(name, run));
  EXPECT_EQ(run.status, RealRaces(name, run).empty() ? 0 : 66);
  EXPECT_GE(run.Count("launches"), 1);
  EXPECT_EQ(run.Count("checked"), run.Count("launches"));
  EXPECT_EQ(run.Count("undecided"), 0);
}

class GpuLibrary : public GpuTest, public testing::WithParamInterface<std::string> {};

TEST_P(GpuLibrary, IsClean) { ExpectClean(Built("tests/bin/libraries"), GetParam()); }

INSTANTIATE_TEST_SUITE_P(, GpuLibrary, testing::ValuesIn(LibraryPrograms()), NameOf);

using GpuLibraries = GpuTest;

// docs/limits.md explains each.
TEST_F(GpuLibraries, TheirBreachesOfTheModelAreReported) {
  using testing::ElementsAre;
  using testing::StartsWith;
  const std::string program = Built("tests/bin/libraries");
  EXPECT_THAT(Check({program, "group_reduce", "racy"}).Races(),
              ElementsAre(StartsWith("warning missing-warp-sync shared")));
  EXPECT_THAT(Check({program, "select_in_place", "racy"}).Races(),
              ElementsAre(StartsWith("error scope-too-narrow global")));
  EXPECT_THAT(Check({program, "unique_in_place", "racy"}).Races(),
              ElementsAre(StartsWith("error unsynchronized-blocks global")));
}

using GpuLibraryCusparse = GpuLibrary;

TEST_P(GpuLibraryCusparse, IsClean) {
  const std::string program = Built("tests/bin/cusparse_spmv");
  // Both env and the dynamic loader give 127 for a file that they cannot find.
  const Finished probe = RunProgram({"env", program, "--list"});
  if (probe.status == 127) GTEST_SKIP() << "no cuSPARSE: " << probe.err;
  ExpectClean(program, GetParam());
}

INSTANTIATE_TEST_SUITE_P(, GpuLibraryCusparse, testing::Values("csr", "csr_alg2", "coo"), NameOf);

}  // namespace
}  // namespace warpsan
