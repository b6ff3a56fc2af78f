#include "host/report/text_format.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"
#include "host/report/operation_text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

constexpr size_t kMaxGapsShown = 10;

constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kMagenta = "1;35";
constexpr const char* kCyan = "1;36";

std::string More(size_t count, size_t limit) {
  if (count <= limit) return "";
  return absl::StrCat("warpsan: ... and ", Grouped(count - limit), " more, which --json lists\n");
}

std::string List(const char* what, const std::vector<UnusedEntry>& entries, size_t limit) {
  std::string text;
  for (const UnusedEntry& entry : std::span(entries).first(std::min(entries.size(), limit))) {
    absl::StrAppend(&text, "warpsan: ", what, ": ",
                    Printable(absl::StrCat(entry.file, ":", entry.line, ": ", entry.text)), "\n");
  }
  return text + More(entries.size(), limit);
}

}  // namespace

std::string TextFormat::Paint(const char* style, const std::string& text) const {
  return colour_ ? absl::StrCat("\x1b[", style, "m", text, "\x1b[0m") : text;
}

std::string TextFormat::Access(const Report& report, const ReportedAccess& access) const {
  const ShownLine line = LineOf(access);
  const bool is_in_kernel = !line.is_call && !access.is_host_call();
  const bool is_named = is_in_kernel && line.frame.function == ShortName(report.KernelOf(access));
  const std::string place = is_named ? PlaceOf(access.path) : ShortLocation(line.frame);
  std::string text =
      absl::StrCat("  ", Paint(kBold, DescribeAction(access)), DescribeMaker(access, names_),
                   " at ", Paint(kBold, Printable(place)));
  if (is_in_kernel) text += DescribeCallers(access.path.frames);
  if (is_in_kernel && !access.path.library_frames.empty()) {
    absl::StrAppend(&text, ", through ", Printable(access.path.library_frames.back().function));
  }
  text += "\n";
  if (line.source.has_value()) text += DescribeSource(line.frame.line, *line.source);
  if (access.operation.has_value()) text += DescribeIssue(*access.operation, line.is_call);
  return text;
}

std::string TextFormat::Race(const Report& report) const {
  const Level level = report.level();
  const char* style = level == Level::kError ? kRed : level == Level::kWarning ? kMagenta : kCyan;
  const std::string others = DescribeOtherPairs(report);
  return absl::StrCat(
      "warpsan: ", Paint(style, std::string(NameOf(level)) + ":"), " ",
      Paint(kBold, Headline(report, names_)), "  [", std::string(NameOf(report.kind)), "]\n",
      Access(report, report.accesses[0]), Access(report, report.accesses[1]),
      "  memory: ", DescribeMemory(report), "\n  why: ", Printable(report.why),
      "\n  fix: ", Printable(report.fix), others.empty() ? "" : "\n  also: ", others, "\n  ",
      Seen(report), DescribeFirstLaunch(report), "\n",
      report.schedule != 0 ? absl::StrCat("  found with --schedule ", report.schedule, "\n") : "",
      report.is_between_operations() ? ""
                                     : DescribeOrigin(report.launch, /*has_shown_call=*/false));
}

std::string TextFormat::FinalCount(const Report& report) {
  return absl::StrCat("warpsan: in all, ", PairOf(report), " was ", Seen(report), "\n");
}

std::string TextFormat::FinalTests(const Report& report) {
  std::string text =
      absl::StrCat("warpsan: ", PairOf(report), "  [", std::string(NameOf(report.kind)),
                   "] was hit by ", Counted(report.tests.size(), "test"), "\n");
  for (const std::string& test : report.tests) absl::StrAppend(&text, "  ", Printable(test), "\n");
  return text;
}

std::string TextFormat::FinalKind(const Report& report) {
  return absl::StrCat("warpsan: at worst, ", PairOf(report), " is ",
                      std::string(NameOf(report.kind)), "; ", Printable(report.fix), "\n");
}

std::string TextFormat::Failure(const std::string& message) const {
  return absl::StrCat("warpsan: ", Paint(kRed, "check failed:"), " ", Printable(message), "\n");
}

std::string TextFormat::LineInfoHint() {
  return "warpsan: hint: compile with nvcc -lineinfo to see source lines; it does not slow the "
         "kernel\n";
}

std::string TextFormat::HostLineHint() {
  return "warpsan: hint: compile with -g to see the source lines of host calls\n";
}

std::string TextFormat::Launch(const std::string& kernel, const std::set<Gap>& gaps,
                               const ReportedLaunch& launch) const {
  const char* verdict = gaps.empty()                                    ? "checked"
                        : std::ranges::all_of(gaps, LeavesAPartChecked) ? "checked in part: "
                                                                        : "not checked: ";
  return absl::StrCat(
      "warpsan: process ", launch.process, ", ", DescribeLaunch(launch), " of ",
      Printable(KernelName(kernel, names_)),
      launch.queue.has_value() ? absl::StrCat(" ", DescribeQueue(*launch.queue)) : "", ": ",
      verdict, Explain({gaps.begin(), gaps.end()}), "\n");
}

std::string TextFormat::Unused(const Summary& summary, size_t limit) {
  return List("fixed, or not run", summary.fixed, limit) +
         List("unused suppression", summary.unused_suppressions, limit);
}

std::string TextFormat::Ending(const Summary& summary, bool infos_shown) const {
  std::string text;
  const std::vector<std::string> gaps = DescribeGaps(summary, names_);
  for (const std::string& gap : std::span(gaps).first(std::min(gaps.size(), kMaxGapsShown)))
    absl::StrAppend(&text, "warpsan: ", gap, "\n");
  text += More(gaps.size(), kMaxGapsShown);
  if (const uint64_t filtered = summary.filtered(); filtered > 0) {
    absl::StrAppend(&text, "warpsan: not checked: ", Counted(filtered, "launch", "es"),
                    " that the options left out\n");
  }
  if (const std::string advice = AdviseExcuses(summary); !advice.empty())
    absl::StrAppend(&text, "warpsan: ", advice, "\n");
  if (summary.library_races > 0) {
    absl::StrAppend(&text, "warpsan: ", Counted(summary.library_races, "known race"),
                    " inside libraries, which --report-library-races shows\n");
  }
  if (summary.launches() == 0 && summary.failures.empty()) {
    text += summary.unchecked_processes == 0
                ? "warpsan: the command launched no CUDA kernel, so nothing was checked\n"
                : "warpsan: no process that was followed launched a CUDA kernel, so nothing was "
                  "checked\n";
  }

  const bool raced = summary.errors + summary.warnings > 0;
  const bool whole = summary.checked > 0 && summary.is_complete() && summary.failures.empty();
  return absl::StrCat(text, "warpsan: ",
                      Paint(raced   ? kRed
                            : whole ? kGreen
                                    : kBold,
                            SummaryLine(summary, infos_shown)),
                      "\n");
}

}  // namespace warpsan
