#include "host/output/junit_format.h"

#include <algorithm>
#include <pugixml.hpp>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "host/output/markup.h"
#include "host/output/outcome.h"
#include "host/report/text_format.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

class Appender final : public pugi::xml_writer {
 public:
  explicit Appender(std::string& out) : out_(out) {}

  void write(const void* data, size_t size) override {
    out_.append(static_cast<const char*>(data), size);
  }

 private:
  std::string& out_;
};

// Each is a document of its own, so that a long run's are never all in memory.
class TestCase {
 public:
  TestCase(const std::string& group, const std::string& name)
      : node_(document_.append_child("testcase")) {
    Set(node_, "classname", group);
    Set(node_, "name", name);
  }

  // `element` is "failure" or "error".
  void Fail(const char* element, const std::string& type, const std::string& message,
            const std::string& text) {
    pugi::xml_node child = node_.append_child(element);
    Set(child, "type", type);
    Set(child, "message", message);
    child.text() = LegalText(text).c_str();
  }

  void Skip(const std::string& reason) { Set(node_.append_child("skipped"), "message", reason); }

  void Say(const std::string& text) {
    node_.append_child("system-out").text() = LegalText(text).c_str();
  }

  void AppendTo(std::string& out) const {
    Appender appender(out);
    node_.print(appender, "  ", pugi::format_indent, pugi::encoding_utf8, /*depth=*/2);
  }

 private:
  static void Set(pugi::xml_node node, const char* attribute, const std::string& value) {
    node.append_attribute(attribute) = LegalText(value).c_str();
  }

  pugi::xml_document document_;
  pugi::xml_node node_;
};

void AppendRun(const RunResult& result, const std::vector<std::string>& problems,
               std::string& out) {
  TestCase test("warpsan", "the check ran");
  if (!problems.empty()) {
    test.Fail("error", "run-failed", problems.front(), absl::StrJoin(problems, "\n"));
  }
  std::string text;
  for (const IncompleteKernel& kernel : result.summary.incomplete) {
    absl::StrAppend(&text, DescribeIncomplete(kernel), "\n");
  }
  for (const Omission& omission : result.summary.omissions)
    absl::StrAppend(&text, DescribeOmission(omission), "\n");
  test.Say(absl::StrCat(text, SummaryLineOf(result), "\n"));
  test.AppendTo(out);
}

void AppendReport(const Report& report, std::string& out) {
  const std::string kind(NameOf(report.kind));
  // Files in different folders may share a name, and services join test cases that do.
  const std::string id = report.fingerprint.empty() ? "" : " [" + report.fingerprint + "]";
  TestCase test("warpsan." + kind, PairOf(report) + id);
  const std::string text = TextFormat(/*colour=*/false).Race(report);
  if (CountsAgainstRun(report)) {
    test.Fail("failure", kind, text.substr(0, text.find('\n')), text);
  } else {
    if (report.standing == Standing::kKnown) test.Skip("in the baseline");
    if (report.standing == Standing::kSuppressed) test.Skip("suppressed");
    test.Say(text);
  }
  test.AppendTo(out);
}

}  // namespace

std::string FormatJunit(const RunResult& result) {
  const std::vector<std::string> problems = ProblemsOf(result);
  const std::string counts = absl::StrFormat(
      R"(name="warpsan" tests="%d" failures="%d" errors="%d")", result.reports.size() + 1,
      std::ranges::count_if(result.reports, CountsAgainstRun), problems.empty() ? 0 : 1);
  const auto skipped = std::ranges::count_if(
      result.reports, [](const Report& report) { return report.standing != Standing::kNew; });
  std::string out = absl::StrCat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites ", counts,
                                 ">\n  <testsuite ", counts, " skipped=\"", skipped, "\">\n");
  AppendRun(result, problems, out);
  for (const Report& report : result.reports) AppendReport(report, out);
  out += "  </testsuite>\n</testsuites>\n";
  return out;
}

}  // namespace warpsan
