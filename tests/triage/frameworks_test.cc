// Races in kernels that their user did not write, or wrote in Python: what they are known by, how
// they are grouped, and what is advised.

#include <gmock/gmock.h>

#include <sstream>

#include "host/output/json_format.h"
#include "host/output/json_reader.h"
#include "host/report/printer.h"
#include "host/triage/suppression_writer.h"
#include "tests/triage/triage_fixture.h"

namespace warpsan {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr char kLibtorch[] = "libtorch_cuda.so";
constexpr char kAttention[] =
    "_Z39fmha_cutlassF_f16_aligned_64x64_rf_"
    "sm80N22PyTorchMemEffAttention15AttentionKernelIN7cutlass6half_tENS1_"
    "4arch4Sm80ELb1ELi64ELi64ELi64ELb1ELb1EE6ParamsE";

std::shared_ptr<const HostStack> CalledAt(int line, const std::string& module = kLibtorch) {
  return std::make_shared<HostStack>(HostStack{
      .call = "cudaLaunchKernel",
      .frames = {{.module = kPythonModule, .function = "step", .file = "/app/a.py", .line = line}},
      .library_frames = {{.module = module, .offset = 0x100}}});
}

Frame AtOffset(const std::string& kernel, uint32_t offset) {
  return {.function = kernel, .offset = offset};
}

// The kernel `add`, called at `write`, against the kernel `sin` at `read`.
Report BetweenCalls(int write, int read, uint32_t offset = 0x10) {
  Report race = Race(AtOffset("add", offset), AtOffset("sin", 0x20), HazardKind::kUnorderedStreams);
  race.missing_order = race.kind;
  race.memory.kind = MemoryKind::kDevice;
  for (const int side : {0, 1}) {
    const ReportedQueue queue = {StreamKind::kNonBlocking, side + 1U};
    race.accesses[side].operation = {
        .kernel = side == 0 ? "add" : "sin",
        .launch = {.queue = queue, .stack = CalledAt(side == 0 ? write : read)}};
  }
  return race;
}

Report InKernel(const std::string& kernel, uint32_t offset, const std::string& module = kLibtorch,
                HazardKind kind = HazardKind::kMissingBarrier) {
  Report race = Race(AtOffset(kernel, offset), AtOffset(kernel, 0x400), kind);
  race.kernel = kernel;
  race.launch.stack = CalledAt(7, module);
  return race;
}

class Frameworks : public TriageTest {
 protected:
  std::string TextOf(const std::vector<Report>& races) {
    Judged(races);
    std::ostringstream out;
    Printer(*findings, out, {}).Finish(findings->Summarize(), 0, {});
    return out.str();
  }

