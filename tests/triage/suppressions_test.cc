// Suppression files of both formats, and the ones that warpsan writes.

#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "host/recording/replay.h"
#include "host/triage/pattern.h"
#include "host/triage/suppression_writer.h"
#include "tests/triage/triage_fixture.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

std::shared_ptr<const HostStack> IssuedBy(const std::string& library) {
  return std::make_shared<HostStack>(HostStack{"", {{.module = library}, {.module = "app"}}});
}

// The read is in a function that is inlined into the kernel.
Report Example(HazardKind kind = HazardKind::kMissingBarrier) {
  Report report = Race(At("/ci/src/my_sum.cu", 41),
                       At("/ci/src/../lib/tile.h", 7, "ns::Tile<4>::Load(int) const"), kind);
  report.accesses[1].path.frames.push_back(At("/ci/src/my_sum.cu", 52));
  report.launch.stack = IssuedBy("libsum.so.1");
  return report;
}

class Suppressions : public TriageTest {
 protected:
  bool Hides(const std::string& file, const Report& race = Example()) {
    return Judged({race}, file).summary.suppressed == 1;
  }

  Summary Replayed(const std::filesystem::path& recording, const std::string& suppressions,
                   const std::optional<std::string>& baseline = {}) {
    Findings& found = Start(suppressions, baseline);
    const auto reader = RecordingReader::Open(recording);
    EXPECT_TRUE(reader.ok() && Replay(**reader, size_t{1} << 30, found).ok());
    return found.Summarize();
  }
};

TEST_F(Suppressions, EachFormMatchesWhatItNames) {
  for (const char* entry : {"race:sum",
                            "race:Tile<*>::Lo",
                            "race:^ns::Tile::Load$",
                            "race:tile.h$",
                            "race:libsum",
                            "race:sum(float\\*)",
                            "race:Load(int) const",
                            "missing-barrier:*",
                            "race:my_sum.cu:41",
                            "race:src/my_sum.cu:41",
                            "race:/ci/lib/tile.h:7",
                            "race:*.h:7",
                            "race:file=lib/*",
                            "race:function=Load",
                            "race:function=Tile::Load",
                            "race:kernel=sum",
                            "race:kernel=_Z3sumPf",
                            "race:library=libsum.so*",
                            "called_from_lib:libsum.so",
                            "race_top:Load",
                            "race:tile.h:7 <-> my_sum.cu:41",
                            "race:./src/my_sum.cu:41",
                            "race:tile.h:7<->my_sum.cu:41",
                            "race:my_sum.cu:41&&kernel=sum",
                            "race:my_sum.cu:41&& kernel=sum",
                            "race:kernel=sum &&my_sum.cu:41",
                            "race:my_sum.cu:41 && kernel=sum <-> function=Load"}) {
    EXPECT_TRUE(Hides(entry)) << entry;
  }
}

TEST_F(Suppressions, NoFormMatchesMore) {
  for (const char* entry : {"race:^um",
                            "race:tile$",
                            "race:app",
                            "missing-wait:sum",
                            "race:my_sum.cu:4",
                            "race:sum.cu:41",
                            "race:my_sum.cu:7",
                            "race:my_sum.cu:52",
                            "race:other/my_sum.cu:41",
                            "race:file=tile",
                            "race:function=Lo",
                            "race:function=oad",
                            "race:kernel=Load",
                            "race:library=libsum",
                            "called_from_lib:app",
                            "called_from_lib:Load",
                            "race:sum+0x0",
                            "race:my_sum.cu:41 <-> my_sum.cu:41",
                            "race:my_sum.cu:41 && function=Load",
                            "race:my_sum.cu:41 <-> tile.h:8",
                            "race:operator=",
                            "race:sum && node=1"}) {
    EXPECT_FALSE(Hides(entry)) << entry;
  }
}

TEST_F(Suppressions, CodeWithoutLinesIsNamedByItsOffset) {
  const Report race = Race({.function = "f<1>(int)", .offset = 0x1a0}, {.function = "g()"});
  EXPECT_TRUE(Hides("race:f+0X1A0", race));
  EXPECT_TRUE(Hides("race:g()+0x0 <-> f<1>(int)+0x1a0", race));
  EXPECT_FALSE(Hides("race:f+0x1a", race));
  EXPECT_FALSE(Hides("race:f<2>(int)+0x1a0", race));
  EXPECT_FALSE(Hides("race:g+0x1a0", race));
}

