#include "host/report/operation_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/text.h"

namespace warpsan {
namespace {

constexpr size_t kHostFramesShown = 8;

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

std::string DescribeIssue(const ReportedOperation& operation) {
  std::string text = "    ";
  if (operation.kind == OperationKind::kKernel) {
    absl::StrAppend(&text, "in ", DescribeLaunch(operation.launch), ", ");
  }
  absl::StrAppend(&text, operation.or_later ? "or a later one, " : "", "issued ",
                  DescribeQueue(operation.launch.queue.value_or(ReportedQueue())), "\n");
  const std::vector<HostFrame>& frames = operation.launch.stack->frames;
  const size_t shown = std::min(frames.size(), kHostFramesShown);
  for (size_t i = 0; i < shown; ++i) {
    absl::StrAppend(&text, "      from ", DescribeHostFrame(frames[i]), "\n");
  }
  if (shown < frames.size()) {
    absl::StrAppend(&text, "      and ", frames.size() - shown, " more, which --json lists\n");
  }
  return text;
}

}  // namespace warpsan