  uint64_t NewAgainst(const std::string& baseline, const std::vector<Report>& races) {
    return Judged(races, "", baseline).summary.errors;
  }
};

TEST_F(Frameworks, TheInstructionsOfTwoCallsMakeOneReportThatNamesEachKernelOnce) {
  std::vector<Report> races;
  for (uint32_t offset = 0; offset < 0x100; offset += 0x10)
    races.push_back(BetweenCalls(3, 4, offset));
  EXPECT_THAT(
      TextOf(races),
      testing::StartsWith(
          R"(warpsan: error: race on global memory between a.py:3 and a.py:4  [unordered-streams]
  write of 4 bytes by add at a.py:3
    in launch 0 <<<(1,1,1), (1,1,1)>>>, issued on non-blocking stream 1
      from a.py:3 in step
  read of 4 bytes by sin at a.py:4
    in launch 0 <<<(1,1,1), (1,1,1)>>>, issued on non-blocking stream 2
      from a.py:4 in step
  memory: byte 0 of a 0-byte cudaMalloc allocation
  why: no event or synchronization makes non-blocking stream 2 wait for the launch on non-blocking stream 1
  fix: call b.wait_stream(a) before the launch at a.py:4, where b is its stream and a is that of the launch at a.py:3
  seen 16 times
warpsan: the command launched no)"));
}

TEST_F(Frameworks, ABaselineGoesByCallsAndNotByTheLibrarysOffsets) {
  const std::string baseline = FormatBaseline(Judged({BetweenCalls(3, 4)}));
  EXPECT_THAT(baseline, HasSubstr(" unordered-streams a.py:3 <-> a.py:4\n"));
  EXPECT_EQ(NewAgainst(baseline, {BetweenCalls(3, 4, 0x990)}), 0);
  EXPECT_EQ(NewAgainst(baseline, {BetweenCalls(3, 4), BetweenCalls(8, 9)}), 1);
}

TEST_F(Frameworks, TheUsersKernelsKeepTheirFingerprintAndABaselineStillGoesByCalls) {
  const auto own = [](int write, int read) {
    Report race = BetweenCalls(write, read);
    race.accesses[0].path.frames = {At("/app/k.py", 20)};
    race.accesses[1].path.frames = {At("/app/k.py", 30)};
    return race;
  };
  const RunResult first = Judged({own(3, 4)});
  EXPECT_EQ(first.reports.at(0).fingerprint,
            Judged({Race(At("/app/k.py", 20), At("/app/k.py", 30))}).reports.at(0).fingerprint);
  for (const std::string& baseline : {FormatBaseline(first), FormatJson(first)}) {
    EXPECT_EQ(NewAgainst(baseline, {own(3, 4)}), 0);
    EXPECT_EQ(NewAgainst(baseline, {own(8, 9)}), 1);
  }
}

TEST_F(Frameworks, AStoredBaselineOrSuppressionOfOffsetsStillCoversAllItsCalls) {
  const std::vector<Report> races = {BetweenCalls(3, 4), BetweenCalls(8, 9)};
  const std::string stored =
      "warpsan-baseline 1\n"
      "0123456789abcdef by-place error unordered-streams add+0x10 <-> sin+0x20\n";
  const Summary summary = Judged(races, "", stored).summary;
  EXPECT_EQ(summary.known, 2);
  EXPECT_THAT(summary.fixed, testing::IsEmpty());
  EXPECT_EQ(NewAgainst(stored, {BetweenCalls(3, 4), BetweenCalls(3, 4, 0x990)}), 1);
  EXPECT_EQ(Judged(races, "race: add+0x10 <-> sin+0x20").summary.suppressed, 2);
}

TEST_F(Frameworks, TheKernelsOfAGraphAreToldApartThoughTheyHaveOneCall) {
  const auto in_graph = [](const std::string& kernel, uint32_t node) {
    Report race = BetweenCalls(5, 5);
    race.accesses[0].operation->kernel = kernel;
    race.accesses[0].operation->launch.queue->node = {1, 1, {node}};
    race.accesses[1].operation->launch.queue->node = {1, 1, {9}};
    return race;
  };
  const RunResult first = Judged({in_graph("add", 1)});
  const std::vector<Report> later = {in_graph("add", 2), in_graph("mul", 3)};
  EXPECT_EQ(NewAgainst(FormatBaseline(first), later), 1);
  EXPECT_EQ(Judged(later, FormatSuppressions(first)).summary.errors, 1);
}

TEST_F(Frameworks, AGeneratedFilesNameAndKernelsNumberMakeNoRaceNew) {
  const auto generated = [&](char letter, const std::string& kernel, const std::string& store) {
    const std::string file = Saved("c" + std::string(51, letter) + ".py",
                                   "def " + kernel + "(p):\n  " + store + "\n  tl.load(p)\n");
    return Race(At(file, 2, kernel), At(file, 3, kernel));
  };
  const std::string baseline = FormatBaseline(Judged({generated('a', "fused_0", "tl.store(p)")}));
  EXPECT_EQ(NewAgainst(baseline, {generated('b', "fused_12", "tl.store(p)"),
                                  generated('c', "fused_3", "tl.store(p)")}),
            0);
  EXPECT_EQ(NewAgainst(baseline, {generated('d', "fused_0", "tl.store(p + 1)")}), 1);
  EXPECT_EQ(NewAgainst(baseline, {generated('e', "other_0", "tl.store(p)")}), 1);
}

TEST_F(Frameworks, WithoutLinesAKernelHasOneReportOfEachKindAndLosesNoPair) {
  const std::vector<Report> races = {
      InKernel("getrf", 0x30), InKernel("getrf", 0x10), InKernel("getrf", 0x20),
      InKernel("getrf", 0x40, kLibtorch, HazardKind::kUnsynchronizedBlocks),
      InKernel("potrf", 0x10)};
  const std::string text = TextOf(races);
  EXPECT_THAT(text, HasSubstr(" at offset 0x10\n"));
  EXPECT_THAT(text, HasSubstr("  also: 2 more pairs of accesses in this kernel, which --json"));
  EXPECT_THAT(text, HasSubstr("warpsan: 3 errors, 0 warnings;"));

  const RunResult result = Judged(races);
  const std::string json = FormatJson(result);
  for (const std::string& baseline : {FormatBaseline(result), json}) {
    EXPECT_EQ(NewAgainst(baseline, races), 0);
    EXPECT_EQ(NewAgainst(baseline, {InKernel("getrf", 0x10), InKernel("getrf", 0x50)}), 1);
  }
  EXPECT_EQ(Judged(races, FormatSuppressions(result)).summary.errors, 0);
  Start().Merge(ParseJsonReport(json).value());
  RunResult merged = findings->Result(Level::kWarning);
  merged.shards = 0;
  EXPECT_EQ(FormatJson(merged), json);
}

TEST_F(Frameworks, APairThatJoinsAPrintedReportIsNotPrinted) {
  std::ostringstream out;
  Printer printer(Start(), out, {.limit = 1});
  for (const uint32_t offset : {0x10, 0x20}) {
    findings->Add(InKernel("getrf", offset));
    findings->Add(InKernel("potrf", offset));
    printer.CatchUp();
  }
  printer.Finish(findings->Summarize(), 0, {});
  EXPECT_EQ(out.str().find("warpsan: error"), out.str().rfind("warpsan: error"));
  EXPECT_THAT(out.str(), HasSubstr("warpsan: 1 more report would be shown"));
}

TEST_F(Frameworks, OnlyThoseWhoBuiltTheKernelAreToldHowToChangeIt) {
  Report library = InKernel("index_put", 0x10, "libcublasLt.so.13");
  library.memory.kind = MemoryKind::kDevice;
  library.accesses[0].caveats.lacks_ptx = library.accesses[1].caveats.lacks_ptx = true;
  const std::string text = TextOf({library});
  EXPECT_THAT(text, HasSubstr("fix: check that the call at a.py:7 has no output that overlaps"));
  EXPECT_THAT(text, Not(testing::ContainsRegex("lineinfo|__sync")));

  Report installed = InKernel("attention", 0x10, "flash_attn.so");
  HostStack stack = *installed.launch.stack;
  stack.library_frames[0].installed = true;
  installed.launch.stack = std::make_shared<HostStack>(stack);
  EXPECT_THAT(TextOf({installed}), Not(HasSubstr("lineinfo")));
  EXPECT_THAT(TextOf({InKernel("own", 0x10, "extension.so")}),
              testing::ContainsRegex("__syncthreads.*nvcc -lineinfo"));
}

TEST_F(Frameworks, AListedRaceOfALibraryGetsOneLineUnlessTheListIsOff) {
  const std::vector<Report> races = {
      InKernel(kAttention, 0x10), InKernel(kAttention, 0x20),
      InKernel(
          "_Z18sgemm_largek_lds64ILb0ELb0ELi5ELi5ELi4ELi4ELi4ELi32EEvPfPKfS2_iiiiiiS2_S2_ffiiPiS3_",
          0x10, "libcublas.so.13", HazardKind::kMissingAcquire)};
  const std::string text = TextOf(races);
  EXPECT_THAT(text, testing::StartsWith("warpsan: 2 known races inside libraries, which --report"));
  EXPECT_THAT(text, HasSubstr("warpsan: 0 errors, 0 warnings;"));

  const std::string json = FormatJson(Judged(races));
  Start().Merge(ParseJsonReport(json).value());
  EXPECT_EQ(findings->Summarize().library_races, 2);

  const auto without_list = Triage::Load({}, std::nullopt, /*lists_library_races=*/false).value();
  Start().UseTriage(*without_list);
  findings->Add(races[0]);
  EXPECT_EQ(findings->Summarize().errors, 1);
}

TEST_F(Frameworks, TheListHidesNoRaceThatACallerCanCause) {
  Report overlap = InKernel(kAttention, 0x10);
  overlap.memory.kind = MemoryKind::kDevice;
  Report missing_wait = BetweenCalls(3, 4);
  missing_wait.accesses[1].operation->kernel = kAttention;
  for (const Report& race : {overlap, missing_wait, InKernel(kAttention, 0x10, "own_copy.so")}) {
    EXPECT_EQ(Judged({race}).summary.errors, 1);
  }
  EXPECT_THAT(ErrorOf("race: memory=local"), HasSubstr("memory= takes shared or global"));
  EXPECT_THAT(ErrorOf("race: call=a.py"), HasSubstr("call= takes FILE:LINE"));
}

TEST_F(Frameworks, ATritonKernelIsAdvisedInTriton) {
  const auto advice = [&](HazardKind kind, Relation relation, bool has_link, const char* module) {
    Report race = Race(At("/app/k.py", 10), At("/app/k.py", 11), kind);
    race.relation = relation;
    race.launch.stack = CalledAt(7, module);
    if (has_link)
      race.link = {{.path = {{At("/app/k.py", 20)}}}, {.path = {{At("/app/k.py", 21)}}}};
    return Judged({race}).reports.at(0).fix;
  };
  const char* const triton = "__triton_launcher.so";
  EXPECT_EQ(advice(HazardKind::kMissingBarrier, Relation::kSameBlock, false, triton),
            "call tl.debug_barrier() between k.py:10 and k.py:11");
  EXPECT_THAT(advice(HazardKind::kUnsynchronizedBlocks, Relation::kOtherBlock, false, triton),
              HasSubstr("tl.atomic_add"));
  EXPECT_THAT(
      advice(HazardKind::kMissingRelease, Relation::kOtherBlock, true, triton),
      HasSubstr(R"(signal at k.py:20 with an atomic, such as tl.atomic_xchg, that has sem=)"));
  EXPECT_THAT(advice(HazardKind::kMissingBarrier, Relation::kSameBlock, false, "numba.so"),
              Not(HasSubstr("tl.")));
}

}  // namespace
}  // namespace warpsan
