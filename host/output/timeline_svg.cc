#include "host/output/timeline_svg.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/output/markup.h"

namespace warpsan {
namespace {

using Edge = Timeline::Edge;

constexpr int kLaneWidth = 270;
constexpr int kBoxWidth = 236;
constexpr int kBoxHeight = 40;
constexpr int kHeadHeight = 44;
constexpr int kStep = 22;      // Between events in one lane, where the edge has no label.
constexpr int kLongStep = 52;  // Between any others.
constexpr int kMargin = 14;
constexpr size_t kMaxBytes = 31;  // What fits in a box.

struct Point {
  int x;
  int y;
};

// Drops the middle, since a place ends in its line.
std::string Fitted(const std::string& text) {
  if (text.size() <= kMaxBytes) return Escaped(text);
  const auto is_inside_character = [&](size_t at) { return (text[at] & 0xC0) == 0x80; };
  size_t head = kMaxBytes / 2;
  size_t tail = text.size() - kMaxBytes / 2;
  while (head > 0 && is_inside_character(head)) --head;
  while (tail < text.size() && is_inside_character(tail)) ++tail;
  return Escaped(text.substr(0, head) + "\u2026" + text.substr(tail));
}

std::string DrawCaption(const Timeline::Caption& caption, Point top) {
  return absl::StrFormat(R"(<title>%s %s</title><text class="title" x="%d" y="%d">%s</text>)"
                         R"(<text x="%d" y="%d">%s</text>)",
                         Escaped(caption.title), Escaped(caption.detail), top.x, top.y + 17,
                         Fitted(caption.title), top.x, top.y + 32, Fitted(caption.detail));
}

std::string DrawArrowhead(Point from, Point tip) {
  const double degrees = std::atan2(tip.y - from.y, tip.x - from.x) * 180 / std::numbers::pi;
  return absl::StrFormat(
      R"svg(<polygon points="0,0 -10,-4.5 -10,4.5" transform="translate(%d %d) rotate(%.0f)"/>)svg",
      tip.x, tip.y, degrees);
}

// `from` and `to` are the middles of the two boxes' tops.
std::string DrawEdge(const Timeline::Event& event, Point from, Point to) {
  from.y += kBoxHeight;
  Point label = {(from.x + to.x) / 2, (from.y + to.y) / 2 + 4};
  std::string shape;
  if (event.edge == Edge::kMissingEitherWay) {
    const int bottom = from.y + kLongStep / 2;
    to.y = from.y;
    label.y = bottom + 18;
    shape =
        absl::StrFormat(R"(<path d="M%d %dV%dH%dV%d"/>%s%s)", from.x, from.y, bottom, to.x, to.y,
                        DrawArrowhead({from.x, bottom}, from), DrawArrowhead({to.x, bottom}, to));
  } else {
    // It bends so as to meet both boxes squarely, and its label sits on the bend.
    const int middle = (from.y + to.y) / 2 + (from.x == to.x ? 0 : 2);
    if (from.x != to.x) label.y = middle - 7;
    shape = absl::StrFormat(R"(<path d="M%d %dV%dH%dV%d"/>%s)", from.x, from.y, middle, to.x, to.y,
                            DrawArrowhead({to.x, middle}, to));
  }
  return absl::StrFormat(R"(<g class="%s">%s<text x="%d" y="%d">%s</text></g>)",
                         event.edge == Edge::kLeads ? "leads" : "missing", shape, label.x, label.y,
                         Escaped(event.edge_label));
}

std::string InWords(const Timeline& timeline) {
  std::string text;
  for (const Timeline::Event& event : timeline.events) {
    const Timeline::Caption& lane = timeline.lanes[event.lane];
    if (!event.edge_label.empty()) absl::StrAppend(&text, event.edge_label, ". ");
    absl::StrAppend(&text, lane.title, " ", lane.detail, ": ", event.caption.title, ", ",
                    event.caption.detail, ". ");
  }
  return text;
}

int MiddleOf(size_t lane) { return static_cast<int>(lane) * kLaneWidth + kLaneWidth / 2; }

}  // namespace

std::string DrawTimeline(const Timeline& timeline) {
  std::string events;
  Point last = {};
  int height = 0;
  for (const Timeline::Event& event : timeline.events) {
    Point top = {MiddleOf(event.lane), kHeadHeight + kMargin};
    const bool beside = event.edge == Edge::kMissingEitherWay;
    if (&event != timeline.events.data()) {
      const bool is_near = top.x == last.x && event.edge_label.empty();
      top.y = beside ? last.y : last.y + kBoxHeight + (is_near ? kStep : kLongStep);
      events += DrawEdge(event, last, top);
    }
    absl::StrAppendFormat(
        &events, R"(<g class="%s"><rect x="%d" y="%d" width="%d" height="%d" rx="6"/>%s</g>)",
        event.races ? "event races" : "event", top.x - kBoxWidth / 2, top.y, kBoxWidth, kBoxHeight,
        DrawCaption(event.caption, top));
    height = top.y + kBoxHeight + (beside ? kLongStep : kMargin);
    last = top;
  }
  const int width = static_cast<int>(timeline.lanes.size()) * kLaneWidth;
  // In a narrow window it shrinks as far as it stays legible, and then scrolls.
  std::string svg = absl::StrFormat(
      R"(<svg role="img" aria-label="%s" width="%d" style="min-width:%dpx" viewBox="0 0 %d %d">)",
      Escaped(InWords(timeline)), width, width * 2 / 3, width, height);
  for (size_t lane = 0; lane < timeline.lanes.size(); ++lane) {
    absl::StrAppendFormat(&svg, R"(<g class="lane">%s<path d="M%d %dV%d"/></g>)",
                          DrawCaption(timeline.lanes[lane], {MiddleOf(lane), 0}), MiddleOf(lane),
                          kHeadHeight, height);
  }
  return absl::StrCat(svg, events, "</svg>");
}

}  // namespace warpsan
