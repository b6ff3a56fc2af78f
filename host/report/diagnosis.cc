#include "host/report/diagnosis.h"

#include <string>

#include "absl/strings/str_cat.h"

namespace warpsan {
namespace {

// The advice names a condition on the place, not a line: one of the accesses may be in a branch
// that only some threads take, where a barrier would hang.
std::string AdviseSync(const Report& report) {
  const std::string first = ShortLocation(report.accesses[0].path.location());
  const std::string second = ShortLocation(report.accesses[1].path.location());
  const std::string between = first == second ? absl::StrCat("the two accesses at ", first)
                                              : absl::StrCat(first, " and ", second);
  if (report.relation == Relation::kSameWarp) {
    return absl::StrCat("call __syncwarp() on every path between ", between,
                        ", where all the lanes in its mask reach it");
  }
  return absl::StrCat("call __syncthreads() on every path between ", between,
                      ", where the whole block reaches it");
}

std::string AdviseOrdering(const Report& report) {
  if (report.relation != Relation::kOtherBlock) return AdviseSync(report);
  return "move the later access to a second kernel";
}

bool BothStore(const Report& report) {
  return report.accesses[0].type.is_store() && report.accesses[1].type.is_store();
}

// Stores from one line usually mean a wrong index, not a missing barrier.
bool IsOneStore(const Report& report) {
  return BothStore(report) && FullLocation(report.accesses[0].path.location()) ==
                                  FullLocation(report.accesses[1].path.location());
}

}  // namespace

void Diagnose(Report& report) {
  const std::string own_element = "give each thread its own element, or let only one of them store";
  const auto sync_or_index = [&] {
    return IsOneStore(report)
               ? absl::StrCat(own_element, "; if they take turns, ", AdviseSync(report))
               : AdviseSync(report);
  };
  switch (report.kind) {
    case HazardKind::kNone:
    case HazardKind::kUndecided:
      break;
    case HazardKind::kSameValue:
      report.why = "nothing orders the two stores, but they write the same value";
      report.fix = "none is needed while the values agree; otherwise let only one thread store";
      break;
    case HazardKind::kUnorderedVolatile:
      report.why = "nothing orders the two volatile accesses, and the location serves as no flag";
      report.fix = absl::StrCat("if their order matters, ", AdviseOrdering(report));
      break;
    case HazardKind::kMissingWarpSync:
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

}  // namespace warpsan
