// A report is data. Every output format is printed from these types and decides nothing.

#ifndef WARPSAN_HOST_REPORT_REPORT_H_
#define WARPSAN_HOST_REPORT_REPORT_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "host/base/dim3.h"
#include "host/report/operation.h"
#include "host/report/provocation.h"
#include "host/report/vocabulary.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"

namespace warpsan {

struct Frame {
  friend bool operator==(const Frame&, const Frame&) = default;

  bool has_line() const { return !file.empty(); }

  std::string function;  // Readable.
  std::string file;      // Empty without line information.
  int line = 0;
  uint32_t offset = 0;  // Of the instruction, in the code of the function that it is compiled into.
  bool inlined = false;  // Into the next frame.
};

// Where an access was made.
struct CallPath {
  friend bool operator==(const CallPath&, const CallPath&) = default;

  const Frame& location() const { return frames.front(); }

  // The user's innermost frame, then its callers. Never empty.
  std::vector<Frame> frames;
  // The toolkit's functions between that frame and the instruction, innermost first.
  std::vector<Frame> library_frames;
};

// What the machine code says of an access, where that changes the advice.
struct Caveats {
  friend bool operator==(const Caveats&, const Caveats&) = default;

  bool may_be_dropped = false;     // A load that the compiler may have taken out of a condition.
  bool is_read_only = false;       // A load that the compiler may have moved anywhere.
  bool precedes_own_wait = false;  // Its kernel has a dependency wait, but a later one.
  bool lacks_ptx = false;          // Only the PTX could tell whether it is volatile or atomic.
};

inline constexpr std::array<std::pair<const char*, bool Caveats::*>, 4> kCaveatNames = {
    {{"may-be-dropped", &Caveats::may_be_dropped},
     {"read-only-load", &Caveats::is_read_only},
     {"before-own-wait", &Caveats::precedes_own_wait},
     {"strength-unknown", &Caveats::lacks_ptx}}};

struct ReportedAccess {
  bool is_host_call() const {
    return operation.has_value() && operation->kind != OperationKind::kKernel;
  }
  bool is_graph_kernel() const {
    return operation.has_value() && !is_host_call() && operation->launch.is_graph_node();
  }

  AccessType type{};
  Dim3 block;
  Dim3 thread;
  CallPath path;
  std::optional<std::string> source;  // The text of path.location(), if its file can be read.
  Excerpt excerpt;                    // Around `source`.
  // Set in a race between two operations, which names no block or thread.
  std::optional<ReportedOperation> operation;
  Caveats caveats;
};

// A signal or a wait.
struct ReportedStep {
  Dim3 block;
  Dim3 thread;
  CallPath path;
};

// Where the signals that should order a race fail to.
struct ReportedLink {
  ReportedStep signal;
  ReportedStep wait;
};

struct ReportedMemory {
  MemoryKind kind = MemoryKind::kUnknown;
  uint64_t address = 0;
  uint64_t offset = 0;  // In the allocation, or in the block's shared memory.
  uint64_t allocation_size = 0;
  std::string variable;  // Mangled.
  Dim3 block;            // Whose shared memory it is.
  uint64_t stack = 0;    // The id of `allocated_at` in its process.
  std::shared_ptr<const HostStack> allocated_at;
};

// One pair of sites, with one example of its race.
struct Report {
  Level level() const { return LevelOf(kind); }
  bool is_between_operations() const { return accesses[0].operation.has_value(); }
  // What its link lacks. Lanes of one warp have one only if one hands over to the other.
  HazardKind kind_of_link() const {
    const bool is_hand_over =
        kind == HazardKind::kMissingWarpSync && relation == Relation::kSameWarp;
    return is_hand_over ? HazardKind::kMissingRelease : kind;
  }
  const ReportedLaunch& LaunchOf(const ReportedAccess& access) const {
    return access.operation.has_value() ? access.operation->launch : launch;
  }
  const std::string& KernelOf(const ReportedAccess& access) const {
    return access.operation.has_value() ? access.operation->kernel : kernel;
  }
  const ReportedAccess& earlier() const { return accesses.at(earlier_access); }
  const ReportedAccess& later() const { return accesses.at(1 - earlier_access); }

