#include "host/output/html_format.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/text.h"
#include "host/output/html_report.h"
#include "host/output/html_style.h"
#include "host/output/markup.h"
#include "host/output/outcome.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using absl::StrCat;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

struct Verdict {
  const char* tone;
  std::string text;
};

Verdict VerdictOf(const Summary& summary, bool has_problems) {
  const std::string race =
      summary.known + summary.suppressed + summary.library_races > 0 ? "new race" : "race";
  if (const uint64_t races = summary.errors + summary.warnings; races > 0) {
    return {summary.errors > 0 || has_problems ? "error" : "warning",
            StrCat(Counted(races, race), " found", has_problems ? ", and the run failed" : "")};
  }
  if (has_problems) return {"error", "the run failed"};
  if (!summary.is_complete()) return {"warning", StrCat("no ", race, " found in what was checked")};
  return {"good", StrCat("no ", race, " found")};
}

std::string LeftOut(size_t shown, size_t all) {
  if (shown == all) return "";
  return absl::StrFormat(R"(<p class="dim">This page shows %s of these %s. --json lists all.</p>)",
                         Grouped(shown), Grouped(all));
}

template <typename Entry, typename Describe>
std::string List(const std::vector<Entry>& entries, Describe describe) {
  if (entries.empty()) return "";
  const size_t shown = std::min(entries.size(), kMaxHtmlEntries);
  std::string html = "<ul>";
  for (size_t i = 0; i < shown; ++i) {
    absl::StrAppend(&html, "<li>", Escaped(describe(entries[i])), "</li>\n");
  }
  return StrCat(html, "</ul>", LeftOut(shown, entries.size()));
}

std::string Folded(const char* title, size_t count, const std::string& html) {
  if (count == 0) return "";
  return StrCat("<details><summary>", title, " (", Grouped(count), ")</summary>", html,
                "</details>\n");
}

std::string Card(const std::string& html) {
  return StrCat(R"(<div class="card">)", html, "</div>\n");
}

std::string NotChecked(const Summary& summary) {
  std::vector<std::string> gaps;
  if (summary.undecided > 0) {
    gaps.push_back(Counted(summary.undecided, "pair") + " of locations may or may not race");
  }
  if (summary.unchecked_processes > 0) {
    gaps.push_back(Counted(summary.unchecked_processes, "process", "es") +
                   " left out or still running");
  }
  if (summary.uncompared > 0) {
    gaps.push_back(Counted(summary.uncompared, "operation") + " not compared with all others");
  }
  for (const IncompleteKernel& kernel : summary.incomplete)
    gaps.push_back(DescribeIncomplete(kernel));
  for (const Omission& omission : summary.omissions) gaps.push_back(DescribeOmission(omission));
  return gaps.empty() ? "" : "<h2>Not checked in full</h2>" + Card(List(gaps, std::identity()));
}

// The reports of one standing, as many as the page still has `room` for.
std::string Reports(const RunResult& result, Standing standing, const char* title, size_t& room) {
  std::vector<const Report*> reports;
  for (const Level level : {Level::kError, Level::kWarning, Level::kInfo}) {
    for (const Report& report : result.reports) {
      if (report.standing == standing && report.level() == level) reports.push_back(&report);
    }
  }
  if (reports.empty()) return "";
  const size_t shown = std::min(reports.size(), room);
  room -= shown;
  std::string index;
  std::string articles;
  for (size_t i = 0; i < shown; ++i) {
    const std::string id = StrCat(std::string(NameOf(standing)), "-", i + 1);
    index += HtmlIndexEntry(*reports[i], id);
    articles += HtmlArticle(*reports[i], id);
  }
  const std::string html = StrCat(
      LeftOut(shown, reports.size()),
      shown > 1 ? StrCat(R"(<nav><ol class="card index">)", index, "</ol></nav>\n") : "", articles);
  return standing == Standing::kNew ? StrCat("<h2>", title, "</h2>", html)
                                    : Folded(title, reports.size(), html);
}

std::string Entries(const char* title, const std::vector<UnusedEntry>& entries) {
  return Folded(title, entries.size(), Card(List(entries, DescribeEntry)));
}

}  // namespace

std::string FormatHtml(const RunResult& result) {
  const Summary& summary = result.summary;
  const std::vector<std::string> problems = ProblemsOf(result);
  const Verdict verdict = VerdictOf(summary, !problems.empty());
  std::string html = StrCat(kHead, "<title>warpsan: ", verdict.text, "</title>\n<style>",
                            std::string(kHtmlStyle), "</style></head><body>\n");
  absl::StrAppendFormat(
      &html,
      R"(<header class="%s"><h1>warpsan: %s</h1><p>%s</p>%s)"
      R"(<p class="dim">Exit status %d. Written by warpsan %s.</p></header><main>)",
      verdict.tone, verdict.text, Escaped(SummaryLineOf(result)), List(problems, std::identity()),
      result.exit_status, WARPSAN_VERSION);
  html += NotChecked(summary);
  size_t room = kMaxHtmlEntries;
  html += Reports(result, Standing::kNew, "Reports", room);
  html += Reports(result, Standing::kKnown, "In the baseline", room);
  html += Reports(result, Standing::kSuppressed, "Suppressed", room);
  html += Entries("In the baseline, but not seen", summary.fixed);
  html += Entries("Unused suppressions", summary.unused_suppressions);
  return html + "</main></body></html>\n";
}

}  // namespace warpsan