TEST_F(Suppressions, AnEntryLeavesThePairInAnotherKernelLibraryOrKind) {
  Report other = Example(HazardKind::kMissingWarpSync);
  other.kernel = "_Z4scanv";
  other.launch.stack = IssuedBy("libscan.so");
  for (const char* entry : {"race:kernel=sum", "race:libsum", "missing-barrier:tile.h:7"}) {
    for (const auto& races : {std::vector{Example(), other}, std::vector{other, Example()}}) {
      const RunResult result = Judged(races, entry);
      EXPECT_EQ(result.summary.suppressed, 1) << entry;
      EXPECT_EQ(result.summary.warnings, 1) << entry;
      EXPECT_EQ(result.summary.errors, 0) << entry;
    }
  }
}

TEST_F(Suppressions, FilesAsPeopleSaveThemReadTheSameAndUnusedEntriesAreListed) {
  for (const char* text :
       {"# why\n\nrace: my_sum.cu:41 <-> function=Load\nrace:sum\nrace:absent\n",
        "\xEF\xBB\xBF# why\r\n \r\n\tRACE :my_sum.cu : 41\t<->  Function = Load # why\r\n"
        "Race:sum \r\nrace:absent"}) {
    EXPECT_THAT(Judged({Example()}, text).summary.unused_suppressions,
                ElementsAre(UnusedEntry{scratch.File("suppressions"), 5, "race:absent"}));
  }
}

TEST_F(Suppressions, AWrongLineIsNamed) {
  for (const char* line : {"sum", "race:", "race: # why", "race:^$", "rase:sum", "undecided:sum",
                           "race:file=", "race::4", "race:+0x10", "race:a <->", "race:&& a",
                           "race:a <-> b <-> c", "race:fn=sum", "race:a\\", "race:a.cu:99999999999",
                           "race:f+0x123456789", "race:a:1 && b:2", "race:node=x"}) {
    EXPECT_THAT(ErrorOf(absl::StrCat("race:a\r\n\n", line)), StartsWith("suppressions:3: "))
        << line;
  }
}

TEST_F(Suppressions, ThreadSanitizersOtherEntriesGetOneNote) {
  EXPECT_FALSE(Hides("\ndeadlock:sum\nthread:sum"));
  EXPECT_THAT(triage->notes(), ElementsAre(HasSubstr("suppressions:2: ")));
}

TEST_F(Suppressions, WhatIsNoTextFileIsRefused) {
  EXPECT_THAT(ErrorOf(std::string("\xFF\xFEr\0", 4)), HasSubstr("it is UTF-16"));
  EXPECT_THAT(ErrorOf(std::string("race:a\n\0", 8)), HasSubstr("binary"));
  const auto error = [](const std::filesystem::path& path) {
    return std::string(Triage::Load({path}, {}).status().message());
  };
  EXPECT_THAT(error(scratch.path()), HasSubstr("Is a directory"));
  EXPECT_THAT(error(scratch.File("absent")), HasSubstr("absent: No such file"));
  std::filesystem::resize_file(Saved("long", ""), (64 << 20) + 1);
  EXPECT_THAT(error(scratch.File("long")), HasSubstr("longer than 64 MiB"));
}

bool GlobMatches(std::string_view glob, std::string_view name) {
  if (glob.empty()) return name.empty();
  if (glob[0] == '*' && GlobMatches(glob.substr(1), name)) return true;
  if (name.empty() || (glob[0] != '*' && glob[0] != name[0])) return false;
  return GlobMatches(glob.substr(glob[0] == '*' ? 0 : 1), name.substr(1));
}

std::string RandomText(std::mt19937& random, const std::vector<std::string>& parts) {
  std::string text;
  for (size_t left = 1 + random() % 6; left > 0; --left) text += parts[random() % parts.size()];
  return text;
}

TEST(Pattern, AgreesWithBacktracking) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int i = 0; i < 20000; ++i) {
    const std::string glob = RandomText(random, {"a", "b", "*"});
    const std::string name = RandomText(random, {"a", "b"});
    const bool start = i % 2 == 0;
    const bool end = i % 4 < 2;
    const std::string text = absl::StrCat(start ? "^" : "", glob, end ? "$" : "");
    ASSERT_EQ(Pattern::Parse(text)->IsFoundIn(name),
              GlobMatches(absl::StrCat(start ? "" : "*", glob, end ? "" : "*"), name))
        << text << " " << name;
  }
}

