// From findings to text, JSON and the exit status.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "host/output/json_format.h"
#include "host/report/exit_status.h"
#include "host/report/findings.h"
#include "host/report/printer.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

ReportedAccess AccessAt(Operation operation, int line) {
  return {.type = MakeAccessType(operation, 2, InstructionTraits()),
          .block = {3, 0, 0},
          .thread = {77, 0, 0},
          .path = {.frames = {{.function = "sum()", .file = "/absent/sum.cu", .line = line}}}};
}

Report Race(HazardKind kind = HazardKind::kMissingBarrier) {
  return {.kind = kind,
          .relation = Relation::kSameBlock,
          .kernel = "_Z3sumPfi",
          .accesses = {AccessAt(Operation::kLoad, 18), AccessAt(Operation::kStore, 41)},
          .memory = {.kind = MemoryKind::kDevice, .offset = 1844, .allocation_size = 4096},
          .launch = {.number = 5, .grid = {8, 1, 1}, .block = {128, 1, 1}},
          .count = 508,
          .launches = 1};
}

class ReportTest : public testing::Test {
 protected:
  std::string Text() {
    printer.Finish(findings.Summarize(), 0, {});
    return out.str();
  }

  nlohmann::json Json() const {
    return nlohmann::json::parse(FormatJson(findings.Result(Level::kWarning)));
  }

  int Status(int program_status = 0, const ExitPolicy& policy = {}) const {
    return ExitStatus(findings.Summarize(), program_status, policy);
  }

  Findings findings{SourceFiles({})};
  std::ostringstream out;
  Printer printer{findings, out, {}};
};

TEST_F(ReportTest, APairOfLinesMakesOneReportWhateverItsOrderAndKernel) {
  Report again = Race();
  std::swap(again.accesses[0], again.accesses[1]);
  again.kernel = "other";
  findings.Add(Race());
  findings.Add(again);
  findings.AddLaunch("sum", {});
  EXPECT_EQ(Text(),
            R"text(warpsan: error: race on global memory in sum(float*, int)  [missing-barrier]
  write of 4 bytes by block (3,0,0) thread (77,0,0) at sum.cu:41
  read of 4 bytes by block (3,0,0) thread (77,0,0) at sum.cu:18
  memory: byte 1,844 of a 4,096-byte cudaMalloc allocation
  why: the threads are in different warps, and no barrier lies between the accesses
  fix: call __syncthreads() on every path between sum.cu:41 and sum.cu:18, where the whole block reaches it
  seen 1,016 times in 2 launches, first in launch 5 <<<(8,1,1), (128,1,1)>>>
warpsan: 1 error, 0 warnings; 1 of 1 launch checked
)text");
}

TEST_F(ReportTest, APrintedReportReturnsOnlyIfItsLevelRises) {
  findings.Add(Race(HazardKind::kMissingWarpSync));
  printer.CatchUp();
  findings.Add(Race());
  printer.CatchUp();
  findings.Add(Race());
  findings.Add(Race(HazardKind::kSameValue));
  EXPECT_THAT(Text(), testing::MatchesRegex(
                          "warpsan: warning: [^!]*warpsan: error: [^!]*warpsan: in all, "
                          "sum.cu:41 against sum.cu:18 was seen 1,016 times in 2 launches\n[^!]*"));
  EXPECT_EQ(Json()["summary"]["errors"], 1);
  EXPECT_EQ(Json()["summary"]["warnings"], 0);
}

TEST_F(ReportTest, APrintedReportIsCorrectedIfItsKindWorsens) {
  findings.Add(Race());
  printer.CatchUp();
  findings.Add(Race(HazardKind::kUnsynchronizedBlocks));
  EXPECT_THAT(Text(), HasSubstr("warpsan: at worst, sum.cu:41 against sum.cu:18 is "
                                "unsynchronized-blocks; give each block its own elements"));
}

TEST_F(ReportTest, DeepCallsAreShortenedInTextAndWholeInJson) {
  Report report = Race();
  std::vector<Frame>& frames = report.accesses[1].path.frames = {};
  for (int line = 1; line <= 12; ++line) frames.push_back({"f()", "deep.h", line, 0, true});
  findings.Add(report);
  EXPECT_THAT(Text(), HasSubstr("inlined at deep.h:4, and 8 frames further out at deep.h:12\n"));
  EXPECT_EQ(Json()["reports"][0]["accesses"][0]["frames"].size(), 12);
}

TEST_F(ReportTest, WithoutLinesThereAreOffsetsAndOneHint) {
  for (const uint32_t offset : {0x1a0, 0x2b0}) {
    Report report = Race();
    report.accesses[1].path.frames = {{.function = "sum()", .offset = offset}};
    findings.Add(report);
  }
  const std::string text = Text();
  EXPECT_THAT(text, HasSubstr("at sum()+0x1a0\n")) << "it is not the kernel";
  EXPECT_THAT(text, HasSubstr("-lineinfo"));
  EXPECT_EQ(text.find("-lineinfo"), text.rfind("-lineinfo"));
  EXPECT_TRUE(Json()["reports"][0]["accesses"][0]["frames"][0]["line"].is_null());
}

