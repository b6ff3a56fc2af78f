// What reports say of launches, copies, streams and graphs, on the recordings of the cases.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

CheckedRun ReplayCase(const std::string& name, std::vector<std::string> options = {}) {
  options.insert(options.end(), {"replay", CaseRun{name, "optimized", "racy"}.recording()});
  return Check(options);
}

TEST(Operations, EachSideHasItsStreamAndHostStack) {
  const CheckedRun run = ReplayCase("copy_default_stream");
  for (const char* text :
       {"between cases::copy_default_stream::Produce(int*) and cudaMemcpy  [unordered-streams]\n",
        "    in launch 1 <<<(1,1,1), (32,1,1)>>>, issued on non-blocking stream 1\n",
        "\n      from copy_default_stream.cu:24 in cases::copy_default_stream::Run<false>()\n",
        "  read by cudaMemcpy at copy_default_stream.cu:26\n",
        "    issued on the legacy default stream\n",
        "cudaMalloc allocation, made at device_array.h:",
        "the default stream is not ordered with non-blocking ones\n"}) {
    EXPECT_THAT(run.err, HasSubstr(text));
  }

  const Json accesses = run.json.at("reports").at(0).at("accesses");
  const Json& launch = accesses.at(0).at("issued");
  EXPECT_EQ(launch.at("kind"), "kernel");
  EXPECT_EQ(launch.at("stream"), Json({{"kind", "non-blocking"}, {"number", 1}, {"context", 1}}));
  EXPECT_EQ(launch.at("stack").at("frames").at(0).at("line"), 24);
  EXPECT_TRUE(accesses.at(0).at("thread").is_null());
  const Json& copy = accesses.at(1).at("issued");
  EXPECT_EQ(accesses.at(1).at("via"), "host-call");
  EXPECT_EQ(copy.at("kind"), "copy");
  EXPECT_EQ(copy.at("stack").at("call"), "cudaMemcpy");
  EXPECT_TRUE(copy.at("launch").is_null());
}

TEST(Operations, ARaceBetweenCopiesHasNoKernel) {
  const Json report = ReplayCase("copy_staging_buffer").json.at("reports").at(0);
  EXPECT_TRUE(report.at("kernel").is_null());
  EXPECT_TRUE(report.at("launch").is_null());
  EXPECT_EQ(report.at("memory").at("kind"), "pinned");
  EXPECT_EQ(report.at("memory").at("allocated_at").at("call"), "cudaMallocHost");
}

TEST(Operations, ANodeIsNamedWithItsGraphAndReplay) {
  EXPECT_THAT(ReplayCase("graph_child").err, HasSubstr("as node 0.1 of graph 1 in replay 1 on "));
  const Json updated = ReplayCase("graph_exec_update").json.at("reports").at(0);
  EXPECT_EQ(updated.at("accesses").at(0).at("issued").at("graph").at("replay"), 2);
}

TEST(Operations, ARaceWithinANodeIsFoundInEveryReplayAndNoUpload) {
  const CheckedRun run = ReplayCase("graph_kernel_race");
  EXPECT_THAT(run.err, HasSubstr(">>>, as node 0 of graph 1 in replay 1 on "));
  EXPECT_EQ(run.json.at("reports").at(0).at("launches"), 3);
  EXPECT_EQ(run.Count("launches"), 3);
}

TEST(Operations, VerboseListsEveryLaunch) {
  EXPECT_THAT(ReplayCase("stream_missing_event").err, testing::Not(HasSubstr(": checked\n")));
  const std::string listed = ReplayCase("stream_missing_event", {"--verbose"}).err;
  EXPECT_THAT(listed,
              ContainsRegex(R"(launch 1 <<<\(1,1,1\), \(32,1,1\)>>> of \S+Produce\(int\*\) )"
                            "on non-blocking stream 1: checked\n"));
  EXPECT_THAT(listed, HasSubstr("on non-blocking stream 2: checked\n"));
  EXPECT_THAT(
      Check({"replay", "--verbose", "tests/compatibility/0.1.0/stage_released_early.wsr"}).err,
      HasSubstr(": checked in part: the phases of its mbarriers"));
}

TEST(Operations, TheHaloRacePlantedInTheStencilIsFound) {
  EXPECT_EQ(Check({"replay", "--require-complete", "tests/recordings/stencil.fixed.wsr"}).status,
            0);
  EXPECT_THAT(Check({"replay", "tests/recordings/stencil.racy.wsr"}).Races(),
              testing::ElementsAre(testing::StartsWith("error unordered-streams global")));
}

TEST(Operations, ARaceWithinAKernelHasItsLaunchsStack) {
  EXPECT_THAT(
      RunWarpsan({"replay", "tests/recordings/graph_kernel_race.optimized.racy.wsr"}).err,
      testing::ContainsRegex("first in launch [^\n]*\n      from graph_kernel_race.cu:[0-9]+ in "));
}

TEST(Operations, TheFixLooksPastAWrapperThatIssuesBoth) {
  EXPECT_THAT(RunWarpsan({"replay", "tests/recordings/stencil.racy.wsr"}).err,
              testing::ContainsRegex(
                  "after the launch at stencil.cu:147, .* before the launch at stencil.cu:140"));
}

}  // namespace
}  // namespace warpsan
