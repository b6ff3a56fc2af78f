// Reports and the summary as people read them.

#ifndef WARPSAN_HOST_REPORT_TEXT_FORMAT_H_
#define WARPSAN_HOST_REPORT_TEXT_FORMAT_H_

#include <set>
#include <string>

#include "host/base/kernel_name.h"
#include "host/report/report.h"

namespace warpsan {

// Each result is whole lines. Control characters in names, paths and source text come out escaped.
class TextFormat {
 public:
  explicit TextFormat(bool colour, NameStyle names = NameStyle::kShort)
      : colour_(colour), names_(names) {}

  std::string Race(const Report& report) const;

  // For a report whose counts have grown since it was printed.
  static std::string FinalCount(const Report& report);

  // For one that its text has not named all the tests of.
  static std::string FinalTests(const Report& report);

  // For one that has turned out to be of a graver kind at the same level.
  static std::string FinalKind(const Report& report);

  std::string Failure(const std::string& message) const;
  static std::string LineInfoHint();
  static std::string HostLineHint();

  // A launch that has ended, and how fully it was checked.
  std::string Launch(const std::string& kernel, const std::set<Gap>& gaps,
                     const ReportedLaunch& launch) const;

  // The baseline's races that were not seen, and the unused suppressions: `limit` of each at most.
  static std::string Unused(const Summary& summary, size_t limit);

  // What was not checked, then the summary line.
  std::string Ending(const Summary& summary, bool infos_shown) const;

 private:
  std::string Paint(const char* style, const std::string& text) const;
  std::string Access(const Report& report, const ReportedAccess& access) const;

  bool colour_;
  NameStyle names_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_TEXT_FORMAT_H_
