#include "host/output/json_format.h"

#include <unordered_map>

#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/output/json_text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using Json = JsonText;

// Many reports share a kernel, and demangling a long name costs more than the rest of a report.
class Kernels {
 public:
  const Json& Named(const std::string& mangled) {
    const auto [entry, is_new] = known_.try_emplace(mangled);
    if (is_new) entry->second = Json::Object({{"name", Demangle(mangled)}, {"mangled", mangled}});
    return entry->second;
  }

 private:
  std::unordered_map<std::string, Json> known_;
};

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json DimJson(const Dim3& dim) { return Json::Array({dim.x, dim.y, dim.z}); }

Json FrameJson(const Frame& frame) {
  return Json::Object({{"function", frame.function},
                       {"file", TextOrNull(frame.file)},
                       {"line", frame.has_line() ? Json(frame.line) : Json()},
                       {"offset", frame.offset},
                       {"inlined", frame.inlined}});
}

Json HostFrameJson(const HostFrame& frame) {
  return Json::Object({{"function", TextOrNull(frame.function)},
                       {"file", TextOrNull(frame.file)},
                       {"line", frame.file.empty() ? Json() : Json(frame.line)},
                       {"module", frame.module},
                       {"offset", frame.offset},
                       {"inlined", frame.inlined},
                       {"installed", frame.installed}});
}

Json HostStackJson(const std::shared_ptr<const HostStack>& stack) {
  if (stack == nullptr || (stack->call.empty() && stack->frames.empty())) return {};
  return Json::Object({{"call", TextOrNull(stack->call)},
                       {"frames", Json::Array(stack->frames, HostFrameJson)},
                       {"library_frames", Json::Array(stack->library_frames, HostFrameJson)}});
}

Json SourceJson(const std::optional<std::string>& source) {
  return source.has_value() ? Json(*source) : Json();
}

Json ExcerptJson(const Excerpt& excerpt) {
  if (excerpt.lines.empty()) return {};
  return Json::Object({{"first_line", excerpt.first_line}, {"lines", Json::Array(excerpt.lines)}});
}

Json CallSiteJson(const std::optional<CallSite>& site) {
  if (!site.has_value()) return {};
  return Json::Object({{"frame", HostFrameJson(site->frame)},
                       {"source", SourceJson(site->source)},
                       {"excerpt", ExcerptJson(site->excerpt)},
                       {"inner", site->inner ? HostFrameJson(*site->inner) : Json()},
                       {"caller", site->caller ? HostFrameJson(*site->caller) : Json()}});
}

Json StreamJson(const std::optional<ReportedQueue>& queue) {
  if (!queue.has_value()) return {};
  return Json::Object({{"kind", NameOf(queue->stream_kind)},
                       {"number", queue->stream},
                       {"context", queue->context}});
}

Json NodeJson(const std::optional<ReportedQueue>& queue) {
  if (!queue.has_value() || !queue->node.has_value()) return {};
  return Json::Object({{"number", queue->node->graph},
                       {"node", Json::Array(queue->node->path)},
                       {"replay", queue->node->replay}});
}

Json LaunchJson(const ReportedLaunch& launch) {
  return Json::Object({{"process", launch.process},
                       {"number", launch.number},
                       {"grid", DimJson(launch.grid)},
                       {"block", DimJson(launch.block)},
                       {"stream", StreamJson(launch.queue)},
                       {"graph", NodeJson(launch.queue)},
                       {"stack", HostStackJson(launch.stack)},
                       {"call_site", CallSiteJson(launch.call_site)},
                       {"test", TextOrNull(launch.test)}});
}

Json IssueJson(const ReportedOperation& operation, Kernels& kernels) {
  const bool is_kernel = operation.kind == OperationKind::kKernel;
  return Json::Object({{"kind", NameOf(operation.kind)},
                       {"process", operation.launch.process},
                       {"kernel", is_kernel ? kernels.Named(operation.kernel) : Json()},
                       {"launch", is_kernel ? LaunchJson(operation.launch) : Json()},
                       {"stream", StreamJson(operation.launch.queue)},
                       {"graph", NodeJson(operation.launch.queue)},
                       {"or_later", operation.or_later},
                       {"stack", HostStackJson(operation.launch.stack)},
                       {"call_site", CallSiteJson(operation.launch.call_site)},
                       {"test", TextOrNull(operation.launch.test)}});
}

