#include "host/report/findings.h"

#include <algorithm>
#include <tuple>

#include "host/report/diagnosis.h"

namespace warpsan {

Findings::Key Findings::KeyOf(const CallPath& a, const CallPath& b) {
  return std::minmax({FullLocation(a.location()), FullLocation(b.location())});
}

Findings::Key Findings::KeyOf(const Report& report) {
  const auto place = [](const ReportedAccess& access) {
    std::string location = FullLocation(access.path.location());
    // A graph's copies and memsets all have the line of its launch.
    if (access.is_host_call() && access.operation->launch.queue.value_or(ReportedQueue()).node) {
      location += NameOfNode(*access.operation->launch.queue->node);
    }
    return location;
  };
  return std::minmax({place(report.accesses[0]), place(report.accesses[1])});
}

void Findings::Complete(Report& report) const {
  const auto rank = [](const ReportedAccess& access) {
    const Frame& frame = access.path.location();
    return std::tuple(access.type.is_load(), frame.file, frame.line, frame.offset);
  };
  if (rank(report.accesses[1]) < rank(report.accesses[0])) {
    std::swap(report.accesses[0], report.accesses[1]);
    report.earlier_access ^= 1;
  }
  for (ReportedAccess& access : report.accesses) {
    const Frame& frame = access.path.location();
    if (frame.has_line()) access.source = sources_.Line(frame.file, frame.line);
  }
  Diagnose(report);
}

void Findings::Add(Report report) {
  Report*& known = by_key_[KeyOf(report)];
  if (known == nullptr) {
    known = &reports_.emplace_back(std::move(report));
    Complete(*known);
    return;
  }
  if (report.level() < known->level()) return;
  if (report.level() == known->level()) {
    report.count = known->count += report.count;
    report.launches = known->launches += report.launches;
  }
  if (std::tie(report.kind, report.relation) > std::tie(known->kind, known->relation)) {
    *known = std::move(report);
    Complete(*known);
  }
}

void Findings::AddLaunch(const std::string& kernel, const std::set<Gap>& gaps,
                         const ReportedLaunch& launch) {
  if (listener_) listener_(kernel, gaps, launch);
  ++(gaps.empty() ? checked_ : incomplete_[{kernel, gaps}]);
}

void Findings::AddFailure(const std::string& message) {
  if (std::ranges::find(failures_, message) == failures_.end()) failures_.push_back(message);
}

Summary Findings::Summarize() const {
  Summary summary = {.undecided = undecided_.size(),
                     .uncompared = uncompared_,
                     .checked = checked_,
                     .failures = failures_};
  for (const Report& report : reports_) {
    const Level level = report.level();
    ++(level == Level::kError     ? summary.errors
       : level == Level::kWarning ? summary.warnings
                                  : summary.infos);
  }
  for (const auto& [key, launches] : incomplete_) {
    const auto& [kernel, gap_set] = key;
    const std::vector<Gap> gaps(gap_set.begin(), gap_set.end());
    const auto has = [&](GapEffect effect) {
      return std::ranges::any_of(gaps, [&](Gap gap) { return InfoOf(gap).effect == effect; });
    };
    const bool in_part = std::ranges::all_of(gaps, LeavesAPartChecked);
    (in_part ? summary.checked_in_part : summary.not_checked) += launches;
    summary.lost_records |= has(GapEffect::kLostRecords) || has(GapEffect::kFailed);
    summary.incomplete.push_back({kernel, gaps, in_part, launches});
  }
  return summary;
}

RunResult Findings::Result(Level level) const {
  RunResult result = {.summary = Summarize()};
  for (const Report& report : reports_) {
    if (report.level() >= level) result.reports.push_back(report);
  }
  return result;
}

}  // namespace warpsan