TEST_F(Suppressions, WrittenEntriesNameThePairAndEachOfItsKinds) {
  const std::vector races = {Example(HazardKind::kMissingWarpSync), Example(),
                             Race(At("a.cu", 1), At("a.cu", 2), HazardKind::kSameValue)};
  Judged(races);
  const std::string text = FormatSuppressions(findings->Result(Level::kWarning));
  EXPECT_THAT(text, HasSubstr("\n# error in sum(float*)\n#   write at my_sum.cu:41\n"
                              "#   read at tile.h:7\n"
                              "missing-barrier: my_sum.cu:41 <-> tile.h:7\n"));
  EXPECT_THAT(text, Not(HasSubstr("a.cu")));
  const Summary summary = Judged(races, text).summary;
  EXPECT_EQ(summary.errors + summary.warnings, 0);
  EXPECT_THAT(FormatSuppressions(findings->Result(Level::kWarning)), Not(HasSubstr("<->")));
  EXPECT_FALSE(Hides(text, Example(HazardKind::kConflictingLanes)));
}

TEST_F(Suppressions, WrittenPathsStartAtTheRepository) {
  Saved("checkout/.git", "");
  const std::string file = scratch.File("checkout/build/../a/k.cu");
  const std::string text = FormatSuppressions(Judged({Race(At(file, 1), At(file, 2))}));
  EXPECT_THAT(text, HasSubstr(": a/k.cu:1 <-> a/k.cu:2\n"));
  EXPECT_TRUE(Hides(text, Race(At("/x/a/k.cu", 1), At("/x/a/k.cu", 2))));
  EXPECT_FALSE(Hides(text, Race(At("/x/b/k.cu", 1), At("/x/b/k.cu", 2))));
}

TEST_F(Suppressions, AnyNameSurvivesWritingAndReading) {
  const std::vector<std::string> parts = {
      " ",  "#",  "*",    "\n",    "\r", "\t", "\xff", "\\", "^",    "$",        "<->",
      "&&", ":4", "+0x1", "file=", "a",  ":",  "::",   "(",  "node", "operator", {'\0'}};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int i = 0; i < 1000; ++i) {
    const Frame without_line = {.function = i == 0 ? "" : RandomText(random, parts), .offset = 16};
    const Report race = Race(At("/ci/" + RandomText(random, parts), 4), without_line);
    const RunResult result = Judged({race});
    const std::string text = FormatSuppressions(result);
    ASSERT_TRUE(Hides(text, race)) << text;
    Report renamed = race;
    renamed.accesses[i % 2].path.frames[0].file += 'x';
    ASSERT_FALSE(Hides(text, renamed)) << text;
    ASSERT_EQ(Judged({race}, "", FormatBaseline(result)).summary.known, 1);
  }
}

// The parameter is which share of the recordings to take.
class Recordings : public Suppressions, public testing::WithParamInterface<size_t> {};
constexpr size_t kShares = 4;

TEST_P(Recordings, WrittenSuppressionsAndBaselinesCoverEveryRace) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator("tests/recordings")) {
    if (entry.path().string().ends_with(".racy.wsr")) paths.insert(entry);
  }
  uint64_t races = 0;
  size_t index = 0;
  for (const std::filesystem::path& path : paths) {
    if (index++ % kShares != GetParam()) continue;
    SCOPED_TRACE(path);
    const Summary before = Replayed(path, "");
    races += before.errors + before.warnings;
    const std::string suppressions = FormatSuppressions(findings->Result(Level::kWarning));
    const std::string baseline = FormatBaseline(findings->Result(Level::kWarning));

    const Summary suppressed = Replayed(path, suppressions);
    EXPECT_EQ(suppressed.errors + suppressed.warnings, 0) << suppressions;
    EXPECT_THAT(suppressed.unused_suppressions, IsEmpty());

    const Summary known = Replayed(path, "", baseline);
    EXPECT_EQ(known.known, before.errors + before.warnings) << baseline;
    EXPECT_THAT(known.fixed, IsEmpty());
  }
  EXPECT_GT(races, 50);
}

INSTANTIATE_TEST_SUITE_P(Shares, Recordings, testing::Range<size_t>(0, kShares));

std::string Tag(const std::string& name, const std::string& content) {
  return absl::StrCat("<", name, ">", content, "</", name, ">");
}

std::string Side(const char* name, const char* direction, const std::string& where) {
  return Tag(name, Tag("direction", direction) + Tag("where", where));
}

// The record is on line 3, and `what` starts on line 4.
std::string Xml(const std::string& what, const std::string& level = "Error") {
  return "<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n" +
         Tag("ComputeSanitizerOutput",
             "\r\n" + Tag("record", Tag("kind", "Analysis") + Tag("level", level) + "\r\n" +
                                        Tag("what", Tag("text", "Race condition") + what)));
}