TEST_F(ReportTest, UsersTextStaysText) {
  const std::string odd = "\x1b[2J\n\"%s{}\xc2\x9b\xff\xc3\xa9";
  Report report = Race();
  report.kernel = report.memory.variable = report.accesses[1].path.frames[0].file = odd;
  report.memory.kind = MemoryKind::kVariable;
  findings.Add(report);
  findings.AddLaunch(odd, {Gap::kConditionalNode});
  findings.AddFailure(odd);
  const std::string text = Text();
  EXPECT_THAT(text, HasSubstr("\\x1b[2J\\x0a\"%s{}\\xc2\\x9b\xff\xc3\xa9"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(text, Not(HasSubstr("\xc2\x9b")));
  EXPECT_EQ(Json()["reports"][0]["accesses"][0]["frames"][0]["file"],
            "\x1b[2J\n\"%s{}\xc2\x9b\xef\xbf\xbd\xc3\xa9");
}

TEST_F(ReportTest, HostNamesStayText) {
  const std::string odd = "\x1b[2J\n";
  const auto stack = std::make_shared<HostStack>(
      HostStack{odd, {{.module = odd}, {.function = odd, .file = odd, .line = 1}}});
  Report report = Race(HazardKind::kUnorderedStreams);
  report.accesses[0].operation = {.kernel = odd, .launch = {.stack = stack, .test = odd}};
  report.accesses[1].operation = {.kind = OperationKind::kCopy, .launch = {.stack = stack}};
  report.memory.allocated_at = stack;
  findings.Add(report);
  const std::string text = Text() + TextFormat(false).Launch(odd, {}, {});
  EXPECT_THAT(text, HasSubstr("write by \\x1b[2J\\x0a at"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_EQ(Json()["reports"][0]["accesses"][0]["issued"]["stack"]["call"], odd);
}

TEST_F(ReportTest, UncomparedOperationsMakeARunIncomplete) {
  findings.AddLaunch("a", {});
  EXPECT_EQ(Status(0, {.require_complete = true}), 0);
  findings.AddUncompared(2);
  EXPECT_EQ(Status(), 125);
  EXPECT_THAT(Text(),
              HasSubstr("1 of 1 launch checked; 2 operations not compared with all others"));
  EXPECT_EQ(Json()["summary"]["uncompared"], 2);
}

TEST(Limits, EachFailsTheRunOfALaunchThatMeetsIt) {
  for (const Gap gap : {Gap::kManyMbarriers, Gap::kSearchLimit, Gap::kMemoryLimit, Gap::kReadShadow,
                        Gap::kLateWrite, Gap::kTooLong, Gap::kTooManyBlocks}) {
    Findings findings((SourceFiles({})));
    findings.AddLaunch("whole", {});
    findings.AddLaunch("limited", {gap});
    EXPECT_EQ(ExitStatus(findings.Summarize(), 0, {}), 125) << InfoOf(gap).name;
  }
}

TEST_F(ReportTest, AnUndecidedPairMakesARunIncomplete) {
  findings.AddLaunch("a", {});
  findings.AddUndecided(KeyOf(Race()));
  EXPECT_EQ(Status(), 0);
  EXPECT_EQ(Status(0, {.require_complete = true}), 125);
  EXPECT_EQ(Json()["summary"]["undecided"], 1);
}

TEST_F(ReportTest, JsonIsVersionedAndHasBothAccesses) {
  findings.Add(Race());
  const nlohmann::json json = Json();
  EXPECT_EQ(json["format"], "warpsan-report");
  EXPECT_EQ(json["version"], 1);
  const nlohmann::json& report = json["reports"][0];
  EXPECT_EQ(report["kernel"]["name"], "sum(float*, int)");
  EXPECT_EQ(report["accesses"][0]["operation"], "write");
  EXPECT_EQ(report["accesses"][1]["frames"][0]["line"], 18);
  EXPECT_EQ(report["accesses"][1]["thread"], nlohmann::json({77, 0, 0}));
  EXPECT_EQ(report["memory"]["allocation_size"], 4096);
}

TEST_F(ReportTest, TheSummaryAccountsForEveryLaunch) {
  findings.AddLaunch("a", {});
  findings.AddLaunch("b", {Gap::kMbarriers});
  findings.AddLaunch("b", {Gap::kMbarriers});
  findings.AddLaunch("c", {Gap::kConditionalNode});
  EXPECT_EQ(
      Text(),
      "warpsan: checked in part: b, 2 launches: its mbarriers cannot be followed\n"
      "warpsan: not checked: c, 1 launch: the body of a graph's conditional node is not checked\n"
      "warpsan: a race may hide in what was not checked, so the run fails. To accept that, pass "
      "--allow-incomplete, or add to a file of --suppressions:\n"
      "  incomplete: reason=mbarriers\n"
      "  incomplete: reason=conditional-node\n"
      "warpsan: 0 errors, 0 warnings; 1 of 4 launches checked, 2 in part, 1 not at all\n");
}

TEST_F(ReportTest, TheExitStatusIsTheFirstThatMatches) {
  findings.ExcuseAllGaps();
  findings.AddLaunch("a", {Gap::kConditionalNode});
  EXPECT_EQ(Status(), 125);
  findings.AddLaunch("b", {});
  findings.Add(Race(HazardKind::kSameValue));
  EXPECT_EQ(Status(), 0);
  EXPECT_EQ(Status(0, {.require_complete = true}), 125);
  findings.AddLaunch("c", {Gap::kMemoryLimit});
  EXPECT_EQ(Status(), 125);
  findings.Add(Race(HazardKind::kMissingWarpSync));
  EXPECT_EQ(Status(), 66);
  EXPECT_EQ(Status(0, {.race_status = 1}), 1);
  EXPECT_EQ(Status(0, {.race_status = 0}), 125);
  EXPECT_EQ(Status(139), 139);
}

}  // namespace
}  // namespace warpsan
