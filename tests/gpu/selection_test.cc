// racecheck's options on what to check, and its users' command lines.

#include <gmock/gmock.h>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

using GpuSelection = GpuTest;

// The racy kernels of three_kernels.cu that were reported, and in how many launches.
std::string Reported(const CheckedRun& run) {
  std::map<std::string, int> launches;
  for (const nlohmann::json& report : run.json.at("reports")) {
    const std::string name = report.at("kernel").at("name");
    launches[name.find("Alpha") != std::string::npos ? "Alpha" : "Beta"] = report.at("launches");
  }
  std::string text;
  for (const auto& [name, count] : launches) text += name + std::to_string(count);
  return text;
}

struct Choice {
  std::vector<std::string> options;
  const char* reported;
  int checked;
  int status;
};

class GpuChoice : public GpuTest, public testing::WithParamInterface<Choice> {};

TEST_P(GpuChoice, ChecksJustWhatIsAskedForAndCountsTheRest) {
  const CheckedRun run = CheckProgram("three_kernels", "racy", GetParam().options);
  EXPECT_EQ(Reported(run), GetParam().reported) << run.err;
  EXPECT_EQ(run.Count("checked"), GetParam().checked) << run.err;
  EXPECT_EQ(run.Count("not_checked"), 15 - GetParam().checked);
  EXPECT_THAT(run.Gaps(), testing::IsSubsetOf({"filtered"}));
  EXPECT_EQ(run.status, GetParam().status);
  EXPECT_THAT(run.json.at("summary").at("failures"), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(
    , GpuChoice,
    testing::ValuesIn(std::vector<Choice>{
        {{}, "Alpha5Beta5", 15, 66},
        {{"--kernel-name", "kns=Alpha"}, "Alpha5", 5, 66},
        {{"--kernel-name=kne=_ZN5cases13three_kernels4BetaEPii"}, "Beta5", 5, 66},
        {{"--kernel-name-exclude", "kns=Alpha,kns=Beta"}, "", 5, 0},
        {{"--kernel-name", "regex=[lm]{1,2}[pa]h?a?E", "--kernel-name-exclude", "kns=Gamma"},
         "Alpha5",
         5,
         66},
        {{"--kernel-name", "kns=Nothing"}, "", 0, 125},
        {{"--kernel-name", "kns=Nothing", "--require-cuda-init", "no"}, "", 0, 0},
        {{"--launch-skip", "1", "--launch-count=2"}, "Beta1", 2, 66},
        {{"-s", "7", "-c", "3"}, "Alpha1Beta1", 3, 66},
        {{"--kernel-name", "kns=Beta", "-s", "1", "-c", "3"}, "Beta3", 3, 66}}),
    [](const auto& choice) { return std::to_string(choice.index); });

TEST_F(GpuSelection, AFilterDoesNotPartKernelsThatWaitOnEachOther) {
  for (const char* filter : {"kns=PlayILi0E", "kns=PlayILi1E"}) {
    const CheckedRun run = CheckProgram("wait_on_each_other", "fixed", {"--kernel-name", filter});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.Count("launches"), 2);
  }
}

TEST_F(GpuSelection, AKernelThatIsLeftOutDoesNotWaitForABusyGpu) {
  const CheckedRun run = CheckProgram("busy_gpu", "fixed", {"--kernel-name-exclude", "kns=Mark"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("not_checked"), 1);
}

TEST_F(GpuSelection, ManyThreadsAndContextsShareOneCount) {
  const CheckedRun run = CheckProgram("busy_host", "racy", {"-s", "1000", "-c", "5000"});
  EXPECT_EQ(run.status, 66) << run.err;
  EXPECT_THAT(run.Gaps(), testing::ElementsAre("filtered")) << run.err;
  // A thread that was let through as skipped may use up one of the count.
  EXPECT_THAT(run.Count("checked"), testing::AllOf(testing::Gt(4950), testing::Le(5000)));
}

TEST_F(GpuSelection, PyTorchComputesTheSameWhilePatchesComeAndGo) {
  const std::vector<std::string> script = {"env", "python3", "tests/programs/train_step.py"};
  const Finished alone = RunProgram(script);
  if (LacksAPackage(alone)) GTEST_SKIP() << alone.err;
  std::vector<std::string> arguments = {
      "--kernel-name-exclude", "kns=gemm,kns=Fill", "-s", "15", "-c", "20"};
  arguments.insert(arguments.end(), script.begin(), script.end());
  const CheckedRun run = Check(arguments);
  EXPECT_EQ(run.out, alone.out);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("checked") + run.Count("checked_in_part"), 20) << run.err;
}

TEST_F(GpuSelection, ProcessesThatAreLeftOutAreCounted) {
  const auto check = [](std::vector<std::string> options) {
    options.insert(options.end(), {"sh", "-c", R"("$0" && exec "$1" runtime_calls fixed)",
                                   Built("examples/reduce"), Built("tests/bin/programs")});
    return Check(options);
  };
  const CheckedRun root = check({"--target-processes", "application-only"});
  EXPECT_EQ(root.status, 0) << root.err;
  EXPECT_EQ(root.Count("unchecked_processes"), 1);
  const CheckedRun named = check({"--target-processes-filter", "other,regex:^red"});
  EXPECT_EQ(named.status, 66) << named.err;
  EXPECT_EQ(named.Count("launches"), 1);
  EXPECT_EQ(check({"--target-processes-filter=programs", "--require-complete"}).status, 125);
}

TEST_F(GpuSelection, CommandLinesWrittenForRacecheckRunAsTheyAre) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("none.xml"), "<?xml version=\"1.0\"?>\n<ComputeSanitizerOutput/>\n");
  const std::vector<std::pair<std::string, int>> lines = {
      {"--tool racecheck --force-blocking-launches --kernel-name-exclude kns=nvcomp,kns=zstd "
       "--track-stream-ordered-races all --error-exitcode=1",
       1},
      {"--tool racecheck --suppressions " + scratch.File("none.xml") +
           " --check-device-heap yes --check-bulk-copy yes --check-exit-code yes "
           "--check-warpgroup-mma yes --error-exitcode 1 --nvtx true",
       1},
      {"--tool=racecheck --racecheck-num-workers=4 --launch-timeout=120", 66}};
  for (const auto& [line, status] : lines) {
    const auto run = [&](const char* form) {
      return RunProgram({"sh", "-c", "\"$0\" " + line + " \"$1\" " + form, Built("bin/warpsan"),
                         Built("examples/reduce")});
    };
    const Finished racy = run("");
    EXPECT_EQ(racy.status, status) << racy.err;
    EXPECT_THAT(racy.out, HasSubstr("RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)"));
    const Finished fixed = run("--fixed");
    EXPECT_EQ(fixed.status, 0) << fixed.err;
    EXPECT_THAT(fixed.out, HasSubstr("RACECHECK SUMMARY: 0 hazards"));
  }
}

}  // namespace
}  // namespace warpsan
