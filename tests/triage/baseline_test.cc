// Fingerprints, baselines and the merging of shards.

#include <gmock/gmock.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "host/output/json_format.h"
#include "host/report/fingerprint.h"
#include "tests/triage/triage_fixture.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr char kSource[] =
    "void sum(float* out) {\n"
    "  tile[t] = 1;\n"
    "  out[t] = tile[0];\n"
    "  tile[t] = 1;\n"
    "}\n"
    "void sum(int* out) {\n"
    "  tile[t] = 1;\n"
    "  out[t] = tile[0];\n"
    "}\n";

// Lines 2 and 3 are now 4 and 6.
constexpr char kEditedSource[] =
    "void other() {\r\n"
    "  tile[t] = 1;\r\n"
    "} template <int N> void sum (float* out, int n) {\r\n"
    "\ttile[t]=1;  // Races.\r\n"
    "\r\n"
    "\tout[t] = tile[ 0 ];";

Report RaceIn(const std::string& file, int write, int read,
              HazardKind kind = HazardKind::kMissingBarrier) {
  return Race(At(file, write), At(file, read), kind);
}

std::string FingerprintFor(const Report& report) { return FingerprintOf(report, SourceFiles({})); }

class Baselines : public TriageTest {
 protected:
  std::string BaselineOf(const std::vector<Report>& races) { return FormatBaseline(Judged(races)); }

  Summary Against(const std::string& baseline, const std::vector<Report>& races) {
    return Judged(races, "", baseline).summary;
  }

  const std::string file = Saved("old/k.cu", kSource);
  const std::string edited = Saved("new/k.cu", kEditedSource);
};

TEST_F(Baselines, FingerprintsAndTheFormatNeverChange) {
  EXPECT_EQ(BaselineOf({RaceIn(file, 2, 3),
                        Race(At("/absent/k.cu", 2), {.function = "f(int)", .offset = 0x1a0},
                             HazardKind::kMissingWarpSync)}),
            "warpsan-baseline 1\n"
            "e6c3eebce79c3628 by-place warning missing-warp-sync f(int)+0x1a0 <-> k.cu:2\n"
            "fdea02893292014a by-text error missing-barrier k.cu:2 <-> k.cu:3\n");
}

TEST_F(Baselines, AFingerprintSurvivesEditsInstancesAndOrder) {
  const std::string function = "v2::(anonymous namespace)::sum<(1>2)>(float*, int)";
  Report race = Race(At(edited, 6, function), At(edited, 4, function), HazardKind::kEarlySignal);
  race.kernel = "other";
  race.accesses[0].thread = {5, 0, 0};
  EXPECT_EQ(FingerprintFor(race), FingerprintFor(RaceIn(file, 2, 3)));
}

TEST(Fingerprints, NvccsHashesAreLeftOut) {
  const auto in = [](const char* function) {
    return FingerprintFor(Race({.function = function}, {.function = function, .offset = 16}));
  };
  EXPECT_EQ(in("_ZZN37_GLOBAL__N__1b2c3d4e_4_k_cu_0a1b2c3d3sumE"),
            in("_ZZN37_GLOBAL__N__99887766_4_k_cu_ffee00113sumE"));
  EXPECT_NE(in("_ZZN37_GLOBAL__N__1b2c3d4e_4_k_cu_0a1b2c3d3sumE"),
            in("_ZZN37_GLOBAL__N__1b2c3d4e_4_k_cu_0a1b2c3d3maxE"));
}

TEST(Fingerprints, APlainNameHasNoArguments) {
  EXPECT_EQ(PlainName("ns::Tile<a<4>, (1>2)>::Load(int) const"), "ns::Tile::Load");
  EXPECT_EQ(PlainName("f(int)::{lambda(int)#1}::operator()(int) const"), "f::operator()");
  EXPECT_EQ(PlainName("T::operator< <int>(int)"), "T::operator<");
  EXPECT_EQ(PlainName("my_operator<4>(int)"), "my_operator");
}

TEST_F(Baselines, OnlyNewRacesCountAndFixedOnesAreListed) {
  const std::vector races = {RaceIn(file, 2, 3), RaceIn(file, 7, 8)};
  for (const std::string& baseline : {BaselineOf(races), FormatJson(Judged(races))}) {
    const Summary summary = Against(baseline, {RaceIn(edited, 4, 6), RaceIn(edited, 4, 4)});
    EXPECT_EQ(summary.known, 1);
    EXPECT_EQ(summary.errors, 1);
    EXPECT_THAT(summary.fixed,
                ElementsAre(Field(&UnusedEntry::text, "missing-barrier k.cu:7 <-> k.cu:8")));
  }
}

