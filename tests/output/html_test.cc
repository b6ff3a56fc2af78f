// The HTML page as a browser lays it out, and what its pictures claim.

#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "host/output/html_format.h"
#include "host/output/json_reader.h"
#include "host/output/timeline.h"
#include "tests/output/samples.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

constexpr const char* kChromium = "/usr/bin/chromium";

RunResult Replayed(const std::string& name) {
  return ParseJsonReport(ReplayedJson(name + ".optimized.racy")).value();
}

// Each event after the number of its lane.
std::string Sketch(const std::string& name) {
  std::string text;
  for (const Timeline::Event& event : TimelineOf(Replayed(name).reports.at(0)).events) {
    const char* edge = event.edge == Timeline::Edge::kMissingEitherWay ? " <" : " -";
    if (!text.empty()) absl::StrAppend(&text, edge, event.edge_label, "> ");
    absl::StrAppend(&text, event.lane, ":", event.caption.title);
  }
  return text;
}

TEST(Timeline, PutsTheMissingEdgeWhereTheReportDoes) {
  EXPECT_EQ(Sketch("shared_read_after_write"), "0:write <no barrier> 1:read");
  EXPECT_EQ(Sketch("cp_async_read_early"),
            "0:issues a cp.async -> 1:asynchronous write -> 1:completes -no wait> 0:read");
  // Which holders of the lock the report names differs between recordings.
  EXPECT_THAT(Sketch("lock_without_release"),
              testing::MatchesRegex("0:write -no release> .:signal -> .:wait -> .:read"));
  EXPECT_EQ(Sketch("lanes_hand_over"), "0:write -no release> 0:signal -> 1:wait -> 1:read");
  EXPECT_THAT(Sketch("lock_without_acquire"), HasSubstr(":wait -no acquire> "));
  EXPECT_THAT(Sketch("count_before_block_done"), HasSubstr("0:write -no barrier> 1:signal"));
  EXPECT_THAT(Sketch("block_scoped_fence"), HasSubstr(":signal -only block scope> "));
  EXPECT_THAT(Sketch("wgmma_proxy_fence"), HasSubstr("0:write -no proxy fence> "));
  EXPECT_THAT(Sketch("peer_not_started"), HasSubstr("0:start -no cluster barrier> 1:"));
  EXPECT_THAT(Sketch("peer_exits_early"), HasSubstr(" -no cluster barrier> 1:exit"));
  EXPECT_THAT(Sketch("pool_free_on_other_stream"), HasSubstr(" -no order> 1:free"));
  EXPECT_EQ(Sketch("stream_missing_event"), "0:write -no event or synchronization> 1:read");
}

class HtmlPage : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(kChromium)) GTEST_SKIP() << "needs scripts/setup-checks";
  }

  // The values of JavaScript `expressions` about the page, joined by " | ". The page allows no
  // script, so they run in another that frames it.
  static std::string Ask(const RunResult& result, int width, const std::string& expressions) {
    const ScratchDirectory scratch;
    WriteFile(scratch.File("page.html"), FormatHtml(result));
    WriteFile(scratch.File("frame.html"), absl::StrCat(R"js(<meta charset="utf-8"><body><script>
      function ask(page) {
        const all = selector => [...page.querySelectorAll(selector)];
        const text = selector => all(selector).map(element => element.textContent).join();
        const [left, right] = all('.side').map(side => side.getBoundingClientRect());
        const overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
        document.body.textContent = 'ANSWER' + [)js",
                                                       expressions, R"js(].join(' | ') + 'END';
      }</script><iframe src="page.html" onload="ask(this.contentDocument)" width=)js",
                                                       width, "></iframe>"));
    // Its sandbox does not start as root, which CI often is.
    const Finished run =
        RunProgram({kChromium, "--headless", "--no-sandbox", "--disable-gpu",
                    "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--allow-file-access-from-files", "--user-data-dir=" + scratch.File("profile"),
                    "--dump-dom", "file://" + scratch.File("frame.html")});
    const std::string lead = "<body>ANSWER";
    const size_t start = run.out.find(lead);
    if (start == std::string::npos) return "no answer: " + run.out + run.err;
    return run.out.substr(start + lead.size(), run.out.rfind("END") - start - lead.size());
  }
};

TEST_F(HtmlPage, ShowsBothExcerptsSideBySideAndThePicture) {
  EXPECT_EQ(Ask(RunWith({SampleRace()}), 1200,
                "text('h1'), text('mark'), all('mark').map(mark => mark.dataset.line), "
                "left.top == right.top && left.right < right.left, text('svg .missing'), "
                "all('svg .lane').length, text('dd').includes('test_sum'), overflows"),
            "warpsan: 1 race found | tile[t] = 41;,tile[t] = 18; | 41,18 | true | no barrier | 2 | "
            "true | false");
}

TEST_F(HtmlPage, FitsLongNamesInANarrowWindow) {
  EXPECT_EQ(Ask(FullRun(std::string(400, 'T')), 360, "overflows, left.bottom <= right.top"),
            "false | true");
}

TEST_F(HtmlPage, HostileTextStaysText) {
  EXPECT_EQ(Ask(FullRun(HostileText()), 1200,
                "all('img, script, link, [src], [onerror]').length, all('article svg').length, "
                R"(text('mark').includes('<img src=x onerror=alert(1)>'), )"
                R"(text('mark').includes('\\x00\ufffd\ufffd'), text('mark').endsWith('\u00e9'), )"
                "all('details:not([open]) article').length"),
            "0 | 3 | true | true | true | 2");
}

TEST_F(HtmlPage, KeepsTheGravestOfTooManyReportsAndSaysSo) {
  Report warning = SampleRace();
  warning.kind = HazardKind::kMissingAcquire;
  std::vector<Report> reports(kMaxHtmlEntries, warning);
  reports.push_back(SampleRace());
  EXPECT_EQ(Ask(RunWith(reports), 1200,
                "all('article').length, all('article')[0].className, text('main > p'), "
                "all('nav a').filter(link => page.querySelector(link.hash)).length"),
            "500 | error | This page shows 500 of these 501. --json lists all. | 500");
}

TEST(HtmlVerdict, IsGoodOnlyForAWholeCleanRun) {
  RunResult result = RunWith({});
  EXPECT_THAT(FormatHtml(result), HasSubstr(R"("good"><h1>warpsan: no race found<)"));
  result.summary.undecided = 1;
  EXPECT_THAT(FormatHtml(result), HasSubstr(R"("warning"><h1>warpsan: no race found in what was)"));
  result.exit_status = result.program_status = 1;
  EXPECT_THAT(FormatHtml(result), HasSubstr(R"("error"><h1>warpsan: the run failed<)"));
}

}  // namespace
}  // namespace warpsan
