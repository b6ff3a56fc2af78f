#include "host/check/conflict_report.h"

#include <utility>
#include <vector>

#include "host/report/call_sites.h"

namespace warpsan {
namespace {

ReportedAccess Describe(const Conflict::Side& side, int process, StackCatalog& stacks) {
  const IssuedOperation& issued = *side.operation;
  ReportedOperation operation = {issued.kind, issued.kernel, issued.launch, side.or_later};
  operation.launch.stack = stacks.Find(issued.stack);
  operation.launch.process = process;
  operation.launch.queue = issued.queue;
  CallPath path = side.place->path;
  if (path.frames.empty()) {
    const HostStack& stack = *operation.launch.stack;
    // An access of the host is often inside memcpy or a header, which is not the place to name.
    const std::vector<const HostFrame*> own = issued.is_host_access() && !stack.is_python()
                                                  ? OwnFrames(stack)
                                                  : std::vector<const HostFrame*>();
    for (const HostFrame* frame : stack.AllFrames()) {
      const bool is_inside = path.frames.empty() && !own.empty() && frame != own.front();
      if (!frame->is_python())
        (is_inside ? path.library_frames : path.frames).push_back(FrameOf(*frame));
    }
  }
  if (path.frames.empty()) path.frames = {{.function = NameOfOperation(operation)}};
  return {.type = side.place->type,
          .path = std::move(path),
          .operation = std::move(operation),
          .caveats = side.place->caveats};
}

}  // namespace

void ReportConflict(const Conflict& conflict, int process, StackCatalog& stacks,
                    Findings& findings) {
  const auto& [earlier, later] = conflict.sides;
  Report report = {
      .kind = conflict.kind,
      .missing_order = MissingOrder(*earlier.operation, *later.operation),
      .accesses = {Describe(earlier, process, stacks), Describe(later, process, stacks)},
      .memory = conflict.memory,
      .launch = {process},
      .count = conflict.count};
  if (conflict.kind == HazardKind::kUndecided) {
    if (conflict.is_of_marks) findings.NoteLoss();
    return findings.AddUndecided(std::move(report));
  }
  report.memory.allocated_at = stacks.Find(report.memory.stack);
  for (const ReportedAccess& access : report.accesses) {
    if (!access.operation.has_value() || access.operation->kind != OperationKind::kKernel) continue;
    report.kernel = access.operation->kernel;
    report.launch = access.operation->launch;
    report.launches = conflict.count;
  }
  findings.Add(std::move(report));
}

}  // namespace warpsan
