#include "host/report/operation.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "host/base/kernel_name.h"
#include "host/report/report.h"

namespace warpsan {

std::string NameOfStream(const ReportedQueue& queue) {
  const std::string context = queue.context > 1 ? absl::StrCat(" of context ", queue.context) : "";
  if (queue.stream_kind == StreamKind::kLegacy) return "the legacy default stream" + context;
  const char* kind = queue.stream_kind == StreamKind::kPerThread     ? "per-thread "
                     : queue.stream_kind == StreamKind::kNonBlocking ? "non-blocking "
                                                                     : "";
  return absl::StrCat(kind, "stream ", queue.stream, context);
}

std::string NameOfNode(const ReportedNode& node) { return "node " + absl::StrJoin(node.path, "."); }

std::string NameOfOperation(const ReportedOperation& operation) {
  if (operation.kind == OperationKind::kKernel) return BriefName(operation.kernel);
  if (operation.kind == OperationKind::kHostAccess) return "the host";
  const bool is_node = operation.launch.is_graph_node();
  if (!is_node && !operation.launch.stack->call.empty()) return operation.launch.stack->call;
  return absl::StrCat(operation.kind == OperationKind::kAllocation ? "an " : "a ",
                      std::string(NameOf(operation.kind)), is_node ? " node" : "");
}

std::string ShortLocation(const HostFrame& frame) { return ShortLocation(FrameOf(frame)); }

}  // namespace warpsan
