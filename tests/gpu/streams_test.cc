// Whole programs on a GPU: kinds of memory, contexts, graphs that cannot be followed, and PyTorch's
// streams.

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using GpuStreams = GpuTest;

TEST_F(GpuStreams, ReportsNameEachKindOfMemoryAndWhereItWasAllocated) {
  const CheckedRun run = ExpectRacesAndACleanFix("memory_kinds");
  std::vector<std::string> kinds;
  for (const nlohmann::json& report : run.json.at("reports")) {
    const nlohmann::json& memory = report.at("memory");
    kinds.push_back(memory.at("kind"));
    if (kinds.back() == "variable") continue;
    EXPECT_THAT(memory.at("allocated_at").dump(), HasSubstr("memory_kinds.cu")) << run.err;
  }
  EXPECT_THAT(kinds, testing::UnorderedElementsAre("device", "managed", "pinned", "pinned", "pool",
                                                   "virtual", "variable"));
}

TEST_F(GpuStreams, ReportsNameExternalMemory) {
  const CheckedRun run = CheckProgram("external_memory", "racy");
  if (run.out.starts_with("cannot import")) GTEST_SKIP() << run.out;
  ASSERT_EQ(run.Races(), RacesOf("external_memory")) << run.err;
  EXPECT_EQ(run.json["reports"][0]["memory"]["kind"], "external");
  EXPECT_THAT(run.Gaps(), ElementsAre("other-process"));
}

TEST_F(GpuStreams, AResetEndsAllWorkAndMemory) { ExpectRacesAndACleanFix("device_reset"); }

TEST_F(GpuStreams, ContextsAreComparedWithEachOther) {
  EXPECT_THAT(ExpectRacesAndACleanFix("two_contexts").err, HasSubstr(" of context 2"));
}

TEST_F(GpuStreams, AContextIsOrderedOnlyAsPromised) { ExpectRacesAndACleanFix("context_orders"); }

TEST_F(GpuStreams, AWaitThatIsNotPromisedHappensAndGetsAnInfo) {
  const Finished alone = RunProgram({Built("tests/bin/programs"), "implicit_waits", "fixed"});
  EXPECT_EQ(alone.status, 0) << alone.out;
  const CheckedRun run = CheckProgram("implicit_waits", "fixed", {"--level", "info"});
  EXPECT_EQ(run.status, 0) << run.err;
  ASSERT_EQ(run.Races(), RacesOf("implicit_waits")) << run.err;
  EXPECT_EQ(run.json["reports"][0]["count"], std::ranges::count(alone.out, '\n')) << run.err;
}

TEST_F(GpuStreams, ACallThatIsNotFollowedIsNamed) {
  const CheckedRun run = CheckProgram("unknown_call", "fixed");
  EXPECT_EQ(run.status, 125) << run.err;
  EXPECT_THAT(run.err, HasSubstr("not checked: cuMemDiscardBatchAsync: what it does"));
}

TEST_F(GpuStreams, AGraphMaySpanContexts) {
  EXPECT_EQ(ExpectRacesAndACleanFix("graph_two_contexts").Count("checked"), 4);
}

