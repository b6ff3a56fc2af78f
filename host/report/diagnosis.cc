#include "host/report/diagnosis.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/report/call_sites.h"
#include "host/report/framework_advice.h"
#include "host/report/order_diagnosis.h"
#include "host/report/pipeline_diagnosis.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

// The advice names a condition on the place, not a line: one of the accesses may be in a branch
// that only some threads take, where a barrier would hang.
std::string AdviseSync(const Report& report) {
  const std::string first = PlaceOf(report.accesses[0].path);
  const std::string second = PlaceOf(report.accesses[1].path);
  const std::string between = first == second ? absl::StrCat("the two accesses at ", first)
                                              : absl::StrCat(first, " and ", second);
  if (report.relation == Relation::kSameWarp) {
    return absl::StrCat("call __syncwarp() on every path between ", between,
                        ", where all the lanes in its mask reach it");
  }
  if (report.has_named_barriers) {
    return absl::StrCat("put a barrier that both warps take part in between ", between,
                        ": arrive after the earlier access, and wait before the later one");
  }
  return absl::StrCat("call __syncthreads() on every path between ", between,
                      ", where the whole block reaches it");
}

std::string AdviseOrdering(const Report& report) {
  if (report.relation != Relation::kOtherBlock) return AdviseSync(report);
  if (report.in_one_cluster) return "synchronize the cluster between the accesses";
  return "move the later access to a second kernel, or past a grid sync";
}

bool BothStore(const Report& report) {
  return report.accesses[0].type.is_store() && report.accesses[1].type.is_store();
}

bool IsPlainReadOfVolatile(const Report& report) {
  return report.accesses[0].type.is_volatile() && report.accesses[1].type.is_load();
}

// Stores from one line usually mean a wrong index, not a missing barrier.
bool IsOneStore(const Report& report) {
  return BothStore(report) && FullLocation(report.accesses[0].path.location()) ==
                                  FullLocation(report.accesses[1].path.location());
}

// "5", or "(5,1,0)" where one number does not tell.
std::string IndexText(const Dim3& index) {
  if (index.y == 0 && index.z == 0) return absl::StrCat(index.x);
  return absl::StrCat("(", index.x, ",", index.y, ",", index.z, ")");
}

void DiagnoseLink(const ReportedLink& link, Report& report) {
  using absl::StrCat;
  const ReportedAccess& earlier = report.earlier();
  const ReportedAccess& later = report.later();
  const std::string signal = PlaceOf(link.signal.path);
  const std::string wait = PlaceOf(link.wait.path);
  const auto act = [](const ReportedStep& step, const char* verb, const std::string& place) {
    return StrCat("block ", IndexText(step.block), " ", verb, " thread ", IndexText(step.thread),
                  " at ", place);
  };
  const auto access = [](const ReportedAccess& one) {
    return StrCat("thread ", IndexText(one.thread), "'s ", DescribeOperation(one.type));
  };
  const std::string signals = act(link.signal, "signals from", signal);
  const std::string waits = act(link.wait, "waits in", wait);
  const char* const where = ", where the whole block reaches it";
  // The signal or the wait of a neighbouring turn looks the same.
  constexpr const char* kWrongRound = "; or in a loop, check that the wait is for the right round";
  switch (report.kind_of_link()) {
    case HazardKind::kMissingAcquire:
      report.why = StrCat(waits, " for a release, but no device-scope acquire follows the wait");
      report.fix = StrCat("call __threadfence() after ", wait,
                          ", or give that operation cuda::memory_order_acquire");
      break;
    case HazardKind::kMissingRelease:
      report.why = StrCat(signals, ", but no fence before that signal releases what came earlier");
      report.fix = StrCat(
          "call ",
          link.signal.block == link.wait.block && report.relation != Relation::kOtherBlock
              ? "__threadfence_block()"
              : "__threadfence()",
          " straight before ", signal, ", or give that operation cuda::memory_order_release");
      break;
    case HazardKind::kEarlySignal:
      report.why = StrCat(signals, ", but nothing orders ", access(earlier), " before that signal");
      report.fix = StrCat("call __syncthreads() between ", PlaceOf(earlier.path),
                          " and the fence before ", signal, where, kWrongRound);
      break;
    case HazardKind::kUnsharedAcquire:
      report.why = StrCat(waits, ", but nothing orders ", access(later), " after that wait");
      report.fix = StrCat("call __syncthreads() between the fence after ", wait, " and ",
                          PlaceOf(later.path), where, kWrongRound);
      break;
    case HazardKind::kScopeTooNarrow:
      report.why = StrCat(signals, " to block ", IndexText(link.wait.block), " at ", wait,
                          ", but one of the two, or the fence before them, has block scope");
      report.fix = StrCat("use device scope at ", signal, " and ", wait,
                          ": __threadfence() for __threadfence_block(), atomicAdd for "
                          "atomicAdd_block, or cuda::thread_scope_device");
      break;
    case HazardKind::kStaleSignal:
      report.why = StrCat(signals, ", but the flag holds that value already, so the wait at ", wait,
                          " can pass before the signal");
      report.fix = StrCat("clear the flag before it is used again, or store a new value at ",
                          signal, " each time and wait for that one");
      break;
    case HazardKind::kVolatileData:
      report.why =
          StrCat("the signal at ", signal, " and the wait at ", wait,
                 " are meant to guard this volatile data, but a fence, a barrier or device "
                 "scope is missing");
      report.fix =
          StrCat("call __threadfence() before ", signal, " and after ", wait,
                 ", give both device scope, and keep both accesses inside what they guard");
      break;
    default:
      report.why = StrCat("the signal at ", signal, " and the wait at ", wait,
                          " order other lanes of the warp only if lanes run in lock step");
      report.fix = StrCat("call __syncwarp() before the fence that precedes ", signal,
                          " and after the one that follows ", wait,
                          ", where all the lanes in its mask reach it");
  }
}

