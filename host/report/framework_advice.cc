#include "host/report/framework_advice.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "host/base/source_origin.h"

namespace warpsan {
namespace {

using absl::StrCat;

// By a Python file of the package, or by one of its modules, whose names start with `module`.
bool HasFrameOf(const HostStack* stack, const char* package, const char* module) {
  if (stack == nullptr) return false;
  return std::ranges::any_of(stack->AllFrames(), [&](const HostFrame* frame) {
    return frame->module.starts_with(module) ||
           absl::StrContains(frame->file, StrCat("-packages/", package, "/"));
  });
}

// CuPy's streams are in compiled modules with common names, so its kernels' prefix tells.
bool IsOfCupy(const ReportedOperation& operation) {
  return operation.kernel.starts_with("cupy_") ||
         HasFrameOf(operation.launch.stack.get(), "cupy", "cupy");
}

// Other compilers take Python too. PyTorch launches Triton's kernels itself, and replays them.
bool IsTritonKernel(const Report& report) {
  const HostStack* stack = report.launch.stack.get();
  return report.accesses[0].path.location().file.ends_with(".py") &&
         (HasFrameOf(stack, "triton", "__triton_launcher") || IsOfPyTorch(stack));
}

std::optional<std::string> AdviseTritonLink(const Report& report) {
  const std::string signal = PlaceOf(report.link->signal.path);
  const std::string wait = PlaceOf(report.link->wait.path);
  switch (report.kind_of_link()) {
    case HazardKind::kMissingAcquire:
      return StrCat("wait at ", wait, " with an atomic, such as tl.atomic_cas, that has ",
                    R"(sem="acquire" or "acq_rel")");
    case HazardKind::kMissingRelease:
      return StrCat("signal at ", signal, " with an atomic, such as tl.atomic_xchg, that has ",
                    R"(sem="release" or "acq_rel")");
    case HazardKind::kScopeTooNarrow:
      return StrCat(R"(use scope="gpu" at )", signal, " and ", wait);
    case HazardKind::kEarlySignal:
      return StrCat("call tl.debug_barrier() between ", PlaceOf(report.earlier().path), " and ",
                    signal);
    case HazardKind::kUnsharedAcquire:
      return StrCat("call tl.debug_barrier() between ", wait, " and ",
                    PlaceOf(report.later().path));
    default:
      return StrCat("call tl.debug_barrier() before ", signal, " and after ", wait);
  }
}

std::optional<std::string> AdviseTriton(const Report& report) {
  if (report.link.has_value()) return AdviseTritonLink(report);
  const auto& [a, b] = report.accesses;
  // Pipelines are advised in the terms of PTX, which Gluon's follow.
  if (a.type.via() != Via::kThread || b.type.via() != Via::kThread) return std::nullopt;
  const std::string first = PlaceOf(a.path);
  const std::string second = PlaceOf(b.path);
  const std::string order =
      report.relation == Relation::kOtherBlock
          ? "move the later access to a second kernel"
          : StrCat("call tl.debug_barrier() between ",
                   first == second ? "the two accesses at " : first + " and ", second);
  const char* const own_elements =
      "give each element one store, by its offsets or a mask, or combine the values with "
      "tl.atomic_add";
  const bool both_store = a.type.is_store() && b.type.is_store();
  switch (report.kind) {
    case HazardKind::kConflictingLanes:
      return own_elements;
    case HazardKind::kMissingBarrier:
    case HazardKind::kMissingWarpSync:
      return both_store && first == second ? StrCat(own_elements, "; if they take turns, ", order)
                                           : order;
    case HazardKind::kUnsynchronizedBlocks:
      return StrCat("give each program its own elements, ",
                    both_store ? "" : "write to another tensor than is read, ",
                    "combine their values with tl.atomic_add, or ", order);
    case HazardKind::kPlainReadVsAtomic:
    case HazardKind::kPlainWriteVsAtomic:
      return StrCat("if their order matters, ", order,
                    "; otherwise use tl.atomic_add of 0 for the tl.load, or tl.atomic_xchg for the "
                    "tl.store");
    case HazardKind::kUnorderedVolatile:
      return StrCat("if their order matters, ", order);
    case HazardKind::kScopeTooNarrow:
      return R"(give both atomics scope="gpu")";
    default:
      return std::nullopt;
  }
}

std::optional<std::string> AdviseLibraryCaller(const Report& report) {
  const ReportedLaunch& launch = report.launch;
  const HostFrame* issuer = launch.stack != nullptr ? launch.stack->issuer() : nullptr;
  // A library that launches a graph may have captured the user's kernels in it.
  if (issuer == nullptr || !IsStockLibrary(issuer->module) || !launch.call_site.has_value() ||
      launch.is_graph_node() || report.accesses[0].path.location().has_line() ||
      !FailsRun(report.kind)) {
    return std::nullopt;
  }
  const std::string call = ShortLocation(launch.call_site->frame);
  const std::string tell = "tell its makers, and suppress the report";
  if (report.memory.kind == MemoryKind::kShared) {
    return StrCat("the kernel is ", issuer->module, "'s, and so is its shared memory: ", tell);
  }
  return StrCat("check that the call at ", call,
                " has no output that overlaps an input or itself, and no repeated index; otherwise "
                "the race is ",
                issuer->module, "'s own: ", tell);
}

}  // namespace

bool IsOfPyTorch(const HostStack* stack) {
  return stack != nullptr && stack->is_python() && HasFrameOf(stack, "torch", "libtorch");
}

std::optional<std::string> AdviseStreamsInPython(const ReportedAccess& first,
                                                 const ReportedAccess& second,
                                                 const std::string& earlier,
                                                 const std::string& later) {
  const ReportedOperation& a = *first.operation;
  const ReportedOperation& b = *second.operation;
  const bool is_pytorch = IsOfPyTorch(a.launch.stack.get()) || IsOfPyTorch(b.launch.stack.get());
  if (!is_pytorch && !IsOfCupy(a) && !IsOfCupy(b)) return std::nullopt;
  const char* wait = is_pytorch ? "b.wait_stream(a)" : "b.wait_event(a.record())";
  if (a.launch.queue->SharesReplayWith(*b.launch.queue)) {
    return StrCat("in the capture, call ", wait,
                  " between the two, where a is the earlier's stream and b the later's");
  }
  std::string advice = StrCat("call ", wait, " before ", later,
                              ", where b is its stream and a is that of ", earlier);
  // A tensor's first use writes it.
  if (is_pytorch && !second.type.is_load()) {
    advice +=
        "; if they use different tensors, the first one's memory was reused, so call its "
        "record_stream(a) before it is freed";
  }
  return advice;
}

std::optional<std::string> AdviseKernelsUser(const Report& report) {
  return IsTritonKernel(report) ? AdviseTriton(report) : AdviseLibraryCaller(report);
}

}  // namespace warpsan
