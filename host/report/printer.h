// Prints findings to a stream while they come in, each once.

#ifndef WARPSAN_HOST_REPORT_PRINTER_H_
#define WARPSAN_HOST_REPORT_PRINTER_H_

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "host/report/exit_status.h"
#include "host/report/findings.h"
#include "host/report/text_format.h"

namespace warpsan {

struct PrintOptions {
  Level level = Level::kWarning;  // The least that is shown.
  bool colour = false;
  NameStyle names = NameStyle::kShort;
  size_t limit = 100;               // Of reports; 0 for none.
  bool quiet = false;               // Says nothing unless the run fails.
  bool racecheck = false;           // Adds the lines that are looked for in racecheck's output.
  bool tell_program_status = true;  // Among those lines.
};

class Printer {
 public:
  // The references outlive the printer.
  Printer(const Findings& findings, std::ostream& out, const PrintOptions& options)
      : findings_(findings), out_(out), options_(options), format_(options.colour, options.names) {}

  void Note(const std::string& text);
  void Warn(const std::string& text);  // As Note, even if it is to be quiet.
  void Launch(const std::string& kernel, const std::set<Gap>& gaps, const ReportedLaunch& launch);

  // Prints what is new, and again a report whose level has risen.
  void CatchUp();

  // Catches up, and ends with the summary. Returns the closing lines of racecheck's, if it printed
  // any.
  std::string Finish(const Summary& summary, int program_status, const ExitPolicy& policy);

 private:
  // What has become of a pair.
  struct Printed {
    bool is_done = false;  // Its group has been printed.
    Level level = Level::kInfo;
    uint64_t count = 0;  // Zero unless it is the pair that was shown.
    HazardKind kind = HazardKind::kNone;
  };

  bool IsWanted(const Report& report) const;
  size_t limit() const { return options_.limit != 0 ? options_.limit : SIZE_MAX; }
  void Print(const Report& report);
  void PrintGroup(const std::vector<size_t>& pairs);
  void PrintTests();
  void PrintRemarks(const Summary& summary);

  const Findings& findings_;
  std::ostream& out_;
  PrintOptions options_;
  TextFormat format_;
  std::vector<Printed> printed_;
  absl::flat_hash_set<std::string> printed_groups_;
  size_t printed_reports_ = 0;
  size_t printed_failures_ = 0;
  bool lacked_lines_ = false;
  bool lacked_host_lines_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PRINTER_H_
