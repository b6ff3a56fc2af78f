#include "tests/output/samples.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace warpsan {
namespace {

ReportedAccess Access(Operation operation, uint32_t thread, int line, const std::string& text) {
  const std::string source = "tile[t] = " + std::to_string(line) + ";" + text;
  return {.type = MakeAccessType(operation, 2, Via::kThread),
          .block = {3, 0, 0},
          .thread = {thread, 0, 0},
          .path = {{{"step" + text, "/src/sum" + text + ".cu", line, 16, true},
                    {"sum" + text, "/other/main.cu", 7, 16}},
                   {{"load" + text, "/cuda/atomic", 9, 16, true}}},
          .source = source,
          .excerpt = {line - 1, {"// Before." + text, source, "// After."}}};
}

}  // namespace

std::string HostileText() {
  using std::string_literals::operator""s;
  return "<img src=x onerror=alert(1)></code></svg>\"'&amp;]]><!--{0}[a](1)\\\x1b[31m\r\n\0"
         "\xEF\xBF\xBE\xFF\xC3(\xED\xA0\x80 \xC3\xA9"s;
}

Report SampleRace(const std::string& text) {
  const auto stack = std::make_shared<HostStack>(HostStack{
      "cudaLaunchKernel" + text,
      {{"app", 64, "main" + text, "/src/main" + text + ".cc", 12}, {"libc" + text, 128}}});
  return {
      .kind = HazardKind::kMissingBarrier,
      .relation = Relation::kSameBlock,
      .kernel = text.empty() ? "_Z3sumPfi" : "sum" + text,
      .accesses = {Access(Operation::kStore, 77, 41, text), Access(Operation::kLoad, 0, 18, text)},
      .memory = {.kind = MemoryKind::kVariable,
                 .address = 0xffff'ffff'ffff'fff0,
                 .offset = 4,
                 .allocation_size = 64,
                 .variable = "table" + text,
                 .allocated_at = stack},
      .launch = {100, 5, {8, 1, 1}, {128, 1, 1}, ReportedQueue(), stack, "test_sum" + text},
      .why = "no barrier lies between them" + text,
      .fix = "add one" + text,
      .count = 9,
      .launches = 2,
      .fingerprint = "0123456789abcdef"};
}

RunResult RunWith(std::vector<Report> reports) {
  RunResult result = {.reports = std::move(reports), .summary = {.checked = 1}};
  Summary& summary = result.summary;
  for (const Report& report : result.reports) {
    ++(report.standing == Standing::kKnown        ? summary.known
       : report.standing == Standing::kSuppressed ? summary.suppressed
       : report.level() == Level::kError          ? summary.errors
       : report.level() == Level::kWarning        ? summary.warnings
                                                  : summary.infos);
  }
  result.exit_status = summary.errors + summary.warnings > 0 ? 66 : 0;
  return result;
}

RunResult FullRun(const std::string& text) {
  const Report race = SampleRace(text);
  Report linked = race;
  linked.kind = HazardKind::kUnsharedAcquire;
  linked.standing = Standing::kKnown;
  linked.link = {{{3, 0, 0}, {0, 0, 0}, race.accesses[0].path},
                 {{4, 0, 0}, {1, 0, 0}, race.accesses[1].path}};
  linked.schedule = 3;
  linked.provocation = {
      Provocation::Outcome::kDiffered, 8, {{~uint64_t{0}, 0, "ok" + text}, {{}, 1}}};
  Report between = race;
  between.kind = between.missing_order = HazardKind::kUnorderedStreams;
  between.standing = Standing::kSuppressed;
  between.accesses[0].operation = {OperationKind::kKernel, race.kernel, race.launch};
  between.accesses[1].operation = {OperationKind::kCopy, "", race.launch, true};
  between.accesses[1].operation->launch.stack =
      std::make_shared<HostStack>(HostStack{"copy" + text});

  RunResult result = RunWith({race, linked, between});
  result.summary.not_checked = 2;
  result.summary.incomplete = {{"skipped" + text, {Gap::kFiltered}, false, 2}};
  result.summary.failures = {"the disk is full" + text};
  result.summary.fixed = {{"baseline" + text, 3, "gone" + text}};
  result.summary.unused_suppressions = {{"suppressions" + text, 4, "idle" + text}};
  return result;
}

std::string ReplayedJson(const std::string& recording) {
  const ScratchDirectory scratch;
  RunWarpsan({"replay", "--level", "info", "--json", scratch.File("report.json"),
              "tests/recordings/" + recording + ".wsr"});
  return ReadFile(scratch.File("report.json"));
}

std::vector<std::string> RacyRecordings() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("tests/recordings")) {
    if (entry.path().native().ends_with(".racy.wsr")) names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Finished RunPython(const std::string& program, const std::string& input) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("input"), input);
  return RunProgram({kPython, "-X", "utf8", "-c", program, scratch.File("input")});
}

}  // namespace warpsan
