#include "host/report/vocabulary.h"

#include <algorithm>
#include <array>

namespace warpsan {
namespace {

using enum GapEffect;

constexpr auto kGaps = std::to_array<GapInfo>({
    {Gap::kMbarriers, "mbarriers", kInPart, "its mbarriers cannot be followed"},
    {Gap::kMbarrierPhases, "mbarrier-phases", kInPart,
     "the phases of its mbarriers are not followed, so a wait for the wrong one would be missed"},
    {Gap::kManyMbarriers, "many-mbarriers", kHitLimit,
     "a block has more than 127 mbarriers, so some are not told apart"},
    {Gap::kDeviceHeap, "device-heap", kInPart, "reuse of memory by device malloc is not modelled"},
    {Gap::kTensorCopies, "tensor-copies", kInPart,
     "its tensor-map copies are not seen, so a race with them would be missed"},
    {Gap::kMmaLayout, "mma-layout", kInPart, "only the start of each wgmma operand is checked"},
    {Gap::kTensorMemory, "tensor-memory", kInPart, "its tcgen05 instructions are not modelled"},
    {Gap::kBulkFill, "bulk-fill", kInPart, "its st.bulk instructions are not checked"},
    {Gap::kLaunchControl, "launch-control", kInPart,
     "its clusterlaunchcontrol instructions are not modelled"},
    {Gap::kSurfaces, "surfaces", kInPart, "its use of surfaces is not seen"},
    {Gap::kTextures, "textures", kInPart,
     "it uses a texture or a surface in a way that is not followed"},
    {Gap::kUnknownArchitecture, "unknown-architecture", kInPart,
     "this GPU's machine code is not known, so its fences cannot be ruled out"},
    {Gap::kUnknownInstructions, "unknown-instructions", kInPart,
     "it has instructions that warpsan does not know, and that may use memory"},
    {Gap::kUnknownCode, "unknown-code", kInPart, "it ran code from outside its module"},
    {Gap::kMixedClusters, "mixed-clusters", kInPart,
     "its clusters may be of a preferred size, which is not followed"},
    {Gap::kUndecided, "undecided", kInPart,
     "it has conflicting accesses that may or may not be a race"},
    {Gap::kSearchLimit, "search-limit", kHitLimit,
     "the search for what orders some of its accesses reached a limit"},
    {Gap::kCutShort, "cut-short", kHitLimit, "it faulted, or was still running at the end"},
    {Gap::kMemoryLimit, "memory-limit", kHitLimit,
     "its shadow did not fit in the memory that --memory-limit and the GPU allow"},
    {Gap::kReadShadow, "read-shadow", kHitLimit,
     "it overwrote data whose reads did not fit in --memory-limit or --read-shadow"},
    {Gap::kLateWrite, "late-write", kHitLimit,
     "it wrote to data that it otherwise only reads, and whose reads did not fit in --memory-limit "
     "or --read-shadow"},
    {Gap::kTooLong, "too-long", kHitLimit, "it outlasted the 32-bit clock of the analysis"},
    {Gap::kFiltered, "filtered", kNotChecked, "an option left it out"},
    {Gap::kConditionalNode, "conditional-node", kNotChecked,
     "the body of a graph's conditional node is not checked"},
    {Gap::kDeviceGraph, "device-graph", kNotChecked,
     "a graph that makes or takes launches from the device is not checked"},
    {Gap::kDeviceLaunch, "device-launch", kNotChecked,
     "kernels that launch other kernels are not checked"},
    {Gap::kTooManyBlocks, "too-many-blocks", kFailed,
     "its grid has more than 4,294,967,295 blocks"},
    {Gap::kNoRecords, "no-records", kNotChecked, "it left no record, so it may not have started"},
    {Gap::kToolFailed, "tool-failed", kFailed, "the check failed"},
    {Gap::kUncompared, "uncompared", kNotChecked,
     "some operations were not compared with all others"},
    {Gap::kUnfollowedCall, "unfollowed-call", kNotChecked,
     "what it does to memory and to the order of streams is not known"},
    {Gap::kOtherProcess, "other-process", kNotChecked,
     "it shares memory with another process, whose accesses are not compared with this one's"},
    {Gap::kHostMemory, "host-memory", kNotChecked,
     "some of the host's accesses to pinned or managed memory could not be watched"},
    {Gap::kStillRunning, "still-running", kNotChecked,
     "a process outlived the command, and may use CUDA later"},
});
static_assert(kGaps.size() == static_cast<size_t>(Gap::kStillRunning) + 1);
static_assert(std::ranges::is_sorted(kGaps, {}, &GapInfo::gap));

constexpr auto kMemoryKinds =
    std::to_array<std::string_view>({"unknown", "shared", "device", "pool", "managed", "pinned",
                                     "virtual", "external", "variable", "constant", "array"});
static_assert(kMemoryKinds.size() == static_cast<size_t>(MemoryKind::kArray) + 1);

constexpr auto kStreamKinds =
    std::to_array<std::string_view>({"non-blocking", "blocking", "per-thread", "legacy"});
static_assert(kStreamKinds.size() == static_cast<size_t>(StreamKind::kLegacy) + 1);

constexpr auto kOperationKinds = std::to_array<std::string_view>(
    {"kernel", "copy", "memset", "write-value", "wait-value", "host-access", "allocation", "free"});
static_assert(kOperationKinds.size() == static_cast<size_t>(OperationKind::kFree) + 1);

constexpr auto kVias = std::to_array<std::string_view>(
    {"thread", "mbarrier", "lifetime", "cp.async", "st.async", "bulk-copy", "bulk-copy", "wgmma"});
static_assert(kVias.size() == static_cast<size_t>(Via::kMma) + 1);

constexpr auto kLevels = std::to_array<std::string_view>({"info", "warning", "error"});
static_assert(kLevels.size() == static_cast<size_t>(Level::kError) + 1);

constexpr auto kStandings = std::to_array<std::string_view>({"new", "known", "suppressed"});
static_assert(kStandings.size() == static_cast<size_t>(Standing::kSuppressed) + 1);

constexpr auto kRelations =
    std::to_array<std::string_view>({"same-instruction", "same-warp", "same-block", "other-block"});
static_assert(kRelations.size() == static_cast<size_t>(Relation::kOtherBlock) + 1);

constexpr auto kStrengths =
    std::to_array<std::string_view>({"plain", "block", "device", "volatile"});
static_assert(kStrengths.size() == static_cast<size_t>(Strength::kVolatile) + 1);

}  // namespace

std::string_view NameOf(Via via) { return kVias.at(static_cast<size_t>(via)); }

std::string_view NameOf(Level level) { return kLevels.at(static_cast<size_t>(level)); }

std::string_view NameOf(Standing standing) { return kStandings.at(static_cast<size_t>(standing)); }

std::string_view NameOf(Relation relation) { return kRelations.at(static_cast<size_t>(relation)); }

std::string_view NameOf(Strength strength) { return kStrengths.at(static_cast<size_t>(strength)); }

std::string_view NameOf(HazardKind kind) { return InfoOf(kind).name; }

std::string_view NameOf(MemoryKind kind) { return kMemoryKinds.at(static_cast<size_t>(kind)); }

std::string_view NameOf(StreamKind kind) { return kStreamKinds.at(static_cast<size_t>(kind)); }

std::string_view NameOf(OperationKind kind) {
  return kOperationKinds.at(static_cast<size_t>(kind));
}

const GapInfo& InfoOf(Gap gap) { return kGaps.at(static_cast<size_t>(gap)); }

std::optional<MemoryKind> MemoryKindNamed(std::string_view name) {
  return Named<MemoryKind>(kMemoryKinds, name);
}

std::optional<StreamKind> StreamKindNamed(std::string_view name) {
  return Named<StreamKind>(kStreamKinds, name);
}

std::optional<OperationKind> OperationKindNamed(std::string_view name) {
  return Named<OperationKind>(kOperationKinds, name);
}

std::optional<Gap> GapNamed(std::string_view name) {
  const auto* found = std::ranges::find(kGaps, name, &GapInfo::name);
  return found == kGaps.end() ? std::nullopt : std::optional(found->gap);
}

std::optional<Level> LevelNamed(std::string_view name) { return Named<Level>(kLevels, name); }

std::optional<Standing> StandingNamed(std::string_view name) {
  return Named<Standing>(kStandings, name);
}

std::optional<Relation> RelationNamed(std::string_view name) {
  return Named<Relation>(kRelations, name);
}

std::optional<Strength> StrengthNamed(std::string_view name) {
  return Named<Strength>(kStrengths, name);
}

std::optional<Via> ViaNamed(std::string_view name) { return Named<Via>(kVias, name); }

std::optional<HazardKind> HazardKindNamed(std::string_view name) {
  for (auto number = static_cast<int>(kFirstKindOfRace);
       number <= static_cast<int>(kLastKindOfRace); ++number) {
    if (const auto kind = static_cast<HazardKind>(number); NameOf(kind) == name) return kind;
  }
  return std::nullopt;
}

}  // namespace warpsan
