#include "host/report/pipeline_diagnosis.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using absl::StrCat;

constexpr const char* kClusterSync = "cooperative_groups::this_cluster().sync()";

// "the wgmma at gemm.cu:12", or "the write at gemm.cu:30".
std::string Name(const ReportedAccess& access) {
  return StrCat(access.type.traits.reads_map ? "the read of its tensor map by the " : "the ",
                access.type.is_async() ? IssuerOf(access.type) : DescribeOperation(access.type),
                " at ", PlaceOf(access.path));
}

std::string DescribeWait(AccessType type) {
  if (type.is_attached()) return "a wait on its mbarrier";
  if (type.via() == Via::kCopy) {
    return "a cp.async.wait_group that covers its group, or a wait on an mbarrier that tracks it";
  }
  const bool needs_write = type.via() == Via::kBulkGroup && !type.is_load();
  return StrCat("a ", WaitFor(type), needs_write ? ", without .read," : "",
                " that covers its group");
}

// What takes the news of a wait to the thread of the other access.
std::string AndThenSync(const Report& report, const ReportedAccess& async) {
  const bool same_thread = report.relation == Relation::kSameWarp &&
                           report.accesses[0].thread == report.accesses[1].thread;
  const bool waits_itself = async.type.is_attached() || (async.type.via() == Via::kMma &&
                                                         report.relation == Relation::kSameWarp);
  if (same_thread || waits_itself) return "";
  if (report.relation == Relation::kSameWarp) return ", and then a __syncwarp(),";
  if (report.relation == Relation::kSameBlock) return ", and then a barrier,";
  return report.in_one_cluster ? ", and then a cluster barrier," : ", and then the signal,";
}

void DiagnoseAsync(Report& report, const ReportedAccess& async, const ReportedAccess& other) {
  const std::string wait = StrCat(DescribeWait(async.type), AndThenSync(report, async));
  switch (report.kind) {
    case HazardKind::kMissingWait:
      report.why = StrCat(Name(async), " may still be in flight: no wait for it is ordered before ",
                          Name(other));
      report.fix = StrCat("put ", wait, " before ", PlaceOf(other.path));
      break;
    case HazardKind::kWrongParity:
      report.why = StrCat("the wait that should order ", Name(async), " and ", Name(other),
                          " passes at once, as its parity is that of an earlier phase");
      report.fix =
          "wait for parity 0 in an mbarrier's first phase, and flip it once for each phase of that "
          "mbarrier; a producer that first waits for a free stage starts with 1";
      break;
    case HazardKind::kTooFewBytes:
      report.why = StrCat("the mbarrier of ", Name(async),
                          " expects fewer bytes than its copies bring, so its phase can end early");
      report.fix = StrCat("give expect_tx the bytes of all copies of the phase, with that at ",
                          PlaceOf(async.path), "; a tensor-map copy brings its whole box");
      break;
    case HazardKind::kMissingProxyFence:
      if (async.type.traits.reads_map) {
        report.why =
            StrCat("no tensormap proxy fence lies between ", Name(other), " and ", Name(async));
        report.fix = StrCat("execute fence.proxy.tensormap::generic.release after ",
                            PlaceOf(other.path), ", and its acquire before ", PlaceOf(async.path));
        break;
      }
      report.why =
          StrCat(Name(async), " uses the async proxy, and no proxy fence passes on ", Name(other));
      report.fix =
          StrCat("have each writing thread execute fence.proxy.async after ", PlaceOf(other.path),
                 ", and before any barrier that leads to ", PlaceOf(async.path));
      break;
    case HazardKind::kMissingWarpSync:
      report.why = StrCat(Name(other), " and ", Name(async),
                          " are ordered only if the lanes of a warp run in lock step");
      report.fix =
          &async == &report.earlier()
              ? StrCat("call __syncwarp() after the ", WaitFor(async.type), " that completes ",
                       PlaceOf(async.path), ", and before ", PlaceOf(other.path))
              : StrCat("call __syncwarp() after ", PlaceOf(other.path),
                       ", and before one lane arrives or issues ", PlaceOf(async.path),
                       " for its warp");
      break;
    default:
      report.why = StrCat("nothing orders ", Name(other), " before ", Name(async),
                          " is issued, or after it is complete");
      report.fix =
          StrCat("if ", PlaceOf(other.path), " is to come first, ",
                 report.in_one_cluster ? "arrive at a barrier after it and wait there before "
                                       : "fence and signal after it and wait for that before ",
                 PlaceOf(async.path), "; otherwise put ", wait, " before ", PlaceOf(other.path));
  }
}