void DiagnoseSkippedBarrier(const CallPath& barrier, Report& report) {
  report.why =
      absl::StrCat("only some threads of the block reach the barrier at ", PlaceOf(barrier),
                   ", so the GPU pairs it with the others' next barrier, or with their exit");
  report.fix = absl::StrCat("move the barrier at ", PlaceOf(barrier),
                            " out of its branch, to where the whole block reaches it");
}

void AddCaveats(Report& report) {
  const auto& [a, b] = report.accesses;
  for (const ReportedAccess& access : report.accesses) {
    const std::string place = PlaceOf(access.path);
    if (access.caveats.may_be_dropped) {
      absl::StrAppend(&report.why, "; but the value read at ", place,
                      " is used only under a condition, and the compiler may have made the load "
                      "for threads that drop it");
      absl::StrAppend(
          &report.fix,
          "; if the race goes away in a build with -G, the source never makes that read");
    }
    if (access.caveats.is_read_only && !report.is_between_operations() &&
        report.kind != HazardKind::kReadOnlyLoad && report.relation != Relation::kOtherBlock) {
      absl::StrAppend(&report.fix, "; and read at ", place,
                      " through a pointer without __restrict__ or __ldg, which let the compiler "
                      "move a load past a barrier");
    }
  }
  // An access that is known to be plain races with any other.
  const auto may_be_strong = [](const ReportedAccess& one) {
    return one.caveats.lacks_ptx || !one.type.is_plain();
  };
  if ((a.caveats.lacks_ptx || b.caveats.lacks_ptx) && may_be_strong(a) && may_be_strong(b)) {
    const bool is_library = !a.path.location().has_line() && !LacksBuildableLine(report, a);
    absl::StrAppend(
        &report.why,
        is_library ? "; the library has no line information"
                   : "; this verdict may change with -lineinfo",
        ", without which volatile and atomic loads and stores cannot be told from others here");
  }
}

