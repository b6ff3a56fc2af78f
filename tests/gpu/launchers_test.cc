// The recipes of docs/nightly.md. Each is skipped without its launcher.

#include <gmock/gmock.h>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"
#include "tests/support/ctest_project.h"

namespace warpsan {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using GpuLauncher = GpuTest;

bool Works(const std::string& line) { return RunProgram({"sh", "-c", line}).status == 0; }

// Open MPI wants these in a container. Others ignore them.
std::vector<std::string> WithMpi(std::vector<std::string> command) {
  command.insert(command.begin(),
                 {"env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"});
  return command;
}

void ExpectOneRaceInTwoLaunches(const CheckedRun& run) {
  EXPECT_EQ(run.status, 66) << run.out << run.err;
  ASSERT_EQ(run.json.at("reports").size(), 1) << run.err;
  EXPECT_EQ(run.json["reports"][0]["launches"], 2);
  EXPECT_EQ(run.Count("checked"), 2);
  EXPECT_EQ(run.Count("unchecked_processes"), 0);
}

TEST_F(GpuLauncher, AReportNamesTheLaunchsHostLine) {
  const CheckedRun run = Check({Built("examples/reduce")});
  EXPECT_THAT(run.err, HasSubstr("from reduce.cu:53 in main"));
  EXPECT_EQ(run.json["reports"][0]["launch"]["stack"]["frames"][0]["line"], 53);
}

TEST_F(GpuLauncher, MpirunInside) {
  if (!Works("command -v mpirun")) GTEST_SKIP() << "no mpirun";
  ExpectOneRaceInTwoLaunches(Check(WithMpi({"mpirun", "-n", "2", Built("examples/reduce")})));
}

TEST_F(GpuLauncher, MpirunOutsideAndThenMerge) {
  if (!Works("command -v mpirun")) GTEST_SKIP() << "no mpirun";
  const ScratchDirectory scratch;
  const Finished ranks =
      RunProgram(WithMpi({"mpirun", "-n", "2", Built("bin/warpsan"), "--error-exitcode", "0",
                          "--json", scratch.File("rank.%h.%p.json"), Built("examples/reduce")}));
  ASSERT_EQ(ranks.status, 0) << ranks.err;
  std::vector<std::string> merge = {"merge", "--shards", "2"};
  for (const auto& file : std::filesystem::directory_iterator(scratch.path()))
    merge.push_back(file.path());
  ExpectOneRaceInTwoLaunches(Check(merge));
}

TEST_F(GpuLauncher, Torchrun) {
  if (!Works("command -v torchrun")) GTEST_SKIP() << "no torchrun";
  ExpectOneRaceInTwoLaunches(
      Check({"torchrun", "--nproc-per-node", "2", "--no-python", Built("examples/reduce")}));
}

TEST_F(GpuLauncher, TwoPytestWorkersAndTheTestThatDidIt) {
  if (!Works("python3 -c 'import cupy, xdist'")) GTEST_SKIP() << "no CuPy or no pytest-xdist";
  const ScratchDirectory scratch;
  const CheckedRun run =
      Check({"--verbose", "--record", scratch.File("run.wsr"), "python3", "-B", "-m", "pytest",
             "-p", "no:cacheprovider", "-n", "2", "tests/programs/pytest_kernels.py"});
  EXPECT_EQ(run.status, 66) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("4 passed"));
  EXPECT_THAT(run.err, ContainsRegex(R"(in test [a-z/]*pytest_kernels.py::test_increment\[0\])"
                                     "\n"));
  EXPECT_THAT(run.err, ContainsRegex(", launch 1 <<<.*, launch 1 <<<")) << "one for each worker";
  EXPECT_EQ(run.Count("checked"), 4);
  EXPECT_THAT(RunWarpsan({"replay", scratch.File("run.wsr")}).err, HasSubstr("test_increment[0]"));
}

TEST_F(GpuLauncher, ThePytestPluginFailsTheTestThatRaced) {
  if (!Works("python3 -c 'import cupy, xdist'")) GTEST_SKIP() << "no CuPy or no pytest-xdist";
  const CheckedRun run = Check({"env", "PYTHONPATH=python", "PYTEST_PLUGINS=warpsan.pytest_plugin",
                                "python3", "-B", "-m", "pytest", "-p", "no:cacheprovider", "-n",
                                "2", "--warpsan", "tests/programs/pytest_kernels.py"});
  EXPECT_EQ(run.status, 1) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("1 failed, 3 passed"));
  EXPECT_THAT(run.out, ContainsRegex(R"(_ test_increment\[0\] _.*\[unsynchronized-blocks\])"));
  EXPECT_EQ(run.Count("uncompared"), 0) << "the plugin's calls are followed";
}

class GpuCtest : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (!IsSkipped() && !Works("command -v ctest")) GTEST_SKIP() << "no ctest";
  }

  static std::string Tests(const std::string& function) {
    const std::string command = " COMMAND \"" + Built("examples/reduce") + "\"";
    return function + "(NAME racy" + command + ")\n" + function + "(NAME fixed" + command +
           " --fixed)\n";
  }
};

TEST_F(GpuCtest, MemcheckCountsTheRaceAsOneDefect) {
  const CtestProject project(Tests("add_test"), "--tool racecheck");
  ASSERT_EQ(project.configured().status, 0) << project.configured().err;
  const Finished run = RunProgram(project.Ctest({"-T", "memcheck"}));
  EXPECT_NE(run.status, 0);
  EXPECT_THAT(run.out, ContainsRegex("racy [. ]*Defects: 1\n")) << run.err;
  EXPECT_THAT(run.out, ContainsRegex("fixed [. ]*Passed"));
  EXPECT_THAT(run.out, HasSubstr("Race reported - 1\n"));
}

TEST_F(GpuCtest, ThePackageAddsCheckedTests) {
  const CtestProject project(Tests("warpsan_add_race_test"), "");
  const Finished run = RunProgram(project.Ctest({"-j2", "-L", "warpsan", "--output-on-failure"}));
  EXPECT_THAT(run.out, ContainsRegex("racy [.]*\\*\\*\\*Failed")) << project.configured().err;
  EXPECT_THAT(run.out, HasSubstr("race on shared memory"));
  EXPECT_THAT(run.out, ContainsRegex("fixed [. ]*Passed"));
}

TEST_F(GpuCtest, TheNightlyScriptChecksParallelTests) {
  const CtestProject project(Tests("add_test"), "");
  const ScratchDirectory scratch;
  std::vector<std::string> command = project.Ctest({"-j2"});
  command.insert(command.begin(), {"sh", "-c", R"(PATH=$0:$PATH exec "$@")", Built("bin"),
                                   "examples/nightly/check", scratch.File("reports")});
  const Finished run = RunProgram(command);
  EXPECT_EQ(run.status, 66) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("warpsan can check programs here"));
  EXPECT_THAT(run.err, HasSubstr("1 error, 0 warnings; 2 of 2 launches checked"));
  for (const char* name : {"races.json", "races.sarif", "races.xml", "races.html"}) {
    EXPECT_THAT(ReadFile(scratch.File("reports") + "/" + name), HasSubstr("reduce.cu")) << name;
  }
}

}  // namespace
}  // namespace warpsan