TEST_F(Baselines, ALookalikeIsNew) {
  const std::string baseline = BaselineOf({RaceIn(file, 2, 3)});
  EXPECT_EQ(Against(baseline, {RaceIn(file, 4, 3)}).errors, 1);
  EXPECT_EQ(Against(baseline, {RaceIn(file, 7, 8)}).errors, 1);
  EXPECT_EQ(Against(baseline, {RaceIn(edited, 2, 3)}).errors, 1);
  EXPECT_EQ(Against(baseline, {RaceIn(file, 2, 3), RaceIn(Saved("b/k.cu", kSource), 2, 3)}).errors,
            1);
}

TEST_F(Baselines, AWarningThatBecomesAnErrorIsNewButNotTheReverse) {
  const Report warning = RaceIn(file, 2, 3, HazardKind::kMissingWarpSync);
  const Report error = RaceIn(file, 2, 3);
  const Report info = RaceIn(file, 2, 3, HazardKind::kSameValue);
  EXPECT_EQ(Against(BaselineOf({warning}), {warning, error, warning}).errors, 1);
  EXPECT_EQ(Against(BaselineOf({error}), {info, warning, info}).known, 1);
  EXPECT_EQ(Against(BaselineOf({error}), {info}).fixed.size(), 1);
}

TEST_F(Baselines, WithoutSourcesLineNumbersDecide) {
  const Report sourceless = RaceIn("/absent/k.cu", 2, 3);
  EXPECT_EQ(Against(BaselineOf({RaceIn(file, 2, 3)}), {sourceless}).known, 1);
  EXPECT_EQ(Against(BaselineOf({sourceless}), {RaceIn(file, 2, 3)}).known, 1);
  EXPECT_EQ(Against(BaselineOf({sourceless}), {RaceIn(edited, 4, 6)}).errors, 1);
}

TEST_F(Baselines, ASuppressedRaceIsNotWrittenAndNotFixed) {
  const std::vector races = {RaceIn(file, 2, 3), RaceIn(file, 7, 8)};
  const RunResult result = Judged(races, "race:k.cu:7", BaselineOf(races));
  EXPECT_THAT(result.summary.fixed, IsEmpty());
  EXPECT_EQ(FormatBaseline(result), BaselineOf({races[0]}));
}

TEST_F(Baselines, FilesAsPeopleSaveThemReadTheSame) {
  const std::string saved =
      "\xEF\xBB\xBF\r\n" +
      absl::StrReplaceAll(absl::AsciiStrToUpper(BaselineOf({RaceIn(file, 2, 3)})),
                          {{"\n", " # why\r\n\r\n "}, {" ", " \t"}});
  EXPECT_EQ(Against(saved, {RaceIn(file, 2, 3)}).known, 1);
}

TEST_F(Baselines, AWrongFileOrLineIsNamed) {
  EXPECT_THAT(ErrorOf("", ""), StartsWith("baseline:1: a baseline starts with"));
  EXPECT_THAT(ErrorOf("", "\nwarpsan-baseline 2"), StartsWith("baseline:2: version 2 needs"));
  EXPECT_THAT(ErrorOf("", "{\"format\": "), StartsWith("baseline: "));
  for (const char* line : {"0123456789abcdef", "0123 by-text error missing-wait a:1 <-> a:2",
                           "0123456789abcdef by-text info same-value a:1 <-> a:2",
                           "0123456789abcdef by-luck error missing-wait a:1 <-> a:2",
                           "0123456789abcdef by-text error missing-wait a:1"}) {
    EXPECT_THAT(ErrorOf("", std::string("warpsan-baseline 1\n\n") + line),
                StartsWith("baseline:3: "));
  }
}

TEST_F(Baselines, AReportHasExcerpts) {
  const Report report = Judged({RaceIn(file, 2, 8)}).reports.at(0);
  EXPECT_EQ(report.accesses[0].excerpt.first_line, 1);
  EXPECT_EQ(report.accesses[0].excerpt.lines.size(), 6);
  EXPECT_EQ(report.accesses[1].excerpt.first_line, 4);
  EXPECT_EQ(report.accesses[1].excerpt.lines.at(4), report.accesses[1].source);
}

TEST_F(Baselines, IgnoredWarningsAreDroppedButNotFixed) {
  const Report warning = RaceIn(file, 2, 3, HazardKind::kMissingWarpSync);
  const RunResult shard = Judged({warning, RaceIn(file, 4, 4, HazardKind::kSameValue)});
  Findings& found = Start("", FormatBaseline(shard));
  found.IgnoreBelow(Level::kError);
  found.Add(warning);
  found.Merge(shard);
  const Summary summary = found.Summarize();
  EXPECT_THAT(found.reports(), IsEmpty());
  EXPECT_EQ(summary.warnings + summary.infos + summary.known, 0);
  EXPECT_THAT(summary.fixed, IsEmpty());
}

