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

FramePointers LibraryFramesFromOutside(const HostStack& stack) {
  FramePointers frames;
  for (const HostFrame& frame : std::views::reverse(stack.library_frames)) {
    if (frame.is_python()) frames.push_back(&frame);
  }
  return frames;
}

std::optional<CallSite> InnermostOf(const FramePointers& own, const HostStack& stack) {
  if (stack.frames.empty()) return std::nullopt;
  return CallSite{own.empty() ? stack.frames.front() : *own.front()};
}

void FindBothCalls(ReportedLaunch& a, ReportedLaunch& b) {
  const std::array own = {OwnFrames(*a.stack), OwnFrames(*b.stack)};
  const std::optional<CallPair> parted = Parting(own[0], own[1]);
  const std::optional<CallPair> inside =
      Parting(LibraryFramesFromOutside(*a.stack), LibraryFramesFromOutside(*b.stack));
  for (const int side : {0, 1}) {
    ReportedLaunch& launch = side == 0 ? a : b;
    std::optional<CallSite>& site = launch.call_site = InnermostOf(own[side], *launch.stack);
    if (parted.has_value()) {
      site->frame = *(*parted)[side];
    } else if (inside.has_value()) {
      site->inner = *(*inside)[side];
    } else if (own[side].size() > 1) {
      site->caller = *own[side][1];
    }
  }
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
  if (report.is_between_operations()) {
    FindBothCalls(report.accesses[0].operation->launch, report.accesses[1].operation->launch);
  } else if (const HostStack* stack = report.launch.stack.get()) {
    report.launch.call_site = InnermostOf(OwnFrames(*stack), *stack);
  }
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
