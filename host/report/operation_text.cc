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

std::string DescribeOrigin(const ReportedLaunch& launch) {
  std::string text;
  const size_t frames = launch.stack != nullptr ? launch.stack->frames.size() : 0;
  for (size_t i = 0; i < std::min(frames, kHostFramesShown); ++i) {
    absl::StrAppend(&text, "      from ", DescribeHostFrame(launch.stack->frames[i]), "\n");
  }
  if (frames > kHostFramesShown) {
    absl::StrAppend(&text, "      and ", frames - kHostFramesShown, " more, which --json lists\n");
  }
  if (!launch.test.empty()) absl::StrAppend(&text, "      in test ", Printable(launch.test), "\n");
  return text;
}

std::string DescribeIssue(const ReportedOperation& operation) {
  const bool is_kernel = operation.kind == OperationKind::kKernel;
  return absl::StrCat("    ", is_kernel ? "in " + DescribeLaunch(operation.launch) + ", " : "",
                      operation.or_later ? "or a later one, " : "", "issued ",
                      DescribeQueue(operation.launch.queue.value_or(ReportedQueue())), "\n",
                      DescribeOrigin(operation.launch));
}

}  // namespace warpsan