void DiagnoseLifetime(Report& report, const ReportedAccess& access) {
  if (report.kind == HazardKind::kExitDuringCopy) {
    report.why = StrCat(Name(access), " may still read shared memory when its block exits");
    report.fix =
        access.type.is_attached()
            ? StrCat("wait on its mbarrier in the other block, and then call ", kClusterSync,
                     " before the exit")
            : StrCat("have the thread that issues ", PlaceOf(access.path),
                     " commit its group, and execute cp.async.bulk.wait_group.read 0 before "
                     "it exits");
  } else if (report.kind == HazardKind::kPeerNotStarted) {
    report.why = StrCat("nothing orders ", Name(access),
                        " after the start of the block that it reaches into");
    report.fix = StrCat("call ", kClusterSync, " before ", PlaceOf(access.path));
  } else {
    report.why = StrCat("nothing orders ", Name(access),
                        " before the exit of the block that it reaches into");
    report.fix = StrCat("call ", kClusterSync, " after ", PlaceOf(access.path),
                        ", on every path by which a block exits");
  }
}

// Of two asynchronous accesses, the one with an mbarrier has these kinds.
bool IsFaultOfLaterCopy(const Report& report) {
  return (report.kind == HazardKind::kWrongParity || report.kind == HazardKind::kTooFewBytes) &&
         report.later().type.is_attached();
}

}  // namespace

bool DiagnosePipeline(Report& report) {
  const ReportedAccess& earlier = report.earlier();
  const ReportedAccess& later = report.later();
  if (report.kind == HazardKind::kUnfencedReuse) {
    report.why = StrCat(Name(earlier), " is ordered before ", Name(later),
                        ", but no proxy fence lies between; common pipelines have none");
    report.fix = StrCat("to follow the memory model in full, execute fence.proxy.async after ",
                        PlaceOf(earlier.path), ", and before the barrier that leads to ",
                        PlaceOf(later.path));
    return true;
  }
  if (!FailsRun(report.kind) || report.relation == Relation::kSameInstruction) return false;
  const auto sets_mbarrier = [](const ReportedAccess& access) {
    return access.type.via() == Via::kMbarrier && access.type.is_store();
  };
  if (earlier.type.via() == Via::kLifetime) {
    DiagnoseLifetime(report, later);
  } else if (report.kind == HazardKind::kMissingRelease) {
    report.why =
        StrCat("only a relaxed arrival at the cluster barrier, or the end of a copy, follows ",
               Name(earlier));
    report.fix =
        "arrive with release order, which is the default, or put fence.acq_rel.cluster before the "
        "arrival or the copy";
  } else if (earlier.type.is_async() && !IsFaultOfLaterCopy(report)) {
    DiagnoseAsync(report, earlier, later);
  } else if (later.type.is_async()) {
    DiagnoseAsync(report, later, earlier);
  } else if (sets_mbarrier(earlier) || sets_mbarrier(later)) {
    report.why = "an mbarrier is initialized or invalidated while another thread may use it";
    report.fix =
        StrCat("call ", report.relation == Relation::kOtherBlock ? kClusterSync : "__syncthreads()",
               " between ", PlaceOf(earlier.path), " and ", PlaceOf(later.path),
               ", where every thread reaches it");
  } else if (report.kind == HazardKind::kUnsynchronizedBlocks && report.in_one_cluster) {
    report.why =
        "the threads are in different blocks of a cluster, and no cluster barrier or mbarrier lies "
        "between the accesses";
    report.fix = StrCat("call ", kClusterSync, " between ", PlaceOf(earlier.path), " and ",
                        PlaceOf(later.path), ", where the whole cluster reaches it");
  } else {
    return false;
  }
  return true;
}

}  // namespace warpsan
