#include "host/report/operation_text.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/source_origin.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"

namespace warpsan {
namespace {

constexpr size_t kHostFramesShown = 8;
constexpr size_t kPythonFramesShown = 3;

// Of a Python stack, the user's: one line of their extension, and their lines of Python.
std::vector<const HostFrame*> FramesToShow(const ReportedLaunch& launch) {
  if (launch.stack == nullptr) return {};
  const HostStack& stack = *launch.stack;
  if (!stack.is_python()) return stack.AllFrames();
  std::vector<const HostFrame*> frames = OwnFrames(stack);
  const std::optional<CallSite>& call = launch.call_site;
  if (call.has_value() && call->inner.has_value()) frames.insert(frames.begin(), &*call->inner);
  const auto extension = std::ranges::find_if(stack.library_frames, [](const HostFrame& frame) {
    return OriginOfSource(frame.file) == SourceOrigin::kOwn && !frame.module.starts_with("_ctypes");
  });
  if (extension != stack.library_frames.end()) frames.insert(frames.begin(), &*extension);
  return frames;
}

}  // namespace

std::string Triple(const Dim3& dim) { return absl::StrFormat("(%d,%d,%d)", dim.x, dim.y, dim.z); }

std::string DescribeLaunch(const ReportedLaunch& launch) {
  return absl::StrCat("launch ", Grouped(launch.number), " <<<", Triple(launch.grid), ", ",
                      Triple(launch.block), ">>>");
}

std::string DescribeQueue(const ReportedQueue& queue) {
  std::string stream = "on " + NameOfStream(queue);
  if (!queue.node.has_value()) return stream;
  return absl::StrCat("as ", NameOfNode(*queue.node), " of graph ", Grouped(queue.node->graph),
                      " in replay ", Grouped(queue.node->replay), " ", stream);
}

std::string DescribeHostFrame(const HostFrame& frame) {
  return Printable(ShortLocation(frame) + (frame.function.empty() ? "" : " in " + frame.function));
}

std::string DescribeSource(int line, const std::string& source) {
  return absl::StrFormat("  %5d | %s\n", line, Printable(source));
}

std::string DescribeOrigin(const ReportedLaunch& launch, bool has_shown_call) {
  const std::vector<const HostFrame*> frames = FramesToShow(launch);
  const bool is_python = launch.stack != nullptr && launch.stack->is_python();
  const size_t limit = is_python ? kPythonFramesShown : kHostFramesShown;
  const std::optional<CallSite>& call = launch.call_site;
  bool shows_source = is_python && !has_shown_call && call.has_value() && call->source.has_value();
  std::string text;
  for (const HostFrame* frame : std::span(frames).first(std::min(frames.size(), limit))) {
    absl::StrAppend(&text, "      from ", DescribeHostFrame(*frame), "\n");
    if (shows_source && frame->line == call->frame.line && frame->file == call->frame.file) {
      absl::StrAppend(&text, "    ", DescribeSource(frame->line, *call->source));
      shows_source = false;
    }
  }
  if (frames.size() > limit) {
    absl::StrAppend(&text, "      and ", frames.size() - limit, " more, which --json lists\n");
  }
  if (!launch.test.empty()) absl::StrAppend(&text, "      in test ", Printable(launch.test), "\n");
  return text;
}

std::string DescribeIssue(const ReportedOperation& operation, bool has_shown_call) {
  if (operation.kind == OperationKind::kHostAccess)
    return DescribeOrigin(operation.launch, has_shown_call);
  const bool is_kernel = operation.kind == OperationKind::kKernel;
  return absl::StrCat("    ", is_kernel ? "in " + DescribeLaunch(operation.launch) + ", " : "",
                      operation.or_later ? "or a later one, " : "", "issued ",
                      DescribeQueue(operation.launch.queue.value_or(ReportedQueue())), "\n",
                      DescribeOrigin(operation.launch, has_shown_call));
}

}  // namespace warpsan
