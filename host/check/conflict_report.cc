#include "host/check/conflict_report.h"

#include <utility>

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
    for (const HostFrame* frame : operation.launch.stack->AllFrames()) {
      if (!frame->is_python()) path.frames.push_back(FrameOf(*frame));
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
    return findings.AddUndecided(KeyOf(report, Naming::kByAccesses));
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
