// The recorded cases, replayed with nearly all loads marked.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "host/recording/replay.h"
#include "tests/engine/marking.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

struct Replayed {
  std::set<Findings::Key> races;  // That fail the run.
  std::set<Gap> gaps;
  uint64_t undecided = 0;
};

Replayed ReplayWith(const CaseRun& run, const WorkspaceSizes& sizes) {
  Replayed replayed;
  Findings findings((SourceFiles({})));
  findings.ListenToLaunches(
      [&](const std::string&, const std::set<Gap>& gaps, const ReportedLaunch&) {
        replayed.gaps.insert(gaps.begin(), gaps.end());
      });
  const auto reader = RecordingReader::Open(run.recording());
  EXPECT_TRUE(reader.ok() && Replay(**reader, size_t{256} << 20, findings, sizes).ok());
  for (const Report& report : findings.reports()) {
    if (FailsRun(report.kind)) replayed.races.insert(Findings::KeyOf(report));
  }
  replayed.undecided = findings.Summarize().undecided;
  return replayed;
}

TEST(MarkedReplay, InventsNoRaceAndOwnsUpToEachThatItLoses) {
  uint32_t in_doubt = 0;
  for (const CaseRun& run : AllCaseRuns()) {
    SCOPED_TRACE(run);
    const Replayed exact = ReplayWith(run, {});
    const Replayed marked = ReplayWith(run, MarkingAtOnce({}));
    EXPECT_TRUE(std::ranges::includes(exact.races, marked.races));
    const bool owns_up = marked.undecided > exact.undecided || marked.gaps != exact.gaps;
    EXPECT_TRUE(marked.races == exact.races || owns_up);
    // Marks tell only lines apart, which these have to themselves.
    EXPECT_FALSE(run.form == "fixed" && run.name.starts_with("dependent_") && owns_up);
    in_doubt += owns_up ? 1 : 0;
  }
  EXPECT_GT(in_doubt, 0);
}

}  // namespace
}  // namespace warpsan