TEST_F(GpuStreams, GraphsStillShareTheirMemory) {
  const CheckedRun run = CheckProgram("graph_memory", "fixed", {"--require-complete"});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(GpuStreams, UncommonCallsOrderToo) {
  const CheckedRun run = ExpectRacesAndACleanFix("rare_orders");
  std::vector<int> counts;
  for (const nlohmann::json& pair : run.Pairs()) counts.push_back(pair.at("count"));
  EXPECT_THAT(counts, testing::UnorderedElementsAre(6, 1)) << "one is a graph's launch\n"
                                                           << run.err;
}

TEST_F(GpuStreams, TheDefaultStreamMayBePerThread) {
  const std::string program = Built("tests/bin/programs_per_thread");
  const CheckedRun racy = Check({program, "per_thread_default", "racy"});
  EXPECT_EQ(racy.Races(), RacesOf("per_thread_default")) << racy.err;
  const CheckedRun fixed = Check({"--require-complete", program, "per_thread_default", "fixed"});
  EXPECT_EQ(fixed.status, 0) << fixed.err;
}

TEST_F(GpuStreams, APolledFlagLeavesUndecidedWhatAWaitValueOrders) {
  const CheckedRun racy = CheckProgram("flag_between_streams", "racy");
  EXPECT_EQ(racy.Races(), RacesOf("flag_between_streams")) << racy.err;
  const CheckedRun fixed = CheckProgram("flag_between_streams", "fixed");
  EXPECT_EQ(fixed.status, 125) << fixed.err;
  EXPECT_EQ(fixed.Count("undecided"), 1) << fixed.err;
}

TEST_F(GpuStreams, AModuleIsCheckedEachTimeItIsLoaded) {
  const CheckedRun run = CheckProgram("module_reload", "racy");
  ASSERT_THAT(run.Races(), ElementsAre(StartsWith("error unsynchronized-blocks"))) << run.err;
  EXPECT_EQ(run.json["reports"][0]["launches"], 4);
  EXPECT_EQ(run.json["reports"][0]["memory"]["variable"], "slots");
  EXPECT_EQ(CheckProgram("module_reload", "fixed", {"--require-complete"}).status, 0);
}

TEST_F(GpuStreams, TheBodiesOfConditionalNodesAreCountedAsNotChecked) {
  const CheckedRun run = CheckProgram("conditional_graph", "fixed");
  EXPECT_EQ(run.status, 125) << run.err;
  EXPECT_EQ(run.Count("checked"), 4) << run.err;
  EXPECT_THAT(run.Gaps(), ElementsAre("conditional-node"));
}

TEST_F(GpuStreams, NodesAreToldApartAfterUpdatesAndBesideAConditionalNode) {
  const CheckedRun run = CheckProgram("graph_updates", "fixed", {"--allow-incomplete"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("checked"), 20) << run.err;
  EXPECT_THAT(run.Gaps(), ElementsAre("conditional-node"));
}

TEST_F(GpuStreams, GraphsThatTheDeviceLaunchesAreCountedAsNotChecked) {
  const CheckedRun run = CheckProgram("device_graph", "fixed", {"--allow-incomplete"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.Races(), IsEmpty());
  EXPECT_GT(run.Count("not_checked"), 0) << run.err;
}

CheckedRun CheckTorch(const std::string& mode) {
  return Check({"env", "python3", "-B", "tests/programs/torch_streams.py", mode});
}

class GpuTorchStreams : public GpuTest, public testing::WithParamInterface<std::string> {};

TEST_P(GpuTorchStreams, IsSilent) {
  const CheckedRun run = CheckTorch(GetParam());
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  EXPECT_THAT(run.out, HasSubstr(GetParam() + " is right"));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.Count("not_checked") + run.Count("undecided") + run.Count("uncompared"), 0)
      << run.err;
}

INSTANTIATE_TEST_SUITE_P(, GpuTorchStreams,
                         testing::Values("side_streams", "pinned_copies", "graphed_step"),
                         [](const auto& instance) { return instance.param; });

TEST_F(GpuStreams, ADroppedWaitInPyTorchIsFound) {
  const CheckedRun run = CheckTorch("dropped_wait");
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  EXPECT_EQ(run.status, 66) << run.err;
  EXPECT_THAT(run.Races(), testing::Each(StartsWith("error unordered-streams")));
  EXPECT_THAT(run.err, HasSubstr("doubled = source * 2"));
  EXPECT_THAT(run.err, HasSubstr("source = torch.full("));
  EXPECT_THAT(run.err, HasSubstr("wait_stream"));
  EXPECT_THAT(run.err, testing::Not(HasSubstr("-lineinfo")));
}

TEST_F(GpuStreams, TheAutogradThreadsWorkLeadsToBackward) {
  const CheckedRun run = CheckTorch("early_gradient_read");
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  EXPECT_EQ(run.status, 66) << run.err;
  EXPECT_THAT(run.err, HasSubstr("| " + std::string(8, ' ') + "loss.backward()\n"));
}

}  // namespace
}  // namespace warpsan
