#include "host/report/order_diagnosis.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "host/report/framework_advice.h"

namespace warpsan {
namespace {

using absl::StrCat;

// One of the two operations, in words.
struct Side {
  explicit Side(const ReportedOperation& operation)
      : kind(operation.kind),
        queue(operation.launch.queue.value_or(ReportedQueue())),
        stream(NameOfStream(queue)),
        noun(kind == OperationKind::kKernel       ? "launch"
             : kind == OperationKind::kHostAccess ? "host's access"
                                                  : NameOf(kind)),
        name(StrCat("the ", queue.node.has_value() ? "graph launch" : noun)),
        node(queue.node.has_value() ? NameOfNode(*queue.node) : "") {
    if (const auto& call = operation.launch.call_site) {
      name += " at " + ShortLocation(call->inner.value_or(call->frame));
    }
  }

  OperationKind kind;
  ReportedQueue queue;
  std::string stream;
  std::string noun;
  std::string name;  // With the place of its call.
  std::string node;
};

std::string ExplainStreams(const Side& earlier, const Side& later) {
  if (earlier.queue.SharesReplayWith(later.queue)) {
    return StrCat("no path of edges joins ", earlier.node, " and ", later.node);
  }
  const auto are = [&](StreamKind a, StreamKind b) {
    return earlier.queue.stream_kind == a && later.queue.stream_kind == b;
  };
  std::string text = StrCat("no event or synchronization makes ", later.stream, " wait for the ",
                            earlier.noun, " on ", earlier.stream);
  if (are(StreamKind::kLegacy, StreamKind::kNonBlocking) ||
      are(StreamKind::kNonBlocking, StreamKind::kLegacy)) {
    text += "; the default stream is not ordered with non-blocking ones";
  }
  return text;
}

std::string AdviseEdge(const Side& earlier, const Side& later) {
  if (earlier.queue.SharesReplayWith(later.queue)) {
    return StrCat("add an edge from ", earlier.node, " to ", later.node,
                  ": cudaGraphAddDependencies, or in a capture, an event that one stream records "
                  "and the other waits for");
  }
  return StrCat("call cudaEventRecord on ", earlier.stream, " after ", earlier.name,
                ", and cudaStreamWaitEvent on ", later.stream, " before ", later.name);
}

void DiagnoseHostAccess(const ReportedAccess& operation, const Side& gpu, const Side& host,
                        Report& report) {
  report.why = StrCat("the host has not waited for the ", gpu.noun, " on ", gpu.stream,
                      ", which may still be running or queued");
  const bool is_pytorch = IsOfPyTorch(operation.operation->launch.stack.get());
  report.fix = StrCat(
      "before ", host.name, ", wait for ", gpu.name, ": ",
      is_pytorch ? "record a torch.cuda.Event after it and call its synchronize(), or synchronize "
                   "its stream"
                 : "cudaEventSynchronize on an event that is recorded after it, or "
                   "cudaStreamSynchronize");
}

void DiagnoseDependency(const std::string& earlier, const ReportedAccess& access, Report& report) {
  const std::string place = PlaceOf(access.path);
  report.why = StrCat("a programmatic dependent launch may start before ", earlier,
                      " is complete, and no dependency wait precedes its access at ", place);
  report.fix = StrCat("call cudaGridDependencySynchronize() before ", place);
  if (!access.caveats.precedes_own_wait) return;
  report.fix = StrCat("move the kernel's cudaGridDependencySynchronize() before ", place);
  if (!access.caveats.is_read_only) return;
  report.why +=
      " in the machine code: the compiler moved that load if it follows the wait in the source, as "
      "it may a load through a const __restrict__ pointer or __ldg";
  report.fix = StrCat("read at ", place,
                      " through a pointer without __restrict__ or __ldg, after the kernel's wait");
}

}  // namespace

bool DiagnoseOrder(Report& report) {
  const ReportedAccess& first = report.earlier();
  const ReportedAccess& second = report.later();
  if (!first.operation.has_value() || !second.operation.has_value()) return false;
  // The host may have issued a use after the free, which is still the wrong way round.
  const bool reversed = first.operation->kind == OperationKind::kFree;
  const ReportedAccess& before = reversed ? second : first;
  const ReportedAccess& after = reversed ? first : second;
  const Side earlier(*before.operation);
  const Side later(*after.operation);
  report.why = ExplainStreams(earlier, later);
  report.fix = AdviseStreamsInPython(before, after, earlier.name, later.name)
                   .value_or(AdviseEdge(earlier, later));
  if (report.missing_order == HazardKind::kMissingDependencyWait) {
    DiagnoseDependency(NameOfOperation(*first.operation), second, report);
  } else if (earlier.kind == OperationKind::kHostAccess) {
    DiagnoseHostAccess(after, later, earlier, report);
  } else if (later.kind == OperationKind::kHostAccess) {
    DiagnoseHostAccess(before, earlier, later, report);
  } else if (report.missing_order == HazardKind::kUnorderedFree) {
    report.why = "the memory may be freed, and given out again, while it is in use: " + report.why;
  } else if (report.missing_order == HazardKind::kUnorderedAllocation) {
    report.why = "the memory may be used before it is allocated: " + report.why;
  }
  const std::string& call = first.operation->launch.stack->call;
  if (call.starts_with("cudaMemcpy") && !absl::StrContains(call, "Async") &&
      !first.type.is_load()) {
    report.why += "; cudaMemcpy may return before its data is on the GPU";
  }
  if (report.kind == HazardKind::kImplicitWait) {
    report.why +=
        "; only a call that today's driver happens to wait in, such as cudaFree, lies between "
        "them, and CUDA does not promise that wait";
    return true;
  }
  if (report.kind == HazardKind::kHostTiming) {
    report.why = StrCat("another thread of the host had waited for ", earlier.name,
                        ", but nothing that warpsan can see made this thread wait for that one");
    report.fix =
        "none is needed if a lock or a queue orders the two threads; otherwise " + report.fix;
    return true;
  }
  if (report.kind == HazardKind::kSameValue) report.why += "; but they write the same values";
  if (!FailsRun(report.kind)) report.fix = "if their order matters, " + report.fix;
  if (report.kind == HazardKind::kScopeTooNarrow) {
    report.fix = "make both accesses atomic at device scope, or " + report.fix;
  }
  return true;
}

}  // namespace warpsan
