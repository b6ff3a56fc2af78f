#include "host/report/text_format.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "host/base/text.h"
#include "host/cubin/kernel_name.h"
#include "host/report/operation_text.h"

namespace warpsan {
namespace {

constexpr size_t kMaxIncompleteKernels = 10;
constexpr size_t kInnerFramesShown = 3;

constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kMagenta = "1;35";
constexpr const char* kCyan = "1;36";

std::string WithArticle(uint64_t number) {
  const std::string digits = Grouped(number);
  const std::string lead = digits.substr(0, digits.find(','));
  return (lead[0] == '8' || lead == "11" || lead == "18" ? "an " : "a ") + digits;
}

std::string Seen(const Report& report) {
  if (report.is_between_operations()) return "seen " + Counted(report.count, "time");
  return absl::StrCat("seen ", Counted(report.count, "time"), " in ",
                      Counted(report.launches, "launch", "es"));
}

std::string PairOf(const Report& report) {
  return Printable(absl::StrCat(PlaceOf(report.accesses[0].path), " against ",
                                PlaceOf(report.accesses[1].path)));
}

std::string DescribeMemory(const Report& report) {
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
    case MemoryKind::kUnknown:
      break;
  }
  return absl::StrFormat("address %#x, in no allocation that warpsan knows", memory.address);
}

std::string DescribeAllocator(const ReportedMemory& memory) {
  if (memory.allocated_at == nullptr || memory.allocated_at->frames.empty()) return "";
  return ", made at " + DescribeHostFrame(memory.allocated_at->frames.front());
}

// What follows the first frame's location: its function, then each caller's location.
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

std::string DescribeMaker(const ReportedAccess& access) {
  const AccessType type = access.type;
  if (access.operation.has_value()) {
    const bool has_size = access.operation->kind == OperationKind::kKernel && !type.is_async();
    return absl::StrCat(has_size ? " of " + Counted(type.size(), "byte") : "", " by ",
                        Printable(NameOfOperation(*access.operation)));
  }
  const std::string block = "block " + Triple(access.block);
  if (type.via() == Via::kLifetime) return " of " + block;
  std::string thread = absl::StrCat(" by ", block, " thread ", Triple(access.thread));
  if (type.is_async()) return absl::StrCat(" of a ", IssuerOf(type), ", issued", thread);
  if (type.via() == Via::kMbarrier) return thread;
  return absl::StrCat(" of ", Counted(type.size(), "byte"), thread);
}

// An allocation or a free counts as a write, but is not called one.
std::string DescribeAction(const ReportedAccess& access) {
  const bool changes_lifetime =
      access.operation.has_value() && access.operation->kind >= OperationKind::kAllocation;
  return changes_lifetime ? std::string(NameOf(access.operation->kind))
                          : DescribeOperation(access.type);
}

std::string DescribeSubject(const Report& report) {
  const auto& [a, b] = report.accesses;
  if (!a.operation.has_value() || !b.operation.has_value()) return "in " + ShortName(report.kernel);
  return absl::StrCat("between ", NameOfOperation(*a.operation), " and ",
                      NameOfOperation(*b.operation));
}

std::string DescribeFirstLaunch(const Report& report) {
  if (report.is_between_operations()) return "";
  const std::optional<ReportedQueue>& queue = report.launch.queue;
  std::string text = absl::StrCat(", first in ", DescribeLaunch(report.launch));
  if (queue.has_value() && queue->node) absl::StrAppend(&text, ", ", DescribeQueue(*queue));
  return text;
}

template <typename Gaps>
std::string Explain(const Gaps& gaps) {
  return absl::StrJoin(gaps, "; ",
                       [](std::string* out, Gap gap) { out->append(InfoOf(gap).explanation); });
}

std::string DescribeIncomplete(const IncompleteKernel& kernel) {
  return absl::StrCat("warpsan: ", kernel.checked_in_part ? "checked in part: " : "not checked: ",
                      Printable(ShortName(kernel.kernel)), ", ",
                      Counted(kernel.launches, "launch", "es"), ": ", Explain(kernel.gaps), "\n");
}

}  // namespace

std::string TextFormat::Paint(const char* style, const std::string& text) const {
  return colour_ ? absl::StrCat("\x1b[", style, "m", text, "\x1b[0m") : text;
}