  HazardKind kind = HazardKind::kNone;
  std::vector<HazardKind> other_kinds;  // In a result: the pair's other new errors and warnings.
  HazardKind missing_order = HazardKind::kNone;  // Between two operations: what would order them.
  Relation relation = Relation::kOtherBlock;
  bool has_named_barriers = false;  // So its warps may never meet at one place.
  bool in_one_cluster = false;
  std::string kernel;                      // Mangled. Empty if neither side is a kernel.
  std::array<ReportedAccess, 2> accesses;  // The first one writes.
  int earlier_access = 0;  // The one that is meant to come first, where that is known.
  std::optional<ReportedLink> link;
  std::optional<CallPath> skipped_barrier;  // Only some threads of the block reach it.
  ReportedMemory memory;
  ReportedLaunch launch;
  std::string why;
  std::string fix;
  uint64_t count = 0;  // Racing accesses that were seen; there may have been more.
  uint64_t launches = 0;
  // These name the race across builds, in hexadecimal digits. The first is for readers: it is the
  // one by accesses if both have written lines. A baseline is written with the one by calls.
  std::string fingerprint;
  std::string fingerprint_by_calls;
  std::string fingerprint_by_accesses;
  Standing standing = Standing::kNew;
  bool is_library_race = false;  // The list that ships with warpsan is what suppresses it.
  std::set<std::string> tests;   // All that have hit it.
  uint32_t schedule = 0;         // The seed of the run that the example is from, or 0.
  std::optional<Provocation> provocation;
  std::vector<Report> other_pairs;  // In a result: the rest of its group. See GroupOf.
};

// An entry of a suppression file or a baseline that no report has matched.
struct UnusedEntry {
  friend auto operator<=>(const UnusedEntry&, const UnusedEntry&) = default;

  std::string file;
  int line = 0;
  std::string text;
};

// Launches of one kernel that have the same gaps.
struct IncompleteKernel {
  bool is_filtered() const { return gaps.size() == 1 && gaps[0] == Gap::kFiltered; }

  std::string kernel;  // Mangled.
  std::vector<Gap> gaps;
  bool checked_in_part = false;  // Otherwise not at all.
  uint64_t launches = 0;
  bool excused = false;
};

// Something unchecked that is no launch.
struct Omission {
  Gap gap = Gap::kUncompared;
  std::string subject;  // A call, or a pair of locations. May be empty.
  uint64_t count = 0;
  bool excused = false;
};

struct Summary {
  uint64_t launches() const { return checked + checked_in_part + not_checked; }
  uint64_t filtered() const;  // Launches, among those not checked.
  bool is_complete() const {
    return checked == launches() && undecided + uncompared + unchecked_processes == 0 &&
           omissions.empty();
  }
  // The reasons of all that is unchecked and not excused.
  std::set<Gap> OpenGaps() const;

  uint64_t errors = 0;  // These three count new reports only.
  uint64_t warnings = 0;
  uint64_t infos = 0;
  uint64_t known = 0;
  uint64_t suppressed = 0;
  uint64_t library_races = 0;  // Not among the suppressed.
  uint64_t undecided = 0;      // Pairs of source locations.
  uint64_t uncompared = 0;     // Operations whose races with others may have been missed.

  uint64_t checked = 0;
  uint64_t checked_in_part = 0;
  uint64_t not_checked = 0;
  std::vector<IncompleteKernel> incomplete;
  std::vector<Omission> omissions;
  uint64_t unchecked_processes = 0;

  bool lost_records = false;
  std::vector<std::string> failures;

  std::vector<UnusedEntry> fixed;  // Of the baseline.
  std::vector<UnusedEntry> unused_suppressions;
};

// All that an output file says.
struct RunResult {
  std::vector<Report> reports;  // Of every standing, from the level that was asked for.
  Summary summary;
  int program_status = 0;
  int exit_status = 0;
  bool fell_short = false;  // See FellShort. A race or the program may have decided the status.
  uint64_t shards = 0;      // How many results were merged into it.
};

// Without line information, its module stands for its function.
Frame FrameOf(const HostFrame& frame);

// "file:line", or "function+0x1a0" without line information.
std::string FullLocation(const Frame& frame);

// The same without the file's directory.
std::string ShortLocation(const Frame& frame);

// For a text that has named the function: "offset 0x1a0" is in code that has no callers.
std::string PlaceOf(const CallPath& path);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_REPORT_H_
