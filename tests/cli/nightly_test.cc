// The outputs, suppressions, baselines and merging, as a nightly job uses them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checked_run.h"
#include "tests/support/ctest_project.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kOther = "tests/recordings/global_write_write.optimized.racy.wsr";

class Nightly : public testing::Test {
 protected:
  // Runs warpsan with --json, and returns that file.
  std::string Shard(std::vector<std::string> arguments) {
    std::string file = scratch.File(std::to_string(++shards) + ".json");
    arguments.insert(arguments.begin(), {"--json", file});
    RunWarpsan(arguments);
    return file;
  }

  ScratchDirectory scratch;
  int shards = 0;
};

TEST_F(Nightly, EveryOutputIsCheckedBeforeTheProgramStarts) {
  for (const char* option : {"--sarif", "--junit", "--html", "--write-suppressions",
                             "--write-baseline", "--suppressions", "--baseline"}) {
    const Finished run = RunWarpsan({option, scratch.File("absent/file"), "echo", "it ran"});
    EXPECT_EQ(run.status, 2) << option;
    EXPECT_THAT(run.err, HasSubstr(scratch.File("absent/file")));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(Nightly, NoOutputReplacesAnInput) {
  const std::string file = Shard({"replay", kRacy});
  const std::string before = ReadFile(file);
  const std::vector<std::vector<std::string>> mistakes = {
      {"merge", "--json", file, file},
      {"--baseline", file, "--json", file, "true"},
      {"--baseline", file, "--log-file", file, "true"},
      {"--baseline", file, "--record", file, "true"},
      {"--suppressions", file, "--write-suppressions", file, "true"},
      {"--html", file, "--junit", file, "true"},
      {"--json", file, file}};
  for (const std::vector<std::string>& arguments : mistakes) {
    EXPECT_THAT(RunWarpsan(arguments).err, HasSubstr("would overwrite")) << arguments[0];
    EXPECT_EQ(ReadFile(file), before);
  }
}

TEST_F(Nightly, WrittenSuppressionsHideTheirRaceAndNoOther) {
  const std::string file = scratch.File("races.supp");
  EXPECT_EQ(RunWarpsan({"replay", "--write-suppressions", file, kRacy}).status, 66);
  const Finished hidden = RunWarpsan({"replay", "--suppressions", file, kRacy});
  EXPECT_EQ(hidden.status, 0);
  EXPECT_EQ(hidden.err, "warpsan: 0 errors, 0 warnings, 1 suppressed; 1 of 1 launch checked\n");
  const Finished other = RunWarpsan({"replay", "--suppressions", file, kOther});
  EXPECT_EQ(other.status, 66);
  EXPECT_THAT(other.err, HasSubstr("unused suppression: " + file + ":"));
}

TEST_F(Nightly, ABaselineFailsOnlyNewRacesAndListsTheFixedOnes) {
  const std::string file = scratch.File("known.txt");
  RunWarpsan({"replay", "--write-baseline", file, kRacy});
  for (const std::string& baseline : {file, Shard({"replay", kRacy})}) {
    const Finished known = RunWarpsan({"replay", "--baseline", baseline, kRacy});
    EXPECT_EQ(known.status, 0);
    EXPECT_EQ(known.err,
              "warpsan: 0 errors, 0 warnings, 1 in the baseline; 1 of 1 launch checked\n");
    EXPECT_EQ(RunWarpsan({"replay", "--baseline", baseline, kOther}).status, 66);
    EXPECT_THAT(RunWarpsan({"replay", "--baseline", baseline, kFixed}).err,
                HasSubstr("fixed, or not run: " + baseline));
  }
}

TEST_F(Nightly, ABaselineIsUpdatedInPlaceButNotByARunThatFellShort) {
  const std::string file = scratch.File("known.txt");
  RunWarpsan({"replay", "--write-baseline", file, kRacy});
  const Finished failed =
      RunWarpsan({"--require-cuda-init=no", "--baseline", file, "--write-baseline", file, "false"});
  EXPECT_THAT(failed.err, HasSubstr("is not written"));
  RunWarpsan({"--write-baseline", file, "true"});
  EXPECT_THAT(ReadFile(file), HasSubstr("reduce.cu"));
  RunWarpsan({"replay", "--baseline", file, "--write-baseline", file, kFixed});
  EXPECT_THAT(ReadFile(file), Not(HasSubstr("reduce.cu")));
}

TEST_F(Nightly, MergingJoinsRacesAndAddsLaunches) {
  const CheckedRun run =
      Check({"merge", "--html", scratch.File("page"), "--sarif", scratch.File("sarif"), "--junit",
             scratch.File("junit"), Shard({"replay", kRacy}), Shard({"replay", kFixed}),
             Shard({"replay", kRacy}), Shard({"replay", kOther})});
  EXPECT_EQ(run.status, 66);
  EXPECT_THAT(run.err, testing::EndsWith("2 errors, 0 warnings; 4 of 4 launches checked\n"));
  EXPECT_EQ(run.json["reports"][0]["launches"], 2);
  for (const char* name : {"page", "sarif", "junit"}) {
    EXPECT_THAT(ReadFile(scratch.File(name)), HasSubstr("global_write_write.cu")) << name;
  }
}

TEST_F(Nightly, ACleanShardDoesNotCoverForABadOrMissingOne) {
  const std::string clean = Shard({"replay", kFixed});
  EXPECT_EQ(RunWarpsan({"merge", "--shards", "1", clean}).status, 0);
  EXPECT_EQ(RunWarpsan({"merge", "--shards", "2", clean}).status, 125);
  EXPECT_EQ(RunWarpsan({"merge", clean, Shard({"true"})}).status, 125);
  EXPECT_EQ(RunWarpsan({"merge", clean, Shard({"--require-cuda-init=no", "true"})}).status, 0);
  EXPECT_EQ(RunWarpsan({"merge", clean, Shard({"sh", "-c", "exit 7"})}).status, 7);
  WriteFile(scratch.File("cut"), ReadFile(clean).substr(0, 100));
  const Finished damaged = RunWarpsan({"merge", clean, scratch.File("cut")});
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, HasSubstr(scratch.File("cut")));
}

TEST_F(Nightly, AShardFallsShortEvenIfARaceDecidedItsStatus) {
  const std::string in_part = "tests/compatibility/0.1.0/stage_released_early.wsr";
  const std::string strict = Shard({"replay", "--require-complete", in_part});
  EXPECT_EQ(RunWarpsan({"merge", "--baseline", strict, strict}).status, 125);
  const std::string lenient = Shard({"replay", "--allow-incomplete", in_part});
  EXPECT_EQ(RunWarpsan({"merge", "--baseline", strict, lenient}).status, 0);
  const std::string usual = Shard({"replay", in_part});
  EXPECT_EQ(RunWarpsan({"merge", "--baseline", strict, usual}).status, 125);
  EXPECT_EQ(RunWarpsan({"merge", "--allow-incomplete", "--baseline", strict, usual}).status, 0);
}

TEST_F(Nightly, AMergeNamesTheShardWhoseProgramFailed) {
  const std::string failed = Shard({"--require-cuda-init=no", "false"});
  EXPECT_THAT(RunWarpsan({"merge", Shard({"replay", kFixed}), failed}).err,
              HasSubstr(failed + " is of a program that ended with status 1"));
}

TEST_F(Nightly, AShardIsNeitherLostNorCountedTwiceByASlip) {
  const std::string racy = Shard({"replay", kRacy});
  const std::string clean = Shard({"replay", kFixed});
  const std::string before = ReadFile(racy);
  for (const char* slip : {"--json", "--json=", "--html", "--html=", "--log-file", "--baseline="}) {
    EXPECT_EQ(RunWarpsan({"merge", slip, racy, clean}).status, 2) << slip;
    EXPECT_EQ(ReadFile(racy), before) << slip;
  }
  EXPECT_THAT(RunWarpsan({"merge", "--shards", "2", clean, clean}).err, HasSubstr("named twice"));
  const std::string merged = Shard({"merge", clean});
  EXPECT_EQ(RunWarpsan({"merge", "--json", merged, racy, clean}).status, 66);
}

TEST_F(Nightly, AnOptionIsNeverTakenForAnothersValue) {
  for (const char* next : {"--quiet", "-q", "--level=info", "--"}) {
    const Finished run = RunWarpsan({"replay", "--json", next, kRacy});
    EXPECT_EQ(run.status, 2) << next;
    EXPECT_THAT(run.err, HasSubstr("--json needs a value"));
  }
  EXPECT_THAT(RunWarpsan({"--json=", "true"}).err, HasSubstr("the file name is empty"));
  EXPECT_THAT(RunWarpsan({"replay", "--timeout", "5", kRacy}).err,
              HasSubstr("--timeout is no option of this command"));
  EXPECT_THAT(RunWarpsan({"--memory-limit", "1.5G", "true"}).err, HasSubstr("no whole size"));
  EXPECT_EQ(RunWarpsan({"--prefix=", "-c=5", "--require-cuda-init=no", "true"}).status, 0);
}

TEST_F(Nightly, AMergeKnowsEveryKindOfAPair) {
  const std::string shard = Shard({"replay", kRacy});
  const std::string file = scratch.File("races.supp");
  RunWarpsan({"merge", "--write-suppressions", file, Shard({"merge", shard})});
  EXPECT_EQ(RunWarpsan({"replay", "--suppressions", file, kRacy}).status, 0);
  EXPECT_EQ(RunWarpsan({"merge", "--suppressions", file, shard}).status, 0);
  WriteFile(file, "missing-barrier: reduce.cu:23");
  EXPECT_EQ(RunWarpsan({"replay", "--suppressions", file, kRacy}).status, 66);
  EXPECT_EQ(RunWarpsan({"merge", "--suppressions", file, shard}).status, 66);
}

TEST_F(Nightly, ABaselineLosesNoWarningsAndIsNotJoinedByHand) {
  const std::string file = scratch.File("known.txt");
  RunWarpsan({"replay", "--write-baseline", file, kRacy});
  EXPECT_THAT(RunWarpsan({"replay", "--racecheck-detect-level=error", "--baseline", file,
                          "--write-baseline", file, kRacy})
                  .err,
              HasSubstr("would lose the old one's warnings"));
  WriteFile(file, ReadFile(file) + ReadFile(file));
  EXPECT_THAT(RunWarpsan({"replay", "--baseline", file, kRacy}).err,
              HasSubstr(":3: a second baseline starts here"));
}

TEST_F(Nightly, JsonOnStandardOutputStandsAlone) {
  const Finished run = RunWarpsan({"replay", "--tool=racecheck", "--json=/dev/stdout", kRacy});
  EXPECT_TRUE(nlohmann::json::accept(run.out)) << run.out;
}

TEST_F(Nightly, TheCmakePackageAddsACheckedTest) {
  const CtestProject project(
      "warpsan_add_race_test(NAME idle COMMAND echo \"two words\")\n"
      "warpsan_add_race_test(NAME excused COMMAND true OPTIONS --require-cuda-init no)\n",
      "");
  ASSERT_EQ(project.configured().status, 0) << project.configured().err;
  const Finished run = RunProgram(project.Ctest({"-L", "warpsan", "--output-on-failure"}));
  EXPECT_THAT(run.out, HasSubstr("two words\nwarpsan: the command launched no CUDA kernel"));
  EXPECT_THAT(run.out, testing::ContainsRegex("excused [. ]*Passed"));
}

}  // namespace
}  // namespace warpsan