std::string TextFormat::Access(const ReportedAccess& access) const {
  const Frame& location = access.path.location();
  std::string text = absl::StrCat("  ", Paint(kBold, DescribeAction(access)), DescribeMaker(access),
                                  " at ", Paint(kBold, Printable(ShortLocation(location))),
                                  access.is_host_call() ? "" : DescribeCallers(access.path.frames));
  if (!access.path.library_frames.empty()) {
    absl::StrAppend(&text, ", through ", Printable(access.path.library_frames.back().function));
  }
  if (access.source.has_value()) {
    absl::StrAppendFormat(&text, "\n  %5d | %s", location.line, Printable(*access.source));
  }
  return text + "\n" + (access.operation.has_value() ? DescribeIssue(*access.operation) : "");
}

std::string TextFormat::Race(const Report& report) const {
  const Level level = report.level();
  const char* style = level == Level::kError ? kRed : level == Level::kWarning ? kMagenta : kCyan;
  const char* what =
      report.kind == HazardKind::kUnorderedVolatile ? "unordered use of " : "race on ";
  const char* space = report.memory.kind == MemoryKind::kShared ? "shared" : "global";
  return absl::StrCat(
      "warpsan: ", Paint(style, std::string(NameOf(level)) + ":"), " ",
      Paint(kBold, absl::StrCat(what, space, " memory ", Printable(DescribeSubject(report)))),
      "  [", std::string(NameOf(report.kind)), "]\n", Access(report.accesses[0]),
      Access(report.accesses[1]), "  memory: ", DescribeMemory(report),
      DescribeAllocator(report.memory), "\n  why: ", Printable(report.why),
      "\n  fix: ", Printable(report.fix), "\n  ", Seen(report), DescribeFirstLaunch(report), "\n");
}

std::string TextFormat::FinalCount(const Report& report) {
  return absl::StrCat("warpsan: in all, ", PairOf(report), " was ", Seen(report), "\n");
}

std::string TextFormat::FinalKind(const Report& report) {
  return absl::StrCat("warpsan: at worst, ", PairOf(report), " is ",
                      std::string(NameOf(report.kind)), "; ", Printable(report.fix), "\n");
}

std::string TextFormat::Failure(const std::string& message) const {
  return absl::StrCat("warpsan: ", Paint(kRed, "check failed:"), " ", Printable(message), "\n");
}

std::string TextFormat::LineInfoHint() {
  return "warpsan: hint: compile with nvcc -lineinfo to see source lines; it does not slow the "
         "kernel\n";
}

std::string TextFormat::HostLineHint() {
  return "warpsan: hint: compile with -g to see the source lines of host calls\n";
}

std::string TextFormat::Launch(const std::string& kernel, const std::set<Gap>& gaps,
                               const ReportedLaunch& launch) {
  const char* verdict = gaps.empty()                                    ? "checked"
                        : std::ranges::all_of(gaps, LeavesAPartChecked) ? "checked in part: "
                                                                        : "not checked: ";
  return absl::StrCat(
      "warpsan: process ", launch.process, ", ", DescribeLaunch(launch), " of ",
      Printable(ShortName(kernel)),
      launch.queue.has_value() ? absl::StrCat(" ", DescribeQueue(*launch.queue)) : "", ": ",
      verdict, Explain(gaps), "\n");
}

std::string TextFormat::Ending(const Summary& summary, bool infos_shown) const {
  std::string text;
  const size_t listed = std::min(summary.incomplete.size(), kMaxIncompleteKernels);
  for (size_t i = 0; i < listed; ++i) text += DescribeIncomplete(summary.incomplete[i]);
  if (listed < summary.incomplete.size()) {
    absl::StrAppend(&text, "warpsan: ... and ", Grouped(summary.incomplete.size() - listed),
                    " more, which --json lists\n");
  }
  if (summary.launches() == 0 && summary.failures.empty()) {
    text += "warpsan: the command launched no CUDA kernel, so nothing was checked\n";
  }

  std::string line =
      absl::StrCat(Counted(summary.errors, "error"), ", ", Counted(summary.warnings, "warning"));
  if (summary.infos > 0) {
    absl::StrAppend(&line, ", ", Grouped(summary.infos), " info",
                    infos_shown ? "" : " (shown by --level info)");
  }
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
  if (!summary.failures.empty()) {
    line += "; the check failed";
  } else if (summary.lost_records) {
    line += "; records were lost";
  }
  const bool raced = summary.errors + summary.warnings > 0;
  const bool whole = summary.checked > 0 && summary.is_complete() && summary.failures.empty();
  return absl::StrCat(text, "warpsan: ", Paint(raced ? kRed : whole ? kGreen : kBold, line), "\n");
}

}  // namespace warpsan
