// The style sheet of the HTML page.

#ifndef WARPSAN_HOST_OUTPUT_HTML_STYLE_H_
#define WARPSAN_HOST_OUTPUT_HTML_STYLE_H_

#include <string_view>

namespace warpsan {

inline constexpr std::string_view kHtmlStyle = R"css(
:root { color-scheme: light dark; --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --page: #f4f5f7; --card: #fff; --ink: #1c2128; --dim: #59636e; --rule: #d3d9e0; --mark: #ffe9e6;
  --error: #c4202b; --warning: #8f5f00; --info: #0b62c4; --good: #19753a }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1216; --card: #191e25; --ink: #e3e8ee; --dim: #9ba6b2; --rule: #39424d; --mark: #47232a;
  --error: #ff8780; --warning: #e3b341; --info: #79b8ff; --good: #5fd07a } }
* { box-sizing: border-box }
body { max-width: 1240px; margin: 0 auto; padding: 16px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 22px; color: var(--tone) }
h2, summary { margin: 24px 0 8px; font-size: 17px; font-weight: 600 }
h3 { margin: 4px 0 12px; font-size: 16px }
p { margin: 4px 0 }
a { color: var(--info) }
summary { cursor: pointer }
ul, ol { margin: 0; padding-left: 28px }
code, pre, svg { font: 12px/1.6 var(--mono) }
.error { --tone: var(--error) } .warning { --tone: var(--warning) }
.info { --tone: var(--info) } .good { --tone: var(--good) }
.dim, dt, figcaption { color: var(--dim) }
.level { color: var(--tone); font-weight: 600 }
header, article, .card { margin-bottom: 16px; padding: 14px 16px; background: var(--card);
  border: 1px solid var(--rule); border-radius: 8px }
header, article { border-left: 5px solid var(--tone) }
article:target { outline: 2px solid var(--tone) }
.index { padding-left: 52px } .index li + li { margin-top: 4px }
.sides { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 4px 16px }
.side { display: grid; grid-row: span 3; grid-template: subgrid / minmax(0, 1fr) }
pre { margin: 4px 0; border: 1px solid var(--rule); border-radius: 6px; overflow-x: auto; tab-size: 4 }
pre code { display: grid; min-width: max-content; padding: 4px 0 }
pre code > * { padding-right: 10px }
pre code > ::before { content: attr(data-line); display: inline-block; width: 7ch;
  padding-right: 1.5ch; box-sizing: content-box; text-align: right; color: var(--dim) }
mark { background: var(--mark); color: inherit; font-weight: 600; box-shadow: inset 3px 0 var(--error) }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 14px; margin: 8px 0 }
dd { margin: 0 }
.stack { padding: 0; list-style: none }
.stack, .long { display: block; max-height: 12em; overflow-y: auto }
figure { margin: 12px 0; overflow-x: auto; text-align: center }
figcaption { font-size: 12px }
svg { max-width: 100%; text-anchor: middle; fill: var(--dim) }
svg path { fill: none; stroke: currentColor; stroke-width: 1.5 }
svg polygon { fill: currentColor }
svg .title { fill: var(--ink); font-weight: 600 }
.lane { color: var(--rule) } .leads { color: var(--dim) } .missing { color: var(--error) }
.missing path { stroke-width: 2; stroke-dasharray: 5 4 }
.missing text { fill: currentColor; font-weight: 600; stroke: var(--card); stroke-width: 8;
  stroke-linejoin: round; paint-order: stroke }
.event rect { fill: var(--card); stroke: var(--dim) }
.races rect { fill: var(--mark); stroke: var(--error) }
@media (max-width: 760px) { body { padding: 8px } .sides { grid-template-columns: minmax(0, 1fr) } }
)css";

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_HTML_STYLE_H_
