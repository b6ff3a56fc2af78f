// Everything that a run has found, over all its processes: one report for each pair of source
// locations, and an account of what was and was not checked.

#ifndef WARPSAN_HOST_REPORT_FINDINGS_H_
#define WARPSAN_HOST_REPORT_FINDINGS_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "host/report/report.h"
#include "host/report/source_files.h"

namespace warpsan {

class Findings {
 public:
  // The two locations, in order.
  using Key = std::pair<std::string, std::string>;
  static Key KeyOf(const CallPath& a, const CallPath& b);
  static Key KeyOf(const Report& report);

  explicit Findings(SourceFiles sources) : sources_(std::move(sources)) {}

  // Merges a report that lacks only its source text and diagnosis. A pair keeps the example of its
  // worst kind, and the counts of its worst level.
  void Add(Report report);
  void AddUndecided(Key pair) { undecided_.insert(std::move(pair)); }

  // Every launch is added once, when it has ended.
  void AddLaunch(const std::string& kernel, const std::set<Gap>& gaps,
                 const ReportedLaunch& launch = {});
  // Launches are only counted here, as there is no end to them. `listener` gets each.
  using LaunchListener =
      std::function<void(const std::string& kernel, const std::set<Gap>&, const ReportedLaunch&)>;
  void ListenToLaunches(LaunchListener listener) { listener_ = std::move(listener); }

  void AddUncompared(uint64_t operations) { uncompared_ += operations; }

  // Something went wrong that makes the run's silence worthless.
  void AddFailure(const std::string& message);

  // In the order in which they were found. A report never moves.
  const std::deque<Report>& reports() const { return reports_; }
  const std::vector<std::string>& failures() const { return failures_; }
  Summary Summarize() const;
  // With the reports from `level` up, and no statuses.
  RunResult Result(Level level) const;

 private:
  void Complete(Report& report) const;

  SourceFiles sources_;
  std::deque<Report> reports_;
  absl::flat_hash_map<Key, Report*> by_key_;
  absl::flat_hash_set<Key> undecided_;
  LaunchListener listener_;
  uint64_t uncompared_ = 0;
  uint64_t checked_ = 0;
  std::map<std::pair<std::string, std::set<Gap>>, uint64_t> incomplete_;
  std::vector<std::string> failures_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_FINDINGS_H_
