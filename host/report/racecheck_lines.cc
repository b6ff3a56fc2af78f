#include "host/report/racecheck_lines.h"

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"

namespace warpsan {
namespace {

constexpr const char* kPrefix = "========= ";

// Without the commas of Counted, which a script's pattern would not expect.
std::string Plainly(uint64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string AccessLine(const ReportedAccess& access) {
  return absl::StrCat(access.type.is_load() ? "Read" : "Write", " access at ",
                      Printable(PlaceOf(access)));
}

}  // namespace

std::string RacecheckHeading(const Report& report) {
  if (report.level() == Level::kInfo) return "";
  return absl::StrCat(kPrefix, report.level() == Level::kError ? "Error" : "Warning",
                      ": Race reported between ", AccessLine(report.accesses[0]), " and ",
                      AccessLine(report.accesses[1]), "\n");
}

std::string RacecheckErrors(bool fell_short, int program_status) {
  std::string text;
  if (fell_short) absl::StrAppend(&text, kPrefix, "Error: the check failed or fell short\n");
  if (program_status != 0) {
    absl::StrAppend(&text, kPrefix, "Error: the program ended with status ", program_status, "\n");
  }
  return text;
}

std::string RacecheckSummary(const Summary& summary, bool fell_short) {
  const uint64_t errors = summary.errors + (fell_short ? 1 : 0);
  return absl::StrCat(kPrefix, "RACECHECK SUMMARY: ", Plainly(errors + summary.warnings, "hazard"),
                      " displayed (", Plainly(errors, "error"), ", ",
                      Plainly(summary.warnings, "warning"), ")\n");
}

}  // namespace warpsan
