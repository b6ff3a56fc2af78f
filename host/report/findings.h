// Everything that a run has found, over all its processes: one report for each pair of sites,
// and an account of what was and was not checked.

#ifndef WARPSAN_HOST_REPORT_FINDINGS_H_
#define WARPSAN_HOST_REPORT_FINDINGS_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "host/report/arbiter.h"
#include "host/report/fingerprint.h"
#include "host/report/report.h"
#include "host/report/running_tests.h"
#include "host/report/source_files.h"

namespace warpsan {

class Findings {
 public:
  explicit Findings(SourceFiles sources) : sources_(std::move(sources)) {}

  // Whatever changes or prints the findings holds this. So another thread can take them over from
  // a collector that is stuck.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> Lock() const {
    return std::unique_lock(mutex_);
  }

  // Call these four before anything is added. `arbiter` must outlive this.
  void UseTriage(Arbiter& arbiter) { arbiter_ = &arbiter; }
  void IgnoreBelow(Level level) { least_level_ = level; }
  void ExcuseAllGaps() { excuses_all_ = true; }
  void TellTests(RunningTests tests) { running_tests_ = std::move(tests); }

  // The reports that are added from now on are of the run with this seed.
  void StartSchedule(uint32_t seed) { schedule_ = seed; }

  // Merges a report that lacks only its call sites, source text and diagnosis. A pair keeps the
  // example of its worst kind, and the counts of its worst level. Its suppressed instances make a
  // second report.
  void Add(Report report);

  // Adds all that another run found, except its statuses. The triage sees only the example that
  // each of the shard's reports has kept, as each of its kinds.
  void Merge(RunResult shard);

  // Within a launch, which has the gap.
  void AddUndecided(PairKey pair);
  // Between two operations. It lacks the same as for Add.
  void AddUndecided(Report report);

  // Every launch is added once, when it has ended.
  void AddLaunch(const std::string& kernel, const std::set<Gap>& gaps,
                 const ReportedLaunch& launch = {});
  // Launches are only counted here, as there is no end to them. `listener` gets each.
  using LaunchListener =
      std::function<void(const std::string& kernel, const std::set<Gap>&, const ReportedLaunch&)>;
  void ListenToLaunches(LaunchListener listener) { listener_ = std::move(listener); }

  // A limit has kept races between operations from being found, which fails the run.
  void NoteLoss();
  void AddUncompared(uint64_t operations);
  void AddUnfollowedCall(const std::string& name);
  void AddOmission(Gap gap, const std::string& subject, uint64_t count = 1);
  void AddUncheckedProcess();

  // Something went wrong that makes the run's silence worthless.
  void AddFailure(const std::string& message);

  // One for each pair, in the order in which they were found. A report never moves.
  const std::deque<Report>& reports() const { return reports_; }
  const std::vector<std::string>& failures() const { return failures_; }
  Summary Summarize() const;
  // With the reports from `level` up, and no statuses.
  RunResult Result(Level level) const;

 private:
  struct Pair {
    size_t number = 0;
    std::string fingerprint;
    Report* report = nullptr;
    Report* suppressed = nullptr;
    uint64_t kinds = 0;  // A bit for each kind of new error or warning.
  };

  // The entries that every shard so far has left unused.
  class CommonEntries {
   public:
    void Intersect(const std::vector<UnusedEntry>& shard);
    // Adds those of `own` that are from files which no shard named.
    std::vector<UnusedEntry> With(std::vector<UnusedEntry> own) const;

   private:
    std::optional<std::vector<UnusedEntry>> entries_;
    absl::flat_hash_set<std::string> files_;
  };

  // An instance's pair under each naming. They may be the same one.
  struct NamedPairs {
    Pair& by_calls;
    Pair& by_accesses;
  };

  NamedPairs PairsFor(const Report& report);
  void Identify(NamedPairs pairs, Report& report) const;
  void Weigh(NamedPairs pairs, Report& report);
  void BlameTests(Report& instance) const;
  void MergePair(Report report);
  bool IsExcused(Gap gap, const Report& subject);
  bool IsExcused(const std::string& kernel, const std::set<Gap>& gaps,
                 const ReportedLaunch& launch);
  bool MatchesEveryKind(Report& report, bool (Arbiter::*matches)(const Report&));
  std::vector<HazardKind> OtherKindsOf(const Report& report) const;
  // Returns the report if `instance` has become its example, and otherwise null.
  Report* Keep(Pair& pair, Report&& instance);
  void Complete(Report& report) const;

  mutable std::recursive_mutex mutex_;
  SourceFiles sources_;
  Arbiter* arbiter_ = nullptr;
  std::optional<RunningTests> running_tests_;
  Level least_level_ = Level::kInfo;
  bool excuses_all_ = false;
  uint32_t schedule_ = 0;
  std::deque<Report> reports_;
  absl::node_hash_map<PairKey, Pair> pairs_;
  absl::flat_hash_set<PairKey> undecided_;
  LaunchListener listener_;
  uint64_t uncompared_ = 0;
  uint64_t checked_ = 0;
  uint64_t shards_ = 0;
  // The last part of each key says whether they are excused.
  std::map<std::tuple<std::string, std::set<Gap>, bool>, uint64_t> incomplete_;
  std::map<std::tuple<Gap, std::string, bool>, uint64_t> omissions_;
  std::vector<std::string> failures_;
  absl::flat_hash_set<std::string> distinct_failures_;
  Summary only_counted_;  // What shards have counted without listing it.
  CommonEntries fixed_;
  CommonEntries unused_suppressions_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_FINDINGS_H_
