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
  std::set<PairKey> races;  // That fail the run.
  bool fails = false;       // Whatever its races.
};

Replayed ReplayWith(const CaseRun& run, const WorkspaceSizes& sizes) {
  Replayed replayed;
  Findings findings((SourceFiles({})));
  const auto reader = RecordingReader::Open(run.recording());
  EXPECT_TRUE(reader.ok() && Replay(**reader, size_t{256} << 20, findings, sizes).ok());
  for (const Report& report : findings.reports()) {
    if (FailsRun(report.kind)) replayed.races.insert(KeyOf(report));
  }
  replayed.fails = findings.Summarize().lost_records;
  return replayed;
}

TEST(MarkedReplay, InventsNoRaceAndFailsTheRunIfItLosesOne) {
  uint32_t in_doubt = 0;
  for (const CaseRun& run : AllCaseRuns()) {
    SCOPED_TRACE(run);
    const Replayed exact = ReplayWith(run, {});
    const Replayed marked = ReplayWith(run, MarkingAtOnce({}));
    EXPECT_TRUE(std::ranges::includes(exact.races, marked.races));
    EXPECT_FALSE(exact.fails);
    EXPECT_TRUE(marked.races == exact.races || marked.fails);
    // Marks tell only lines apart, which these have to themselves.
    EXPECT_FALSE(run.form == "fixed" && run.name.starts_with("dependent_") && marked.fails);
    in_doubt += marked.fails ? 1 : 0;
  }
  EXPECT_GT(in_doubt, 0);
}

}  // namespace
}  // namespace warpsan
