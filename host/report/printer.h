// Prints findings to a stream while they come in, each once.

#ifndef WARPSAN_HOST_REPORT_PRINTER_H_
#define WARPSAN_HOST_REPORT_PRINTER_H_

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

#include "host/report/findings.h"
#include "host/report/text_format.h"

namespace warpsan {

class Printer {
 public:
  // Shows reports from `level` up. The references outlive the printer.
  Printer(const Findings& findings, std::ostream& out, Level level, bool colour)
      : findings_(findings), out_(out), level_(level), format_(colour) {}

  // Prints what is new, and again a report whose level has risen.
  void CatchUp();

  // Catches up, and ends with the summary.
  void Finish(const Summary& summary);

 private:
  struct Printed {
    uint64_t count = 0;  // Zero if it has not been.
    HazardKind kind = HazardKind::kNone;
  };

  const Findings& findings_;
  std::ostream& out_;
  Level level_;
  TextFormat format_;
  std::vector<Printed> printed_;
  size_t printed_failures_ = 0;
  bool lacked_lines_ = false;
  bool lacked_host_lines_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PRINTER_H_
