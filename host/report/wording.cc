#include "host/report/wording.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"
#include "host/report/framework_advice.h"
#include "host/report/operation_text.h"

namespace warpsan {
namespace {

constexpr size_t kInnerFramesShown = 3;

std::string WithArticle(uint64_t number) {
  const std::string digits = Grouped(number);
  const std::string lead = digits.substr(0, digits.find(','));
  return (lead[0] == '8' || lead == "11" || lead == "18" ? "an " : "a ") + digits;
}

std::string DescribeByte(const Report& report) {
  const ReportedMemory& memory = report.memory;
  const auto in_allocation = [&](const std::string& what) {
    return absl::StrCat("byte ", Grouped(memory.offset), " of ",
                        WithArticle(memory.allocation_size), "-byte ", what);
  };
  switch (memory.kind) {
    case MemoryKind::kShared:
      return absl::StrCat(
          "byte ", Grouped(memory.offset), " of ",
          report.accesses[0].block == memory.block && report.accesses[1].block == memory.block
              ? "the block"
              : "block " + Triple(memory.block),
          "'s shared memory");
    case MemoryKind::kDevice:
      return in_allocation("cudaMalloc allocation");
    case MemoryKind::kPool:
      return in_allocation("cudaMallocAsync allocation");
    case MemoryKind::kManaged:
      return in_allocation(memory.variable.empty()
                               ? "managed allocation"
                               : "__managed__ variable, " + Printable(Demangle(memory.variable)));
    case MemoryKind::kPinned:
      return in_allocation("pinned host allocation");
    case MemoryKind::kVirtual:
      return in_allocation("mapping in a virtual address range");
    case MemoryKind::kExternal:
      return in_allocation("mapping of external memory");
    case MemoryKind::kVariable:
      return in_allocation("__device__ variable, " + Printable(Demangle(memory.variable)));
    case MemoryKind::kConstant:
      return in_allocation("__constant__ variable, " + Printable(Demangle(memory.variable)));
    case MemoryKind::kArray:
      return in_allocation("CUDA array, counted along its rows");
    case MemoryKind::kUnknown:
      break;
  }
  return absl::StrFormat("address %#x, in no allocation that warpsan knows", memory.address);
}

std::string DescribeAllocator(const ReportedMemory& memory) {
  if (memory.allocated_at == nullptr || memory.allocated_at->frames.empty()) return "";
  const std::string place = DescribeHostFrame(memory.allocated_at->frames.front());
  return IsOfPyTorch(memory.allocated_at.get())
             ? ", made at " + place + "; PyTorch's allocator may keep other tensors in it"
             : ", made at " + place;
}

std::string NameOf(const ReportedOperation& operation, NameStyle style) {
  return operation.kind == OperationKind::kKernel ? KernelName(operation.kernel, style)
                                                  : NameOfOperation(operation);
}

std::string DescribeSubject(const Report& report, NameStyle style) {
  const auto& [a, b] = report.accesses;
  if (!a.operation.has_value() || !b.operation.has_value())
    return "in " + KernelName(report.kernel, style);
  // A library's kernels have long names, which each access gives.
  if (LineOf(a).is_call || LineOf(b).is_call) {
    return absl::StrCat("between ", PlaceOf(a), " and ", PlaceOf(b));
  }
  return absl::StrCat("between ", NameOf(*a.operation, style), " and ",
                      NameOf(*b.operation, style));
}

}  // namespace

std::string Headline(const Report& report, NameStyle style) {
  const char* what =
      report.kind == HazardKind::kUnorderedVolatile ? "unordered use of " : "race on ";
  const char* space = report.memory.kind == MemoryKind::kShared     ? "shared"
                      : report.memory.kind == MemoryKind::kConstant ? "constant"
                                                                    : "global";
  return absl::StrCat(what, space, " memory ", Printable(DescribeSubject(report, style)));
}

std::string PairOf(const Report& report) {
  return Printable(
      absl::StrCat(PlaceOf(report.accesses[0]), " against ", PlaceOf(report.accesses[1])));
}

const char* OperationName(AccessType type) {
  if (type.via() == Via::kLifetime) return type.is_load() ? "start" : "exit";
  return type.is_load() ? "read" : type.is_store() ? "write" : "atomic";
}

const char* IssuerOf(AccessType type) {
  const bool reduces = type.operation() == Operation::kAtomic;
  if (type.via() == Via::kCopy) return "cp.async";
  if (type.via() == Via::kMma) return "wgmma";
  if (type.via() == Via::kAsyncStore) return reduces ? "red.async" : "st.async";
  return reduces ? "bulk reduction" : "bulk copy";
}

const char* WaitFor(AccessType type) {
  if (type.via() == Via::kCopy) return "cp.async.wait_group";
  if (type.via() == Via::kMma) return "wgmma.wait_group";
  if (type.is_attached()) return "mbarrier.try_wait";
  return type.is_load() ? "cp.async.bulk.wait_group.read" : "cp.async.bulk.wait_group";
}

std::string DescribeOperation(AccessType type) {
  if (type.via() == Via::kMbarrier) {
    return type.is_store() ? "mbarrier init or invalidation" : "mbarrier arrival or wait";
  }
  if (type.is_async()) return absl::StrCat("asynchronous ", OperationName(type));
  const char* scope = type.is_block_scoped() ? "block-scoped " : "";
  if (type.operation() == Operation::kAtomic) return absl::StrCat(scope, "atomic");
  const char* strength = type.is_volatile() ? "volatile " : type.is_atomic() ? "atomic " : "";
  return absl::StrCat(scope, strength, OperationName(type));
}

// An allocation or a free counts as a write, but is not called one.
std::string DescribeAction(const ReportedAccess& access) {
  const bool changes_lifetime =
      access.operation.has_value() && access.operation->kind >= OperationKind::kAllocation;
  return changes_lifetime ? std::string(NameOf(access.operation->kind))
                          : DescribeOperation(access.type);
}

std::string DescribeMaker(const ReportedAccess& access, NameStyle style) {
  const AccessType type = access.type;
  if (access.operation.has_value()) {
    const bool has_size = access.operation->kind == OperationKind::kKernel && !type.is_async();
    return absl::StrCat(has_size ? " of " + Counted(type.size(), "byte") : "", " by ",
                        Printable(NameOf(*access.operation, style)));
  }
  const std::string block = "block " + Triple(access.block);
  if (type.via() == Via::kLifetime) return " of " + block;
  std::string thread = absl::StrCat(" by ", block, " thread ", Triple(access.thread));
  if (type.is_async()) return absl::StrCat(" of a ", IssuerOf(type), ", issued", thread);
  if (type.via() == Via::kMbarrier) return thread;
  return absl::StrCat(" of ", Counted(type.size(), "byte"), thread);
}

std::string DescribeCallers(const std::vector<Frame>& frames) {
  std::string text;
  for (size_t i = 0; i + 1 < frames.size(); ++i) {
    // Templates nest deeply. The innermost frames and the kernel's own say the most.
    if (i == kInnerFramesShown && i + 3 < frames.size()) {
      absl::StrAppend(&text, ", and ", frames.size() - i - 1, " frames further out at ",
                      ShortLocation(frames.back()));
      break;
    }
    if (frames[i].has_line() && !frames[i].function.empty()) {
      absl::StrAppend(&text, " in ", frames[i].function);
    }
    absl::StrAppend(&text, frames[i].inlined ? ", inlined at " : ", called at ",
                    ShortLocation(frames[i + 1]));
  }
  return Printable(text);
}

std::string DescribeMemory(const Report& report) {
  return DescribeByte(report) + DescribeAllocator(report.memory);
}

std::string Seen(const Report& report) {
  if (report.is_between_operations()) return "seen " + Counted(report.count, "time");
  return absl::StrCat("seen ", Counted(report.count, "time"), " in ",
                      Counted(report.launches, "launch", "es"));
}

std::string DescribeOtherPairs(const Report& report) {
  if (report.other_pairs.empty()) return "";
  return absl::StrCat(Counted(report.other_pairs.size(), "more pair"), " of accesses ",
                      report.is_between_operations() ? "between these calls" : "in this kernel",
                      ", which --json lists");
}

std::string DescribeFirstLaunch(const Report& report) {
  if (report.is_between_operations()) return "";
  std::string text = absl::StrCat(", first in ", DescribeLaunch(report.launch));
  if (report.launch.is_graph_node())
    absl::StrAppend(&text, ", ", DescribeQueue(*report.launch.queue));
  return text;
}

std::string Explain(const std::vector<Gap>& gaps) {
  return absl::StrJoin(gaps, "; ",
                       [](std::string* out, Gap gap) { out->append(InfoOf(gap).explanation); });
}

std::string DescribeIncomplete(const IncompleteKernel& kernel, NameStyle style) {
  return absl::StrCat(kernel.checked_in_part ? "checked in part: " : "not checked: ",
                      Printable(KernelName(kernel.kernel, style)), ", ",
                      Counted(kernel.launches, "launch", "es"), ": ", Explain(kernel.gaps),
                      kernel.excused ? " (excused)" : "");
}

std::string DescribeOmission(const Omission& omission) {
  const std::string subject = Printable(omission.subject);
  const std::string what = omission.gap == Gap::kUndecided
                               ? absl::StrCat("undecided: ", subject, " may or may not be a race")
                               : absl::StrCat("not checked: ", subject, subject.empty() ? "" : ": ",
                                              Explain({omission.gap}));
  return what + (omission.excused ? " (excused)" : "");
}

std::vector<std::string> DescribeGaps(const Summary& summary, NameStyle style) {
  std::vector<std::string> lines;
  for (const bool excused : {false, true}) {
    for (const Omission& omission : summary.omissions) {
      if (omission.excused == excused) lines.push_back(DescribeOmission(omission));
    }
    for (const IncompleteKernel& kernel : summary.incomplete) {
      if (kernel.excused == excused && !kernel.is_filtered())
        lines.push_back(DescribeIncomplete(kernel, style));
    }
  }
  return lines;
}

std::string AdviseExcuses(const Summary& summary) {
  std::string entries;
  for (const Gap gap : summary.OpenGaps()) {
    if (CanBeExcused(gap))
      absl::StrAppend(&entries, "\n  incomplete: reason=", std::string(InfoOf(gap).name));
  }
  if (entries.empty()) return "";
  return "a race may hide in what was not checked, so the run fails. To accept that, pass "
         "--allow-incomplete, or add to a file of --suppressions:" +
         entries;
}

std::string SummaryLine(const Summary& summary, bool infos_shown) {
  std::string line =
      absl::StrCat(Counted(summary.errors, "error"), ", ", Counted(summary.warnings, "warning"));
  if (summary.infos > 0) {
    absl::StrAppend(&line, ", ", Grouped(summary.infos), " info",
                    infos_shown ? "" : " (shown by --level info)");
  }
  if (summary.known > 0) absl::StrAppend(&line, ", ", Grouped(summary.known), " in the baseline");
  if (summary.suppressed > 0)
    absl::StrAppend(&line, ", ", Grouped(summary.suppressed), " suppressed");
  absl::StrAppend(&line, "; ", Grouped(summary.checked), " of ",
                  Counted(summary.launches(), "launch", "es"), " checked");
  if (summary.checked_in_part > 0) {
    absl::StrAppend(&line, ", ", Grouped(summary.checked_in_part), " in part");
  }
  if (summary.not_checked > 0)
    absl::StrAppend(&line, ", ", Grouped(summary.not_checked), " not at all");
  if (summary.undecided > 0) {
    absl::StrAppend(&line, "; ", Counted(summary.undecided, "pair"), " of locations undecided");
  }
  if (summary.uncompared > 0) {
    absl::StrAppend(&line, "; ", Counted(summary.uncompared, "operation"),
                    " not compared with all others");
  }
  if (summary.unchecked_processes > 0) {
    absl::StrAppend(&line, "; ", Counted(summary.unchecked_processes, "process", "es"),
                    " left out or still running");
  }
  if (!summary.failures.empty()) {
    line += "; the check failed";
  } else if (summary.lost_records) {
    line += "; records were lost";
  }
  return line;
}

}  // namespace warpsan