void DiagnoseCause(Report& report) {
  if (DiagnoseOrder(report)) return;
  if (report.skipped_barrier.has_value())
    return DiagnoseSkippedBarrier(*report.skipped_barrier, report);
  if (report.link.has_value()) return DiagnoseLink(*report.link, report);
  if (DiagnosePipeline(report)) return;
  const std::string own_element = "give each thread its own element, or let only one of them store";
  const auto sync_or_index = [&] {
    return IsOneStore(report)
               ? absl::StrCat(own_element, "; if they take turns, ", AdviseSync(report))
               : AdviseSync(report);
  };
  switch (report.kind) {
    case HazardKind::kNone:
    case HazardKind::kUndecided:
    // These come with a link.
    case HazardKind::kMissingAcquire:
    case HazardKind::kUnsharedAcquire:
    case HazardKind::kMissingRelease:
    case HazardKind::kEarlySignal:
    case HazardKind::kStaleSignal:
    // And these are of pipelines.
    case HazardKind::kMissingProxyFence:
    case HazardKind::kMissingWait:
    case HazardKind::kPeerNotStarted:
    case HazardKind::kPeerExited:
    case HazardKind::kUnfencedReuse:
    case HazardKind::kWrongParity:
    case HazardKind::kTooFewBytes:
    case HazardKind::kExitDuringCopy:
    // And these lie between two operations.
    case HazardKind::kImplicitWait:
    case HazardKind::kHostTiming:
    case HazardKind::kUnorderedHostAccess:
    case HazardKind::kMissingDependencyWait:
    case HazardKind::kMissingGraphEdge:
    case HazardKind::kUnorderedStreams:
    case HazardKind::kUnorderedAllocation:
    case HazardKind::kUnorderedFree:
      break;
    case HazardKind::kSameValue:
      report.why = "nothing orders the two stores, but they write the same value";
      report.fix = "none is needed while the values agree; otherwise let only one thread store";
      break;
    case HazardKind::kUnorderedVolatile:
      report.why = "nothing orders the two volatile accesses, and the location serves as no flag";
      report.fix = absl::StrCat("if their order matters, ", AdviseOrdering(report));
      break;
    case HazardKind::kVolatileData:
      report.why =
          "volatile makes each access whole, but nothing orders the two, and the location serves "
          "as no flag";
      report.fix = absl::StrCat("make both accesses under one lock, update it with an atomic, or ",
                                AdviseOrdering(report));
      break;
    case HazardKind::kReadOnlyLoad:
      report.why =
          "the load goes through the read-only cache, which need not see a write of the same "
          "launch, whatever orders the two";
      report.fix = absl::StrCat(
          "read at ", PlaceOf(report.accesses[1].path),
          " without __ldg, a const __restrict__ pointer or a texture, or in a second kernel");
      break;
    case HazardKind::kMissingWarpSync:
      if (report.relation > Relation::kSameWarp) {
        report.why =
            "only lanes that run in lock step are ordered by another lane's barrier or wait";
        report.fix = "call __syncwarp() between each access and the lane that synchronizes for it";
        break;
      }
      report.why = "the threads are lanes of one warp, and lanes need not run in lock step";
      report.fix = sync_or_index();
      break;
    case HazardKind::kPlainReadVsAtomic:
    case HazardKind::kPlainWriteVsAtomic:
      report.why = "only one of the two accesses is atomic, and nothing orders them";
      report.fix = absl::StrCat("if their order matters, ", AdviseOrdering(report),
                                "; otherwise make the plain access atomic too");
      break;
    case HazardKind::kConflictingLanes:
      report.why = "lanes of one warp store different values to one address in one instruction";
      report.fix = absl::StrCat(own_element, "; to combine their values, use an atomic");
      break;
    case HazardKind::kMissingBarrier:
      report.why = "the threads are in different warps, and no barrier lies between the accesses";
      report.fix = sync_or_index();
      break;
    case HazardKind::kUnsynchronizedBlocks:
      report.why = "the threads are in different blocks, and nothing in the kernel orders them";
      if (IsPlainReadOfVolatile(report)) {
        report.fix = absl::StrCat("if their order matters, ", AdviseOrdering(report),
                                  "; otherwise make the read volatile too");
        break;
      }
      report.fix = absl::StrCat("give each block its own elements, ",
                                BothStore(report) ? "combine their values with atomics"
                                                  : "write to another array than is read",
                                ", or ", AdviseOrdering(report));
      break;
    case HazardKind::kScopeTooNarrow:
      report.why = "the threads are in different blocks, but an access is atomic only in its own";
      report.fix = "use device scope: atomicAdd for atomicAdd_block, or cuda::thread_scope_device";
      break;
  }
}

}  // namespace

void Diagnose(Report& report) {
  DiagnoseCause(report);
  AddCaveats(report);
  if (report.is_between_operations()) return;
  if (std::optional<std::string> fix = AdviseKernelsUser(report)) report.fix = *std::move(fix);
}

}  // namespace warpsan