class Shards : public Baselines {
 protected:
  RunResult Merged(const std::vector<RunResult>& shards, const std::string& suppressions = "",
                   const std::optional<std::string>& baseline = {}) {
    Findings& found = Start(suppressions, baseline);
    for (const RunResult& shard : shards) found.Merge(shard);
    return found.Result(Level::kInfo);
  }
};

TEST_F(Shards, APairKeepsItsWorstKindAndItsOwnWords) {
  RunResult worse = Judged({RaceIn(file, 3, 2, HazardKind::kUnsynchronizedBlocks)});
  worse.reports.at(0).why = "the shard's";
  const RunResult merged = Merged({Judged({RaceIn(file, 2, 3)}), worse, worse});
  ASSERT_EQ(merged.reports.size(), 1);
  EXPECT_EQ(merged.reports[0].kind, HazardKind::kUnsynchronizedBlocks);
  EXPECT_EQ(merged.reports[0].why, "the shard's");
  EXPECT_EQ(merged.reports[0].count, 3);
  EXPECT_EQ(merged.summary.errors, 1);
}

TEST_F(Shards, WhatWasOnlyCountedIsSummed) {
  Findings& found = Start();
  found.Add(RaceIn(file, 2, 2, HazardKind::kSameValue));
  found.AddLaunch("a", {});
  found.AddLaunch("b", {Gap::kMemoryLimit});
  found.AddUndecided({"x", "y"});
  found.AddUncompared(3);
  found.AddFailure("broken");
  const RunResult shard = found.Result(Level::kWarning);
  const Summary summary = Merged({shard, shard}).summary;
  EXPECT_EQ(summary.infos, 2);
  EXPECT_EQ(summary.checked, 2);
  EXPECT_EQ(summary.checked_in_part, 2);
  EXPECT_EQ(summary.undecided, 2);
  EXPECT_EQ(summary.uncompared, 6);
  EXPECT_TRUE(summary.lost_records);
  EXPECT_THAT(summary.incomplete, ElementsAre(Field(&IncompleteKernel::launches, 2)));
  EXPECT_THAT(summary.failures, ElementsAre("broken"));
}

TEST_F(Shards, WhatIsNewToOneShardStaysNew) {
  const Report error = RaceIn(file, 2, 3);
  const RunResult fresh = Judged({RaceIn(file, 2, 3, HazardKind::kMissingWarpSync)});
  for (const RunResult& excused :
       {Judged({error}, "", BaselineOf({error})), Judged({error}, "race:sum")}) {
    EXPECT_EQ(Merged({excused, excused}).summary.errors, 0);
    for (const Summary& summary :
         {Merged({excused, fresh}).summary, Merged({fresh, excused}).summary}) {
      EXPECT_EQ(summary.errors + summary.warnings, 1);
    }
  }
}

TEST_F(Shards, TheMergesOwnTriageAppliesOnTop) {
  const Summary summary =
      Merged({Judged({RaceIn(file, 2, 3), RaceIn(file, 4, 3)}), Judged({RaceIn(file, 7, 8)})},
             "race:k.cu:7\nrace:absent", BaselineOf({RaceIn(file, 2, 3), RaceIn(file, 8, 8)}))
          .summary;
  EXPECT_THAT((std::array{summary.errors, summary.known, summary.suppressed}), testing::Each(1));
  EXPECT_THAT(summary.fixed, ElementsAre(Field(&UnusedEntry::line, 3)));
  EXPECT_THAT(summary.unused_suppressions, ElementsAre(Field(&UnusedEntry::line, 2)));
}

TEST_F(Shards, AnEntryIsUnusedOnlyIfNoShardUsedIt) {
  const std::string suppressions = "race:k.cu:2\nrace:k.cu:7\nrace:absent";
  const std::vector races = {RaceIn(file, 2, 3), RaceIn(file, 7, 8), RaceIn(file, 8, 8)};
  const std::string baseline = BaselineOf(races);
  const std::vector shards = {Judged({races[0]}, suppressions, baseline),
                              Judged({races[1]}, suppressions, baseline)};
  for (const Summary& summary :
       {Merged(shards).summary, Merged(shards, suppressions, baseline).summary}) {
    EXPECT_THAT(summary.unused_suppressions, ElementsAre(Field(&UnusedEntry::line, 3)));
    EXPECT_THAT(summary.fixed, ElementsAre(Field(&UnusedEntry::text, HasSubstr("8 <-> k.cu:8"))));
  }
}

}  // namespace
}  // namespace warpsan
