// --schedules and provoke, on a GPU.

#include <gmock/gmock.h>

#include <string>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

class GpuHiddenRace : public GpuTest, public testing::WithParamInterface<std::string> {};

TEST_P(GpuHiddenRace, IsFoundWithinEightSchedulesAndAgainByItsSeed) {
  const CheckedRun racy = CheckProgram(GetParam(), "racy", {"--schedules", "8"});
  ASSERT_EQ(racy.Races(), RacesOf(GetParam())) << racy.err;
  const std::string seed = racy.json["reports"][0]["schedule"].dump();
  EXPECT_THAT(racy.err, testing::HasSubstr("found with --schedule " + seed));
  EXPECT_EQ(CheckProgram(GetParam(), "racy", {"--schedule", seed}).Races(), RacesOf(GetParam()));
  const CheckedRun fixed = CheckProgram(GetParam(), "fixed", {"--schedules", "2"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuHiddenRace,
                         testing::Values("wrong_round", "last_block_too_early",
                                         "lock_released_by_one"),
                         [](const auto& test) { return test.param; });

// Each test takes the pair of seeds that starts at its parameter.
class GpuSchedules : public GpuTest, public testing::WithParamInterface<std::string> {
 protected:
  static CheckedRun CheckFixed(const std::string& program) {
    return Check({"--schedule", GetParam(), "--schedules", "2", Built(program), "all", "fixed"});
  }
};

TEST_P(GpuSchedules, LeaveEveryFixedCaseSilentAndRight) {
  const CheckedRun run = CheckFixed("tests/bin/cases_optimized");
  EXPECT_EQ(run.status, 0) << run.err;
}

// docs/limits.md explains the one race.
TEST_P(GpuSchedules, LeaveTheLibrariesSilentAndRight) {
  const CheckedRun run = CheckFixed("tests/bin/libraries");
  ASSERT_NE(run.status, Process::kTimedOut) << run.err;
  EXPECT_EQ(run.json["program_status"], 0) << run.err;
  EXPECT_THAT(run.Races(), testing::Each(testing::StartsWith(
                               "error missing-dependency-wait global agent_merge_sort.cuh")))
      << run.err;
  EXPECT_THAT(run.Gaps(), testing::IsEmpty()) << run.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuSchedules, testing::Values("1", "3", "5", "7"),
                         [](const auto& test) { return test.param; });

// Checks a case's racy form, and provokes its first race.
CheckedRun ProvokeCase(const std::string& name) {
  const ScratchDirectory scratch;
  const std::string cases = Built("tests/bin/cases_optimized");
  WriteFile(scratch.File("races.json"), Check({cases, name, "racy"}).json_text);
  return Check({"provoke", scratch.File("races.json"), "--race", "1", cases, name, "racy"});
}

class GpuProvoked : public GpuTest, public testing::WithParamInterface<std::string> {};

TEST_P(GpuProvoked, SeesAnotherValueAndComputesAWrongResult) {
  const CheckedRun run = ProvokeCase(GetParam());
  SCOPED_TRACE(run.err);
  ASSERT_EQ(run.status, 66);
  const nlohmann::json& runs = run.json["reports"][0]["provocation"]["runs"];
  EXPECT_NE(runs[0]["value"], runs[1]["value"]);
  EXPECT_THAT(run.err, testing::HasSubstr("the result is wrong"));
}

INSTANTIATE_TEST_SUITE_P(, GpuProvoked,
                         testing::Values("shared_read_after_write", "global_read_after_write",
                                         "stream_missing_event", "host_refills_staging"),
                         [](const auto& test) { return test.param; });

using GpuProvoke = GpuTest;

// The racing word is 0 before the copy and after it, so only the output tells.
TEST_F(GpuProvoke, HoldsACopyThatComesBeforeTheFirstLaunch) {
  const CheckedRun run = ProvokeCase("copy_device_to_device");
  EXPECT_EQ(run.status, 66) << run.err;
  EXPECT_THAT(run.err, testing::HasSubstr("the result is wrong"));
}

TEST_F(GpuProvoke, WaitsForAThreadThatSleeps) {
  const CheckedRun run = ProvokeCase("plain_read_of_progress");
  EXPECT_EQ(run.status, 66) << run.err;
}

TEST_F(GpuProvoke, SaysThatAMissingFenceProvesNothing) {
  const CheckedRun run = ProvokeCase("last_block_without_fence");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::HasSubstr("proves nothing"));
}

}  // namespace
}  // namespace warpsan