Json CaveatsJson(const Caveats& caveats) {
  return Json::Array(kCaveatNames, [&](const auto& named) {
    return caveats.*named.second ? Json(named.first) : Json::Absent();
  });
}

Json AccessJson(const ReportedAccess& access, Kernels& kernels) {
  const AccessType type = access.type;
  const bool has_thread = !access.operation.has_value();
  return Json::Object(
      {{"operation", OperationName(type)},
       {"strength", NameOf(type.traits.strength)},
       {"size", type.via() == Via::kLifetime || access.is_host_call() ? 0 : type.size()},
       {"via", access.is_host_call() ? "host-call" : NameOf(type.via())},
       {"reads_tensor_map", type.traits.reads_map != 0},
       {"wait", type.is_async() ? Json(WaitFor(type)) : Json()},
       {"block", has_thread ? DimJson(access.block) : Json()},
       {"thread", has_thread ? DimJson(access.thread) : Json()},
       {"issued", has_thread ? Json() : IssueJson(*access.operation, kernels)},
       {"frames", Json::Array(access.path.frames, FrameJson)},
       {"library_frames", Json::Array(access.path.library_frames, FrameJson)},
       {"caveats", CaveatsJson(access.caveats)},
       {"source", SourceJson(access.source)},
       {"excerpt", ExcerptJson(access.excerpt)}});
}

Json StepJson(const ReportedStep& step) {
  return Json::Object({{"block", DimJson(step.block)},
                       {"thread", DimJson(step.thread)},
                       {"frames", Json::Array(step.path.frames, FrameJson)}});
}

Json LinkJson(const ReportedLink& link, int earlier_access) {
  return Json::Object({{"earlier_access", earlier_access},
                       {"signal", StepJson(link.signal)},
                       {"wait", StepJson(link.wait)}});
}

Json MemoryJson(const ReportedMemory& memory) {
  const bool shared = memory.kind == MemoryKind::kShared;
  const bool known = memory.kind != MemoryKind::kUnknown;
  return Json::Object(
      {{"space", shared ? "shared" : "global"},
       {"kind", NameOf(memory.kind)},
       {"address", absl::StrCat("0x", absl::Hex(memory.address))},
       {"offset", known ? Json(memory.offset) : Json()},
       {"block", shared ? DimJson(memory.block) : Json()},
       {"allocation_size", known && !shared ? Json(memory.allocation_size) : Json()},
       {"variable", TextOrNull(Demangle(memory.variable))},
       {"allocated_at", HostStackJson(memory.allocated_at)}});
}

Json ThreadsJson(const Report& report) {
  if (report.is_between_operations()) return {};
  return Json::Object({{"relation", NameOf(report.relation)},
                       {"in_one_cluster", report.in_one_cluster},
                       {"named_barriers", report.has_named_barriers}});
}

// A value is text, as a reader may round a number of 64 bits.
Json ProvokedRunJson(const ProvokedRun& run) {
  return Json::Object(
      {{"value", run.value ? Json(absl::StrCat("0x", absl::Hex(*run.value))) : Json()},
       {"status", run.status},
       {"output", SourceJson(run.output)}});
}

Json ProvocationJson(const std::optional<Provocation>& provocation) {
  if (!provocation.has_value()) return {};
  return Json::Object(
      {{"outcome", Provocation::kOutcomeNames.at(static_cast<int>(provocation->outcome))},
       {"size", provocation->bytes},
       {"runs", Json::Array(provocation->runs, ProvokedRunJson)}});
}

