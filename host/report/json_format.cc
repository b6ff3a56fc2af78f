#include "host/report/json_format.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "host/cubin/kernel_name.h"

namespace warpsan {
namespace {

using Json = nlohmann::ordered_json;

template <typename Range, typename Convert>
Json ArrayOf(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& element : range) array.push_back(convert(element));
  return array;
}

Json DimJson(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

Json KernelJson(const std::string& mangled) {
  return {{"name", Demangle(mangled)}, {"mangled", mangled}};
}

Json FrameJson(const Frame& frame) {
  return {{"function", frame.function},
          {"file", frame.has_line() ? Json(frame.file) : Json()},
          {"line", frame.has_line() ? Json(frame.line) : Json()},
          {"offset", frame.offset},
          {"inlined", frame.inlined}};
}

Json HostFrameJson(const HostFrame& frame) {
  const bool has_line = !frame.file.empty();
  return {{"function", frame.function.empty() ? Json() : Json(frame.function)},
          {"file", has_line ? Json(frame.file) : Json()},
          {"line", has_line ? Json(frame.line) : Json()},
          {"module", frame.module},
          {"offset", frame.offset},
          {"inlined", frame.inlined}};
}

Json HostStackJson(const std::shared_ptr<const HostStack>& stack) {
  if (stack == nullptr || stack->frames.empty()) return {};
  return {{"call", stack->call.empty() ? Json() : Json(stack->call)},
          {"frames", ArrayOf(stack->frames, HostFrameJson)}};
}

Json StreamJson(const std::optional<ReportedQueue>& queue) {
  if (!queue.has_value()) return {};
  return {
      {"kind", NameOf(queue->stream_kind)}, {"number", queue->stream}, {"context", queue->context}};
}

Json NodeJson(const std::optional<ReportedQueue>& queue) {
  if (!queue.has_value() || !queue->node.has_value()) return {};
  return {
      {"number", queue->node->graph}, {"node", queue->node->path}, {"replay", queue->node->replay}};
}

Json LaunchJson(const ReportedLaunch& launch) {
  return {{"process", launch.process},          {"number", launch.number},
          {"grid", DimJson(launch.grid)},       {"block", DimJson(launch.block)},
          {"stream", StreamJson(launch.queue)}, {"graph", NodeJson(launch.queue)}};
}

Json IssueJson(const ReportedOperation& operation) {
  const bool is_kernel = operation.kind == OperationKind::kKernel;
  return {{"kind", NameOf(operation.kind)},
          {"process", operation.launch.process},
          {"kernel", is_kernel ? KernelJson(operation.kernel) : Json()},
          {"launch", is_kernel ? LaunchJson(operation.launch) : Json()},
          {"stream", StreamJson(operation.launch.queue)},
          {"graph", NodeJson(operation.launch.queue)},
          {"or_later", operation.or_later},
          {"stack", HostStackJson(operation.launch.stack)}};
}

Json AccessJson(const ReportedAccess& access) {
  const AccessType type = access.type;
  const bool has_thread = !access.operation.has_value();
  return {{"operation", OperationName(type)},
          {"strength", type.is_plain()          ? "plain"
                       : type.is_volatile()     ? "volatile"
                       : type.is_block_scoped() ? "block"
                                                : "device"},
          {"size", type.via() == Via::kLifetime || access.is_host_call() ? 0 : type.size()},
          {"via", access.is_host_call() ? "host-call" : NameOf(type.via())},
          {"wait", type.is_async() ? Json(WaitFor(type)) : Json()},
          {"block", has_thread ? DimJson(access.block) : Json()},
          {"thread", has_thread ? DimJson(access.thread) : Json()},
          {"issued", has_thread ? Json() : IssueJson(*access.operation)},
          {"frames", ArrayOf(access.path.frames, FrameJson)},
          {"library_frames", ArrayOf(access.path.library_frames, FrameJson)},
          {"source", access.source.has_value() ? Json(*access.source) : Json()}};
}

Json StepJson(const ReportedStep& step) {
  return {{"block", DimJson(step.block)},
          {"thread", DimJson(step.thread)},
          {"frames", ArrayOf(step.path.frames, FrameJson)}};
}

Json LinkJson(const ReportedLink& link, int earlier_access) {
  return {{"earlier_access", earlier_access},
          {"signal", StepJson(link.signal)},
          {"wait", StepJson(link.wait)}};
}

Json MemoryJson(const ReportedMemory& memory) {
  const bool shared = memory.kind == MemoryKind::kShared;
  const bool known = memory.kind != MemoryKind::kUnknown;
  return {{"space", shared ? "shared" : "global"},
          {"kind", NameOf(memory.kind)},
          {"address", absl::StrCat("0x", absl::Hex(memory.address))},
          {"offset", known ? Json(memory.offset) : Json()},
          {"block", shared ? DimJson(memory.block) : Json()},
          {"allocation_size", known && !shared ? Json(memory.allocation_size) : Json()},
          {"variable", memory.variable.empty() ? Json() : Json(Demangle(memory.variable))},
          {"allocated_at", HostStackJson(memory.allocated_at)}};
}

Json ReportJson(const Report& report) {
  return {{"level", NameOf(report.level())},
          {"kind", NameOf(report.kind)},
          {"kernel", report.kernel.empty() ? Json() : KernelJson(report.kernel)},
          {"accesses", ArrayOf(report.accesses, AccessJson)},
          {"memory", MemoryJson(report.memory)},
          {"weak_link",
           report.link.has_value() ? LinkJson(*report.link, report.earlier_access) : Json()},
          {"why", report.why},
          {"fix", report.fix},
          {"count", report.count},
          {"launches", report.launches},
          {"launch", report.kernel.empty() ? Json() : LaunchJson(report.launch)}};
}

Json IncompleteJson(const IncompleteKernel& kernel) {
  return {{"kernel", KernelJson(kernel.kernel)},
          {"checked_in_part", kernel.checked_in_part},
          {"launches", kernel.launches},
          {"reasons", ArrayOf(kernel.gaps, [](Gap gap) { return InfoOf(gap).name; })}};
}

Json SummaryJson(const Summary& summary) {
  return {{"errors", summary.errors},
          {"warnings", summary.warnings},
          {"infos", summary.infos},
          {"undecided", summary.undecided},
          {"uncompared", summary.uncompared},
          {"launches", summary.launches()},
          {"checked", summary.checked},
          {"checked_in_part", summary.checked_in_part},
          {"not_checked", summary.not_checked},
          {"lost_records", summary.lost_records},
          {"failures", summary.failures},
          {"incomplete", ArrayOf(summary.incomplete, IncompleteJson)}};
}

}  // namespace

std::string FormatJson(const RunResult& result) {
  const Json document = {{"format", "warpsan-report"},
                         {"version", kJsonVersion},
                         {"tool_version", WARPSAN_VERSION},
                         {"exit_status", result.exit_status},
                         {"program_status", result.program_status},
                         {"summary", SummaryJson(result.summary)},
                         {"reports", ArrayOf(result.reports, ReportJson)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace warpsan
