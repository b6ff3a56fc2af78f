// The kinds of race, with their names and levels. docs/kinds.md has an example of each.
//
// A pair of unordered accesses gets its kind from their types, in classify.h. Where something
// nearly ordered them, the kind names what that lacks instead:
//
//   a barrier or a wait of a pipeline     HappensBefore::LackingFence and WhatIsMissing
//   a path of signals                     KindOfFlaws, in flaws.h
//   a lock or fences around volatile data  SignalJudge::Diagnose, in host/engine/
//   an edge between two operations        MissingOrder, in host/order/conflict.h

#ifndef WARPSAN_SHADOW_RULE_KINDS_H_
#define WARPSAN_SHADOW_RULE_KINDS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

// Only an info leaves the run's status alone.
enum class Level : uint8_t { kInfo, kWarning, kError };

// From the mildest to the gravest. Where several fit one pair of source lines, the last is
// reported.
enum class HazardKind : uint8_t {
  kNone,
  kUndecided,  // Something that the analysis does not model may have ordered them.
  kSameValue,
  kUnorderedVolatile,
  kUnfencedReuse,  // No proxy fence lies between a read, or a cp.async, and a bulk copy.
  kImplicitWait,   // Only a wait that CUDA does not promise orders two operations.
  kHostTiming,     // Only a wait by another thread of the host does.
  kVolatileData,
  kMissingWarpSync,
  kPlainReadVsAtomic,
  kMissingProxyFence,
  kMissingAcquire,
  kExitDuringCopy,
  kReadOnlyLoad,  // It follows a write of its own launch.
  kConflictingLanes,
  kMissingBarrier,
  kUnsynchronizedBlocks,
  kPlainWriteVsAtomic,
  kUnsharedAcquire,  // One thread waits for a signal, and the others not for that thread.
  kMissingRelease,
  kStaleSignal,
  kEarlySignal,
  kScopeTooNarrow,
  kMissingWait,  // An asynchronous operation is ordered first, but not its completion.
  kWrongParity,  // A wait on its mbarrier is for another phase.
  kTooFewBytes,  // Its mbarrier expects fewer than it brings.
  kPeerNotStarted,
  kPeerExited,
  kMissingDependencyWait,
  kMissingGraphEdge,
  kUnorderedStreams,
  kUnorderedHostAccess,
  kUnorderedAllocation,
  kUnorderedFree,
};
inline constexpr HazardKind kFirstKindOfRace = HazardKind::kSameValue;
inline constexpr HazardKind kLastKindOfRace = HazardKind::kUnorderedFree;

struct KindInfo {
  const char* name;  // Scripts rely on it. Kinds that differ only in their advice share one.
  Level level;
};

// It is a switch, as the GPU cannot index a constant of the host.
WARPSAN_HD constexpr KindInfo InfoOf(HazardKind kind) {
  using enum HazardKind;
  using enum Level;
  // clang-format off
  switch (kind) {
    case kNone:
    case kUndecided:             return {"undecided",               kInfo};
    case kSameValue:             return {"same-value",              kInfo};
    case kUnorderedVolatile:     return {"unordered-volatile",      kInfo};
    case kUnfencedReuse:         return {"unfenced-reuse",          kInfo};
    case kImplicitWait:          return {"implicit-wait",           kInfo};
    case kHostTiming:            return {"host-timing",             kInfo};
    case kVolatileData:          return {"volatile-data",           kWarning};
    case kMissingWarpSync:       return {"missing-warp-sync",       kWarning};
    case kPlainReadVsAtomic:     return {"plain-vs-atomic",         kWarning};
    case kMissingProxyFence:     return {"missing-proxy-fence",     kWarning};
    case kMissingAcquire:        return {"missing-acquire",         kWarning};
    case kExitDuringCopy:        return {"exit-during-copy",        kWarning};
    case kReadOnlyLoad:          return {"read-only-load",          kError};
    case kConflictingLanes:      return {"conflicting-lanes",       kError};
    case kMissingBarrier:        return {"missing-barrier",         kError};
    case kUnsynchronizedBlocks:  return {"unsynchronized-blocks",   kError};
    case kPlainWriteVsAtomic:    return {"plain-vs-atomic",         kError};
    case kUnsharedAcquire:       return {"missing-barrier",         kError};
    case kMissingRelease:        return {"missing-release",         kError};
    case kStaleSignal:           return {"stale-signal",            kError};
    case kEarlySignal:           return {"early-signal",            kError};
    case kScopeTooNarrow:        return {"scope-too-narrow",        kError};
    case kMissingWait:           return {"missing-wait",            kError};
    case kWrongParity:           return {"wrong-parity",            kError};
    case kTooFewBytes:           return {"too-few-bytes",           kError};
    case kPeerNotStarted:        return {"peer-not-started",        kError};
    case kPeerExited:            return {"peer-exited",             kError};
    case kMissingDependencyWait: return {"missing-dependency-wait", kError};
    case kMissingGraphEdge:      return {"missing-graph-edge",      kError};
    case kUnorderedStreams:      return {"unordered-streams",       kError};
    case kUnorderedHostAccess:   return {"unordered-host-access",   kError};
    case kUnorderedAllocation:   return {"unordered-allocation",    kError};
    case kUnorderedFree:         return {"unordered-free",          kError};
  }
  // clang-format on
  return {"", kInfo};
}

WARPSAN_HD constexpr Level LevelOf(HazardKind kind) { return InfoOf(kind).level; }
WARPSAN_HD constexpr bool FailsRun(HazardKind kind) { return LevelOf(kind) != Level::kInfo; }
WARPSAN_HD constexpr bool IsOfVolatileData(HazardKind kind) {
  return kind == HazardKind::kUnorderedVolatile || kind == HazardKind::kVolatileData;
}
WARPSAN_HD constexpr bool IsError(HazardKind kind) { return LevelOf(kind) == Level::kError; }

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RULE_KINDS_H_