Json ReportJson(const Report& report, Kernels& kernels) {
  const auto access = [&](const ReportedAccess& one) { return AccessJson(one, kernels); };
  const auto pair = [&](const Report& other) { return ReportJson(other, kernels); };
  return Json::Object(
      {{"level", NameOf(report.level())},
       {"kind", NameOf(report.kind)},
       {"other_kinds",
        Json::Array(report.other_kinds, [](HazardKind kind) { return NameOf(kind); })},
       {"fingerprint", report.fingerprint},
       {"fingerprint_by_calls", report.fingerprint_by_calls},
       {"fingerprint_by_accesses", report.fingerprint_by_accesses},
       {"standing", NameOf(report.standing)},
       {"library_race", report.is_library_race},
       {"kernel", report.kernel.empty() ? Json() : kernels.Named(report.kernel)},
       {"accesses", Json::Array(report.accesses, access)},
       {"earlier_access", report.earlier_access},
       {"threads", ThreadsJson(report)},
       {"missing_order",
        report.missing_order == HazardKind::kNone ? Json() : Json(NameOf(report.missing_order))},
       {"memory", MemoryJson(report.memory)},
       {"weak_link",
        report.link.has_value() ? LinkJson(*report.link, report.earlier_access) : Json()},
       {"skipped_barrier", report.skipped_barrier.has_value()
                               ? Json::Array(report.skipped_barrier->frames, FrameJson)
                               : Json()},
       {"why", report.why},
       {"fix", report.fix},
       {"count", report.count},
       {"launches", report.launches},
       {"launch", report.kernel.empty() ? Json() : LaunchJson(report.launch)},
       {"tests", Json::Array(report.tests)},
       {"schedule", report.schedule != 0 ? Json(report.schedule) : Json()},
       {"provocation", ProvocationJson(report.provocation)},
       {"other_pairs", Json::Array(report.other_pairs, pair)}});
}

Json IncompleteJson(const IncompleteKernel& kernel, Kernels& kernels) {
  return Json::Object(
      {{"kernel", kernels.Named(kernel.kernel)},
       {"checked_in_part", kernel.checked_in_part},
       {"launches", kernel.launches},
       {"excused", kernel.excused},
       {"reasons", Json::Array(kernel.gaps, [](Gap gap) { return InfoOf(gap).name; })}});
}

Json OmissionJson(const Omission& omission) {
  return Json::Object({{"reason", InfoOf(omission.gap).name},
                       {"subject", TextOrNull(omission.subject)},
                       {"count", omission.count},
                       {"excused", omission.excused}});
}

Json UnusedJson(const UnusedEntry& entry) {
  return Json::Object({{"file", entry.file}, {"line", entry.line}, {"text", entry.text}});
}

Json SummaryJson(const Summary& summary, Kernels& kernels) {
  const auto incomplete = [&](const IncompleteKernel& one) { return IncompleteJson(one, kernels); };
  std::set<std::string> unfollowed_calls;
  for (const Omission& omission : summary.omissions) {
    if (omission.gap == Gap::kUnfollowedCall) unfollowed_calls.insert(omission.subject);
  }
  return Json::Object(
      {{"errors", summary.errors},
       {"warnings", summary.warnings},
       {"infos", summary.infos},
       {"known", summary.known},
       {"suppressed", summary.suppressed},
       {"library_races", summary.library_races},
       {"undecided", summary.undecided},
       {"uncompared", summary.uncompared},
       {"unfollowed_calls", Json::Array(unfollowed_calls)},
       {"unchecked_processes", summary.unchecked_processes},
       {"launches", summary.launches()},
       {"checked", summary.checked},
       {"checked_in_part", summary.checked_in_part},
       {"not_checked", summary.not_checked},
       {"lost_records", summary.lost_records},
       {"failures", Json::Array(summary.failures)},
       {"incomplete", Json::Array(summary.incomplete, incomplete)},
       {"omissions", Json::Array(summary.omissions, OmissionJson)},
       {"fixed", Json::Array(summary.fixed, UnusedJson)},
       {"unused_suppressions", Json::Array(summary.unused_suppressions, UnusedJson)}});
}

}  // namespace

std::string FormatJson(const RunResult& result) {
  Kernels kernels;
  std::string text = "{\n";
  for (const auto& [key, value] :
       std::initializer_list<Json::Member>{{"format", kJsonFormat},
                                           {"version", kJsonVersion},
                                           {"tool_version", WARPSAN_VERSION},
                                           {"exit_status", result.exit_status},
                                           {"program_status", result.program_status},
                                           {"fell_short", result.fell_short},
                                           {"shards", result.shards},
                                           {"summary", SummaryJson(result.summary, kernels)}}) {
    text.append("  \"").append(key).append("\": ").append(value.text()).append(",\n");
  }
  text += "  \"reports\": ";
  Json::AppendArray(
      text, result.reports, [&](const Report& report) { return ReportJson(report, kernels); },
      "\n    ");
  text += "\n}\n";
  return text;
}

}  // namespace warpsan
