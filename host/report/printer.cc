#include "host/report/printer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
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
        !access.path.location().has_line();
  }
}

void Printer::CatchUp() {
  const auto lock = findings_.Lock();
  printed_.resize(findings_.reports().size());
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    Printed& printed = printed_[i];
    if (report.level() < options_.level || report.standing != Standing::kNew) continue;
    if (printed.count != 0 ? report.level() == LevelOf(printed.kind)
                           : printed_reports_ == limit()) {
      continue;
    }
    if (printed.count == 0) ++printed_reports_;
    printed = {report.count, report.kind};
    Print(report);
  }
  for (; printed_failures_ < findings_.failures().size(); ++printed_failures_) {
    out_ << format_.Failure(findings_.failures()[printed_failures_]);
  }
  out_.flush();
}

void Printer::PrintRemarks(const Summary& summary) {
  size_t withheld = 0;
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    if (printed_[i].count == 0) {
      if (report.level() >= options_.level && report.standing == Standing::kNew) ++withheld;
      continue;
    }
    if (printed_[i].count != report.count) out_ << TextFormat::FinalCount(report);
    if (printed_[i].kind != report.kind) out_ << TextFormat::FinalKind(report);
  }
  if (withheld != 0) Note(Counted(withheld, "more report") + " would be shown by --print-limit 0");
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
