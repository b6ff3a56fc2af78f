// What is unseen or undecided fails the run, unless an entry or an option excuses it.

#include <gmock/gmock.h>

#include "host/report/exit_status.h"
#include "host/report/text_format.h"
#include "tests/triage/triage_fixture.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

class Excuses : public TriageTest {
 protected:
  // Of a run with one good launch, and one of libsum's with these gaps.
  int StatusWith(const std::string& file, const std::set<Gap>& gaps = {Gap::kTensorMemory},
                 const ExitPolicy& policy = {}) {
    Start(file).AddLaunch("good", {});
    const auto stack = std::make_shared<HostStack>(HostStack{"", {{.module = "libsum.so.1"}}});
    findings->AddLaunch("_Z3sumPf", gaps, {.stack = stack});
    return Status(policy);
  }

  int Status(const ExitPolicy& policy = {}) { return ExitStatus(findings->Summarize(), 0, policy); }
  std::string Ending() { return TextFormat(/*colour=*/false).Ending(findings->Summarize(), false); }
};

TEST_F(Excuses, AGapFailsTheRunAndTheSummarySaysHowToExcuseIt) {
  EXPECT_EQ(StatusWith(""), 125);
  EXPECT_THAT(Ending(), HasSubstr("--allow-incomplete"));
  EXPECT_THAT(Ending(), HasSubstr("\n  incomplete: reason=tensor-memory\n"));
}

TEST_F(Excuses, AnEntryExcusesWhatItNamesAndNothingElse) {
  for (const char* entry :
       {"incomplete: reason=tensor-memory", "incomplete:*", "incomplete: sum",
        " Incomplete : Reason = Tensor-Memory&&kernel=sum\r\n", "incomplete: library=libsum.so*"}) {
    EXPECT_EQ(StatusWith(entry), 0) << entry;
    EXPECT_THAT(Ending(), HasSubstr("(excused)"));
    EXPECT_TRUE(findings->Summarize().unused_suppressions.empty()) << entry;
  }
  for (const char* entry : {"incomplete: reason=surfaces", "incomplete: kernel=other", "race:*",
                            "incomplete: reason=tensor-memory && library=libother.so"}) {
    EXPECT_EQ(StatusWith(entry), 125) << entry;
    EXPECT_EQ(findings->Summarize().unused_suppressions.size(), 1) << entry;
  }
}

TEST_F(Excuses, EachReasonOfALaunchNeedsOne) {
  const std::set<Gap> both = {Gap::kTensorMemory, Gap::kSurfaces};
  EXPECT_EQ(StatusWith("incomplete: reason=surfaces", both), 125);
  EXPECT_EQ(StatusWith("incomplete: reason=surfaces\nincomplete: reason=tensor-memory", both), 0);
}

TEST_F(Excuses, AnEntryHidesNoRace) {
  EXPECT_EQ(Judged({Race(At("a.cu", 1), At("a.cu", 2))}, "incomplete:*").summary.errors, 1);
}

TEST_F(Excuses, WhatAnOptionLeftOutNeedsNone) { EXPECT_EQ(StatusWith("", {Gap::kFiltered}), 0); }

TEST_F(Excuses, NoneCountsForALimitOrWhereACompleteCheckIsRequired) {
  EXPECT_EQ(StatusWith("incomplete:*", {Gap::kMemoryLimit}), 125);
  EXPECT_EQ(StatusWith("incomplete:*", {Gap::kSurfaces}, {.require_complete = true}), 125);
  EXPECT_THAT(ErrorOf("incomplete: reason=memory-limit"), HasSubstr("cannot be excused"));
  EXPECT_THAT(ErrorOf("incomplete: reason=weather"), HasSubstr("'weather' is no reason"));
}

TEST_F(Excuses, WhatIsNoLaunchIsExcusedByItsReasonOrItsCall) {
  for (const auto& [entry, status] :
       {std::pair("", 125), {"incomplete: reason=other-process", 0}, {"incomplete: cuIpc*", 0}}) {
    Start(entry).AddLaunch("good", {});
    findings->AddOmission(Gap::kOtherProcess, "cuIpcOpenMemHandle");
    EXPECT_EQ(Status(), status) << entry;
    EXPECT_THAT(Ending(), HasSubstr("cuIpcOpenMemHandle: it shares memory with another process"));
  }
}

TEST_F(Excuses, AMergeKeepsThoseOfItsShardsAndAddsItsOwn) {
  const auto merged = [this](const std::string& of_shard, const std::string& of_merge) {
    StatusWith(of_shard);
    findings->AddUncompared(2);
    RunResult shard = findings->Result(Level::kWarning);
    Start(of_merge).Merge(std::move(shard));
    return Status();
  };
  EXPECT_EQ(merged("incomplete:*", ""), 0);
  EXPECT_EQ(merged("incomplete: kernel=sum", ""), 125);
  EXPECT_EQ(merged("incomplete: kernel=sum", "incomplete: reason=uncompared"), 0);
}

}  // namespace
}  // namespace warpsan
