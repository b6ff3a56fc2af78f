// warpsan replay, on the recordings that tests/cases and the example left on a GPU.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr size_t kVersionOffset = 12;
constexpr size_t kHeaderBytes = 16;

CheckedRun ReplayRacyForm(const std::string& name, const std::string& build = "optimized") {
  return Check({"replay", CaseRun{name, build, "racy"}.recording()});
}

CheckedRun ReplayBytes(const std::string& bytes) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("run.wsr"), bytes);
  return Check({"replay", scratch.File("run.wsr")});
}

TEST(Replay, AReportShowsBothSourceLines) {
  const Finished run = RunWarpsan({"replay", kRacy});
  EXPECT_EQ(run.status, 66);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("warpsan: error: race on shared memory in BlockSum(int const*, "
                                 "int*, bool)  [missing-barrier]\n"));
  EXPECT_THAT(run.err, HasSubstr("at reduce.cu:23\n     23 |       partial[t] += upper;\n"));
  EXPECT_THAT(run.err, HasSubstr("     22 |       const int upper = partial[t + half];\n"));
  EXPECT_THAT(run.err, testing::EndsWith("warpsan: 1 error, 0 warnings; 1 of 1 launch checked\n"));
}

TEST(Replay, OptionsSetTheStatusAndTheColour) {
  EXPECT_EQ(RunWarpsan({"replay", "--require-complete", kFixed}).status, 0);
  EXPECT_EQ(RunWarpsan({"replay", "--error-exitcode=9", kRacy}).status, 9);
  EXPECT_EQ(RunWarpsan({"--error-exitcode", "0", "replay", kRacy}).status, 0);
  EXPECT_THAT(RunWarpsan({"replay", kRacy}).err, Not(HasSubstr("\x1b")));
  EXPECT_THAT(RunWarpsan({"replay", "--color=always", kRacy}).err, HasSubstr("\x1b[1;31merror:"));
}

TEST(Replay, InfoIsCountedAndShownOnRequest) {
  const std::string recording = CaseRun{"same_value", "optimized", "fixed"}.recording();
  const CheckedRun quiet = Check({"replay", recording});
  EXPECT_EQ(quiet.Count("infos"), 1);
  EXPECT_THAT(quiet.Races(), testing::IsEmpty());
  const CheckedRun shown = Check({"replay", "--level", "info", recording});
  EXPECT_THAT(shown.Races(), testing::ElementsAre(testing::StartsWith("info same-value")));
  EXPECT_EQ(shown.status, 0);
}

TEST(Replay, ReportsNameTheKindOfMemory) {
  for (const auto& [name, kind] :
       {std::pair("global_write_write", "device"), std::pair("managed_memory", "managed"),
        std::pair("pinned_memory", "pinned"), std::pair("device_variable", "variable"),
        std::pair("transpose", "shared")}) {
    EXPECT_EQ(ReplayRacyForm(name).json["reports"][0]["memory"]["kind"], kind);
  }
  EXPECT_THAT(ReplayRacyForm("device_variable").err,
              HasSubstr("byte 0 of a 4-byte __device__ variable, cases::device_variable::total"));
}

TEST(Replay, ReportsNameTheCallersAndPutTheUsersFrameFirst) {
  EXPECT_THAT(ReplayRacyForm("inlined_helpers").err, HasSubstr(", inlined at inlined_helpers.cu:"));
  EXPECT_THAT(ReplayRacyForm("generic_pointer", "debug").err,
              HasSubstr("Put(int*, int), called at generic_pointer.cu:"));
  for (const char* build : {"optimized", "debug"}) {
    EXPECT_THAT(ReplayRacyForm("device_variable", build).err,
                testing::ContainsRegex("at device_variable.cu:[0-9]+, through atomicAdd"));
  }
}

TEST(Replay, WhatIsNoRecordingIsRefused) {
  const std::string whole = ReadFile(kFixed);
  for (const std::string& bytes :
       {std::string(), std::string("text\n"), whole.substr(0, kHeaderBytes - 1)}) {
    const CheckedRun run = ReplayBytes(bytes);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("run.wsr is not a warpsan recording"));
  }
  for (const char* path : {"tests/recordings/absent.wsr", "tests/recordings"}) {
    const Finished run = RunWarpsan({"replay", path});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(std::string("cannot read ") + path));
  }
}

TEST(Replay, ANewerRecordingIsRefused) {
  std::string bytes = ReadFile(kFixed);
  bytes.at(kVersionOffset) = 99;
  const CheckedRun run = ReplayBytes(bytes);
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("format version 99"));
  EXPECT_THAT(run.err, HasSubstr("use a newer warpsan"));
}

TEST(Replay, ADamagedRecordingNeverPasses) {
  const std::string whole = ReadFile(kFixed);
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 60; ++round) {
    std::string bytes = whole;
    const size_t place =
        kHeaderBytes + (round < 20 ? round : random() % (whole.size() - kHeaderBytes));
    if (round % 3 == 0) {
      bytes.resize(place);
    } else {
      bytes[place] = static_cast<char>(~bytes[place]);
    }
    const CheckedRun run = ReplayBytes(bytes);
    EXPECT_EQ(run.status, 125) << round;
    EXPECT_THAT(run.err, HasSubstr("run.wsr is damaged: "));
  }
}

TEST(Replay, JoinedRecordingsDoNotPassAsTheFirst) {
  const CheckedRun run = ReplayBytes(ReadFile(kFixed) + ReadFile(kRacy));
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.err, HasSubstr("goes on after the end of the run"));
}

TEST(Replay, AReportThatCannotBeWrittenFailsTheRun) {
  const Finished run = RunWarpsan({"replay", "--json", "/dev/full", kFixed});
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.err, HasSubstr("No space left"));
}

}  // namespace
}  // namespace warpsan
