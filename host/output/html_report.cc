#include "host/output/html_report.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/text.h"
#include "host/output/markup.h"
#include "host/output/timeline.h"
#include "host/output/timeline_svg.h"
#include "host/report/call_sites.h"
#include "host/report/operation_text.h"
#include "host/report/provocation_text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using absl::StrCat;

std::string Code(const std::string& text) {
  return text.empty() ? "" : StrCat("<code>", Escaped(text), "</code>");
}

// Nothing if `html` is empty.
std::string Fact(const char* name, const std::string& html) {
  return html.empty() ? "" : StrCat("<dt>", name, "</dt><dd>", html, "</dd>\n");
}

std::string LevelAndKind(const Report& report) {
  return absl::StrFormat(R"(<span class="level">%s</span> <code>%s</code>)",
                         std::string(NameOf(report.level())), std::string(NameOf(report.kind)));
}

std::string StackItem(const std::string& location, const std::string& function) {
  return StrCat("<li>", Code(location), function.empty() ? "" : " in ", Code(function), "</li>");
}

std::string StackList(const std::string& items) {
  return items.empty() ? "" : StrCat(R"(<ol class="stack">)", items, "</ol>");
}

std::string DeviceStack(const std::vector<Frame>& frames) {
  std::string items;
  for (const Frame& frame : frames) {
    items += StackItem(FullLocation(frame), frame.has_line() ? frame.function : "");
  }
  return StackList(items);
}

std::string CallStack(const std::shared_ptr<const HostStack>& stack) {
  if (stack == nullptr) return "";
  std::string items;
  for (const HostFrame& frame : stack->frames) {
    items += StackItem(FullLocation(FrameOf(frame)), frame.function);
  }
  return StackList(items);
}

std::string Origin(const ReportedLaunch& launch, bool is_kernel, bool or_later) {
  const std::string issue =
      StrCat(is_kernel ? DescribeLaunch(launch) + ", " : "", or_later ? "or a later one, " : "",
             launch.queue.has_value() ? DescribeQueue(*launch.queue) + ", " : "", "in process ",
             launch.process);
  return StrCat(Fact("issued", Escaped(issue)), Fact("host stack", CallStack(launch.stack)),
                Fact("test", Code(launch.test)));
}

const char* WhyNoSource(const Report& report, const ReportedAccess& access) {
  if (LineOf(access).frame.has_line()) return "The source file could not be read.";
  if (!LacksBuildableLine(report, access)) return "The library has no line information.";
  return access.is_host_call() ? "Compile with -g to see the source."
                               : "Compile with nvcc -lineinfo to see the source.";
}

std::string Listing(const Report& report, const ReportedAccess& access) {
  const ShownLine shown = LineOf(access);
  const Frame& location = shown.frame;
  Excerpt excerpt = shown.excerpt;
  if (excerpt.lines.empty() && shown.source.has_value()) excerpt = {location.line, {*shown.source}};
  if (excerpt.lines.empty())
    return StrCat(R"(<p class="dim">)", WhyNoSource(report, access), "</p>");
  std::string html = "<pre><code>";
  int64_t number = excerpt.first_line;
  for (const std::string& line : excerpt.lines) {
    const char* element = number == location.line ? "mark" : "span";
    absl::StrAppendFormat(&html, R"(<%s data-line="%d">%s</%s>)", element, number++,
                          Escaped(Printable(line)), element);
  }
  return html + "</code></pre>";
}

std::string Side(const Report& report, const ReportedAccess& access) {
  std::string facts;
  if (!access.is_host_call()) {
    facts = Fact("at", DeviceStack(access.path.frames));
    if (!access.path.library_frames.empty()) {
      facts += Fact("through", Code(access.path.library_frames.back().function));
    }
  }
  if (access.operation.has_value()) {
    facts += Origin(access.operation->launch, !access.is_host_call(), access.operation->or_later);
  }
  return absl::StrFormat(
      R"(<div class="side"><p><b>%s</b>%s at <b>%s</b></p>%s<div><dl>%s</dl></div></div>)",
      Escaped(DescribeAction(access)), Escaped(DescribeMaker(access)), Escaped(PlaceOf(access)),
      Listing(report, access), facts);
}

std::string Figure(const Report& report) {
  const Timeline timeline = TimelineOf(report);
  const bool either_way = timeline.events.back().edge == Timeline::Edge::kMissingEitherWay;
  return StrCat("<figure>", DrawTimeline(timeline), "<figcaption>",
                either_way ? "Nothing orders the two accesses, so either may come first."
                           : "The dashed arrow is the order that is missing.",
                report.link.has_value() ? " An arrow may stand for several steps." : "",
                "</figcaption></figure>\n");
}

std::string Facts(const Report& report) {
  std::string facts = Fact("memory", Escaped(DescribeMemory(report))) +
                      Fact("allocated at", CallStack(report.memory.allocated_at));
  if (!report.is_between_operations()) {
    absl::StrAppend(
        &facts,
        Fact("kernel", StrCat(R"(<div class="long">)", Code(Demangle(report.kernel)), "</div>")),
        Origin(report.launch, /*is_kernel=*/true, /*or_later=*/false));
  }
  std::string tests;
  if (report.tests.size() > 1) {
    for (const std::string& test : report.tests) tests += StackItem(test, "");
  }
  if (report.schedule != 0)
    facts += Fact("found with", Code(StrCat("--schedule ", report.schedule)));
  std::string provoked;
  for (const std::string& line : DescribeProvocation(report))
    absl::StrAppend(&provoked, provoked.empty() ? "" : "<br>", Escaped(line));
  return StrCat(facts, Fact("provoked", provoked), Fact("also", DescribeOtherPairs(report)),
                Fact("tests", StackList(tests)), Fact("count", Seen(report)),
                Fact("fingerprint", Code(report.fingerprint)));
}

}  // namespace

std::string HtmlIndexEntry(const Report& report, const std::string& id) {
  return absl::StrFormat(
      R"(<li class="%s">%s <a href="#%s">%s</a> <span class="dim">%s</span></li>)",
      std::string(NameOf(report.level())), LevelAndKind(report), id, Escaped(PairOf(report)),
      Escaped(Headline(report)));
}

std::string HtmlArticle(const Report& report, const std::string& id) {
  return absl::StrFormat(
      R"(<article id="%s" class="%s"><p>%s</p><h3>%s</h3><dl>%s%s</dl>%s)"
      R"(<div class="sides">%s%s</div><dl>%s</dl></article>)"
      "\n",
      id, std::string(NameOf(report.level())), LevelAndKind(report), Escaped(Headline(report)),
      Fact("why", Escaped(report.why)), Fact("fix", Escaped(report.fix)), Figure(report),
      Side(report, report.accesses[0]), Side(report, report.accesses[1]), Facts(report));
}

}  // namespace warpsan
