#include "host/report/call_sites.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include "host/base/source_origin.h"

namespace warpsan {
namespace {

using FramePointers = std::vector<const HostFrame*>;
using CallPair = std::array<const HostFrame*, 2>;

// The first two frames that differ.
std::optional<CallPair> Parting(const FramePointers& a, const FramePointers& b) {
  const auto [first, second] = std::ranges::mismatch(
      a, b, [](const auto* x, const auto* y) { return x->line == y->line && x->file == y->file; });
  if (first == a.end() || second == b.end()) return std::nullopt;
  return CallPair{*first, *second};
}

FramePointers PythonFramesFromOutside(const HostStack& stack) {
  FramePointers frames = stack.AllFrames();
  std::erase_if(frames, [](const HostFrame* frame) { return !frame->is_python(); });
  std::ranges::reverse(frames);
  return frames;
}

// Null if it has no frames.
const HostFrame* InnermostOf(const FramePointers& own, const HostStack& stack) {
  if (!own.empty()) return own.front();
  return stack.frames.empty() ? nullptr : stack.frames.data();
}

CallPair CallsOf(const HostStack& a, const HostStack& b) {
  const FramePointers own_a = OwnFrames(a);
  const FramePointers own_b = OwnFrames(b);
  // A wrapper may issue both operations, and so may one call into a library.
  std::optional<CallPair> calls = Parting(own_a, own_b);
  if (!calls.has_value()) calls = Parting(PythonFramesFromOutside(a), PythonFramesFromOutside(b));
  return calls.value_or(CallPair{InnermostOf(own_a, a), InnermostOf(own_b, b)});
}

void SetCallSite(const HostFrame* frame, ReportedLaunch& launch) {
  if (frame != nullptr) launch.call_site = {*frame};
}

}  // namespace

std::vector<const HostFrame*> OwnFrames(const HostStack& stack) {
  // A program may be an installed package, and its Python stack starts at the likeliest frame.
  const SourceOrigin least =
      stack.is_python() ? OriginOfSource(stack.frames[0].file) : SourceOrigin::kPackage;
  FramePointers own;
  for (const HostFrame& frame : stack.frames) {
    if (OriginOfSource(frame.file) <= least) own.push_back(&frame);
  }
  return own;
}

void FindCallSites(Report& report) {
  if (!report.is_between_operations()) {
    const HostStack* stack = report.launch.stack.get();
    if (stack != nullptr) SetCallSite(InnermostOf(OwnFrames(*stack), *stack), report.launch);
    return;
  }
  ReportedLaunch& a = report.accesses[0].operation->launch;
  ReportedLaunch& b = report.accesses[1].operation->launch;
  const CallPair calls = CallsOf(*a.stack, *b.stack);
  SetCallSite(calls[0], a);
  SetCallSite(calls[1], b);
}

bool HasWrittenLine(const Frame& frame) {
  return frame.has_line() && OriginOfSource(frame.file) != SourceOrigin::kGenerated;
}

const CallSite* CallLineOf(const ReportedAccess& access) {
  if (!access.operation.has_value()) return nullptr;
  const std::optional<CallSite>& site = access.operation->launch.call_site;
  return site.has_value() && !site->frame.file.empty() ? &*site : nullptr;
}

ShownLine LineOf(const ReportedAccess& access) {
  const CallSite* call = CallLineOf(access);
  if (call == nullptr || HasWrittenLine(access.path.location())) {
    return {access.path.location(), access.source, access.excerpt};
  }
  return {FrameOf(call->frame), call->source, call->excerpt, /*is_call=*/true};
}

std::string PlaceOf(const ReportedAccess& access) { return ShortLocation(LineOf(access).frame); }

bool LacksBuildableLine(const Report& report, const ReportedAccess& access) {
  const HostStack* stack = report.LaunchOf(access).stack.get();
  const HostFrame* issuer = stack != nullptr ? stack->issuer() : nullptr;
  if (access.is_host_call()) return !LineOf(access).frame.has_line();
  if (access.path.location().has_line()) return false;
  // Triton builds a launcher for each kernel, and needs no nvcc.
  return issuer == nullptr || !(issuer->installed || IsStockLibrary(issuer->module) ||
                                issuer->module.starts_with("__triton_launcher"));
}

}  // namespace warpsan