TEST_F(Suppressions, ARecordMatchesItsSourceWithAnyOfItsDestinations) {
  const std::string source =
      Side("source", "Write", Tag("func", "sum(float *)") + Tag("line", "41"));
  const auto to = [](const char* direction, const std::string& where) {
    return Side("destination", direction, where);
  };
  EXPECT_TRUE(Hides("\xEF\xBB\xBF" + Xml(source + to("Read", Tag("func", " Load\n")))));
  EXPECT_TRUE(
      Hides(Xml(source + to("Read", Tag("line", "8")) + to("read", Tag("path", ".*\\.h")))));
  EXPECT_THAT(triage->notes(), IsEmpty());
  EXPECT_FALSE(Hides(Xml(source + to("Write", Tag("func", "Load")))));
  EXPECT_FALSE(Hides(Xml(source + to("Read", Tag("func", "Loa")))));
  EXPECT_FALSE(Hides(Xml(source + to("Read", Tag("func", "sum")))));
  EXPECT_FALSE(Hides(Xml(source + to("Read", Tag("func", "Load") + Tag("line", "8")))));
  EXPECT_FALSE(Hides(Xml(source + to("Read", Tag("pc", "0x10")))));
  EXPECT_THAT(findings->Summarize().unused_suppressions,
              ElementsAre(testing::Field(&UnusedEntry::line, 3)));
}

TEST_F(Suppressions, ARecordLeavesGlobalMemoryAndWorseLevels) {
  const std::string what = Side("source", "Write", Tag("func", "sum"));
  Report global = Example();
  global.memory.kind = MemoryKind::kDevice;
  EXPECT_FALSE(Hides(Xml(what), global));
  EXPECT_FALSE(Hides(Xml(what, "Warning")));
  EXPECT_TRUE(Hides(Xml(what, "Warning"), Example(HazardKind::kMissingWarpSync)));
}

TEST_F(Suppressions, ARecordMayNameAToolkitFrameAndWarnOfACopy) {
  const std::string what =
      Side("source", "Write", Tag("func", "cp_async") + Tag("path", ".*/cuda_pipeline_helpers.h")) +
      Side("destination", "Read", Tag("func", "Stage"));
  const Summary summary =
      Replayed("tests/recordings/cp_async_read_early.optimized.racy.wsr", Xml(what, "Warning"));
  EXPECT_EQ(summary.suppressed, 1);
  EXPECT_EQ(summary.errors, 0);
}

TEST_F(Suppressions, AFieldThatCannotBeComparedGetsANote) {
  EXPECT_FALSE(Hides(Xml(Side("source", "Write", Tag("fnuc", "other")))));
  EXPECT_THAT(triage->notes(), ElementsAre(HasSubstr("suppressions:4: <fnuc>")));
  EXPECT_TRUE(Hides(Xml(Tag("destination", Tag("count", "4")))));
  EXPECT_THAT(triage->notes(), ElementsAre(HasSubstr("<count>")));
}

TEST_F(Suppressions, OtherToolsRecordsAreAcceptedAndNotListed) {
  const std::string record = Tag("record", Tag("kind", "Initcheck") + Tag("hostStack", ""));
  const Summary summary = Judged({Example()}, Tag("ComputeSanitizerOutput", record)).summary;
  EXPECT_EQ(summary.errors, 1);
  EXPECT_THAT(summary.unused_suppressions, IsEmpty());
  EXPECT_THAT(triage->notes(), IsEmpty());
}

TEST_F(Suppressions, AMisspeltKindGetsANote) {
  EXPECT_FALSE(Hides(Tag("ComputeSanitizerOutput", Tag("record", Tag("kind", "Analisys")))));
  EXPECT_THAT(triage->notes(), ElementsAre(HasSubstr("Analisys records suppress nothing")));
}

TEST_F(Suppressions, WrongXmlIsNamedByItsLine) {
  for (const std::string& where : {Tag("func", "(sum"), Tag("func", "*sum"), Tag("func", ""),
                                   Tag("line", "x"), std::string("<func>"), std::string("sum")}) {
    EXPECT_THAT(ErrorOf(Xml(Side("source", "Write", where))), StartsWith("suppressions:4: "))
        << where;
  }
  EXPECT_THAT(ErrorOf("\n<html/>"), StartsWith("suppressions:2: "));
  EXPECT_EQ(ErrorOf(Xml(Side("source", "Write", Tag("func", "f(int **)")))), "");
}

}  // namespace
}  // namespace warpsan
