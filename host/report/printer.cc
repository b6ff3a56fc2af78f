#include "host/report/printer.h"

namespace warpsan {

void Printer::CatchUp() {
  printed_.resize(findings_.reports().size());
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    Printed& printed = printed_[i];
    if (report.level() < level_ || (printed.count != 0 && report.level() == LevelOf(printed.kind)))
      continue;
    printed = {report.count, report.kind};
    out_ << format_.Race(report);
    for (const ReportedAccess& access : report.accesses) {
      (access.is_host_call() ? lacked_host_lines_ : lacked_lines_) |=
          !access.path.location().has_line();
    }
  }
  for (; printed_failures_ < findings_.failures().size(); ++printed_failures_) {
    out_ << format_.Failure(findings_.failures()[printed_failures_]);
  }
  out_.flush();
}

void Printer::Finish(const Summary& summary) {
  CatchUp();
  for (size_t i = 0; i < printed_.size(); ++i) {
    const Report& report = findings_.reports()[i];
    if (printed_[i].count == 0) continue;
    if (printed_[i].count != report.count) out_ << TextFormat::FinalCount(report);
    if (printed_[i].kind != report.kind) out_ << TextFormat::FinalKind(report);
  }
  if (lacked_lines_) out_ << TextFormat::LineInfoHint();
  if (lacked_host_lines_) out_ << TextFormat::HostLineHint();
  out_ << format_.Ending(summary, level_ == Level::kInfo) << std::flush;
}

}  // namespace warpsan
