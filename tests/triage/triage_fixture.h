// Made-up races, and runs that judge them.

#ifndef WARPSAN_TESTS_TRIAGE_TRIAGE_FIXTURE_H_
#define WARPSAN_TESTS_TRIAGE_TRIAGE_FIXTURE_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "host/report/findings.h"
#include "host/triage/triage.h"
#include "tests/support/process.h"

namespace warpsan {

inline Frame At(const std::string& file, int line, const std::string& function = "sum(float*)") {
  return {.function = function, .file = file, .line = line};
}

// A write and a read of shared memory, in sum(float*).
inline Report Race(const Frame& write, const Frame& read,
                   HazardKind kind = HazardKind::kMissingBarrier) {
  const auto access = [](Operation operation, const Frame& frame) {
    return ReportedAccess{.type = MakeAccessType(operation, 2, InstructionTraits()),
                          .path = {.frames = {frame}}};
  };
  return {.kind = kind,
          .relation = Relation::kSameBlock,
          .kernel = "_Z3sumPf",
          .accesses = {access(Operation::kStore, write), access(Operation::kLoad, read)},
          .memory = {.kind = MemoryKind::kShared},
          .launch = {.number = 1},
          .count = 1,
          .launches = 1};
}

class TriageTest : public testing::Test {
 protected:
  std::string Saved(const std::string& name, const std::string& text) const {
    WriteFile(scratch.File(name), text);
    return scratch.File(name);
  }

  absl::StatusOr<std::unique_ptr<Triage>> Load(const std::string& suppressions,
                                               const std::optional<std::string>& baseline) const {
    std::optional<std::filesystem::path> path;
    if (baseline.has_value()) path = Saved("baseline", *baseline);
    return Triage::Load({Saved("suppressions", suppressions)}, path);
  }

  // From the file's name on.
  std::string ErrorOf(const std::string& suppressions,
                      const std::optional<std::string>& baseline = {}) const {
    const std::string message(Load(suppressions, baseline).status().message());
    return message.empty() ? "" : message.substr(scratch.File("").size());
  }

  // Valid until the next call.
  Findings& Start(const std::string& suppressions = "",
                  const std::optional<std::string>& baseline = {}) {
    findings = std::make_unique<Findings>(SourceFiles({}));
    absl::StatusOr<std::unique_ptr<Triage>> loaded = Load(suppressions, baseline);
    EXPECT_EQ(loaded.status(), absl::OkStatus());
    if (loaded.ok()) findings->UseTriage(*(triage = *std::move(loaded)));
    return *findings;
  }

  RunResult Judged(const std::vector<Report>& races, const std::string& suppressions = "",
                   const std::optional<std::string>& baseline = {}) {
    Start(suppressions, baseline);
    for (const Report& race : races) findings->Add(race);
    return findings->Result(Level::kWarning);
  }

  ScratchDirectory scratch;
  std::unique_ptr<Triage> triage;
  std::unique_ptr<Findings> findings;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_TRIAGE_TRIAGE_FIXTURE_H_
