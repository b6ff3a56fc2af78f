#include "host/report/printer.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"
#include "host/report/grouping.h"
#include "host/report/racecheck_lines.h"

namespace warpsan {

void Printer::Note(const std::string& text) {
  if (!options_.quiet) Warn(text);
}

void Printer::Warn(const std::string& text) {
  const auto lock = findings_.Lock();
  out_ << "warpsan: " << Printable(text) << "\n" << std::flush;
}

void Printer::Launch(const std::string& kernel, const std::set<Gap>& gaps,
                     const ReportedLaunch& launch) {
  out_ << format_.Launch(kernel, gaps, launch) << std::flush;
}

void Printer::Print(const Report& report) {
  if (options_.racecheck) out_ << RacecheckHeading(report);
  out_ << format_.Race(report);
  for (const ReportedAccess& access : report.accesses) {
    (access.is_host_call() ? lacked_host_lines_ : lacked_lines_) |=
        LacksBuildableLine(report, access);
  }
}

bool Printer::IsWanted(const Report& report) const {
  return report.level() >= options_.level && report.standing == Standing::kNew;
}

void Printer::PrintGroup(const std::vector<size_t>& pairs) {
  std::vector<Report> copies;
  copies.reserve(pairs.size());
  for (const size_t index : pairs) copies.push_back(findings_.reports()[index]);
  const Report report = std::move(JoinPairs(std::move(copies)).front());
  const PairKey shown = KeyOf(report);
  for (const size_t index : pairs) {
    const bool is_shown = KeyOf(findings_.reports()[index]) == shown;
    printed_[index] = {true, report.level(), is_shown ? report.count : 0, report.kind};
  }
  Print(report);
}

void Printer::CatchUp() {
  const auto lock = findings_.Lock();
  printed_.resize(findings_.reports().size());
  std::vector<std::string> due;
  absl::flat_hash_map<std::string, std::vector<size_t>> pairs_by_group;
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    Printed& printed = printed_[i];
    if (!IsWanted(report) || (printed.is_done && printed.level == report.level())) continue;
    // Past the limit, only a report whose level has risen is printed.
    const bool is_full = !printed.is_done && printed_reports_ == limit();
    if (is_full && due.empty()) continue;
    const std::string group = GroupOf(report);
    if (!is_full && printed_groups_.insert(group).second) {
      if (!printed.is_done) ++printed_reports_;
      due.push_back(group);
    }
    if (!printed_groups_.contains(group)) continue;
    printed = {true, report.level()};
    pairs_by_group[group].push_back(i);
  }
  for (const std::string& group : due) PrintGroup(pairs_by_group[group]);
  for (; printed_failures_ < findings_.failures().size(); ++printed_failures_) {
    out_ << format_.Failure(findings_.failures()[printed_failures_]);
  }
  out_.flush();
}

// A report's own text names the test of one instance.
void Printer::PrintTests() {
  std::vector<Report> pairs;
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& pair = findings_.reports()[i];
    if (!pair.tests.empty() && printed_[i].is_done) pairs.push_back(pair);
  }
  for (const Report& report : JoinPairs(std::move(pairs))) {
    if (report.tests.size() > 1) out_ << TextFormat::FinalTests(report);
  }
}

void Printer::PrintRemarks(const Summary& summary) {
  absl::flat_hash_set<std::string> withheld;
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    if (!printed_[i].is_done && IsWanted(report) && !printed_groups_.contains(GroupOf(report))) {
      withheld.insert(GroupOf(report));
    }
    if (printed_[i].count == 0) continue;
    if (printed_[i].count != report.count) out_ << TextFormat::FinalCount(report);
    if (printed_[i].kind != report.kind) out_ << TextFormat::FinalKind(report);
  }
  PrintTests();
  if (!withheld.empty()) {
    Note(Counted(withheld.size(), "more report") + " would be shown by --print-limit 0");
  }
  if (lacked_lines_) out_ << TextFormat::LineInfoHint();
  if (lacked_host_lines_) out_ << TextFormat::HostLineHint();
  out_ << TextFormat::Unused(summary, limit());
}

std::string Printer::Finish(const Summary& summary, int program_status, const ExitPolicy& policy) {
  CatchUp();
  const bool fell_short = FellShort(summary, policy);
  if (!options_.tell_program_status) program_status = 0;
  const bool raced = summary.errors + summary.warnings > 0;
  if (options_.quiet && !fell_short && !raced && program_status == 0) return "";
  if (!options_.quiet) PrintRemarks(summary);
  std::string verdict;
  if (options_.racecheck) {
    verdict = RacecheckErrors(fell_short, program_status) + RacecheckSummary(summary, fell_short);
  }
  out_ << format_.Ending(summary, options_.level == Level::kInfo) << verdict << std::flush;
  return verdict;
}

}  // namespace warpsan
