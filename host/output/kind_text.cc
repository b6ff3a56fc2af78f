#include "host/output/kind_text.h"

namespace warpsan {

KindText TextOf(HazardKind kind) {
  using enum HazardKind;
  switch (kind) {
    case kNone:
    case kUndecided:
      break;
    case kSameValue:
      return {"no order, but one value", "Unordered stores write the same value."};
    case kUnorderedVolatile:
      return {"no order", "Volatile accesses to a location that is no flag are unordered."};
    case kUnfencedReuse:
      return {"no proxy fence",
              "No proxy fence lies between a read or a cp.async and a bulk copy."};
    case kImplicitWait:
      return {"no promised order", "Only a wait that CUDA does not promise orders two streams."};
    case kHostTiming:
      return {"no order between the host's threads",
              "Only a wait by another thread of the host orders two operations."};
    case kVolatileData:
      return {"no order", "Volatile data is updated with no order, or outside what guards it."};
    case kReadOnlyLoad:
      return {"no coherent load", "A read-only load follows a write of its own launch."};
    case kStaleSignal:
      return {"a signal that changes nothing", "A flag holds its value before it is set."};
    case kUnorderedHostAccess:
      return {"no synchronization",
              "The host uses memory of an operation that it has not waited for."};
    case kMissingWarpSync:
      return {"no __syncwarp()", "The accesses are ordered only if a warp runs in lock step."};
    case kPlainReadVsAtomic:
    case kPlainWriteVsAtomic:
      return {"no order, and only one is atomic", "A plain access races with an atomic one."};
    case kMissingProxyFence:
      return {"no proxy fence", "No proxy fence passes a write on to a bulk copy or a wgmma."};
    case kMissingAcquire:
      return {"no acquire", "A release reaches a wait, but no acquire follows the wait."};
    case kConflictingLanes:
      return {"one instruction, different values",
              "Lanes store different values to one address in one instruction."};
    case kMissingBarrier:
    case kUnsharedAcquire:
      return {"no barrier", "No barrier lies between the accesses of different warps."};
    case kUnsynchronizedBlocks:
      return {"no order between the blocks", "Nothing orders the accesses of different blocks."};
    case kMissingRelease:
      return {"no release", "A signal follows an access, but no fence releases the access."};
    case kEarlySignal:
      return {"no barrier", "One thread signals for its block while others may not be done."};
    case kScopeTooNarrow:
      return {"only block scope", "An atomic, a flag or a fence between blocks has block scope."};
    case kMissingWait:
      return {"no wait", "An asynchronous operation may still be in flight at another access."};
    case kWrongParity:
      return {"a wait for another phase",
              "A wait on an mbarrier has the parity of an earlier phase."};
    case kTooFewBytes:
      return {"too few bytes expected", "A phase of an mbarrier can end before its copies have."};
    case kExitDuringCopy:
      return {"no wait", "A block may exit while a bulk copy reads its shared memory."};
    case kPeerNotStarted:
      return {"no cluster barrier", "A block whose shared memory is used may not have started."};
    case kPeerExited:
      return {"no cluster barrier", "A block whose shared memory is used may have exited."};
    case kMissingDependencyWait:
      return {"no dependency wait", "A programmatic dependent launch uses data before its wait."};
    case kMissingGraphEdge:
      return {"no path of edges", "No path of edges joins two graph nodes that share memory."};
    case kUnorderedStreams:
      return {"no event or synchronization", "Nothing orders two streams that share memory."};
    case kUnorderedAllocation:
      return {"no order", "Stream-ordered memory may be used before it is allocated."};
    case kUnorderedFree:
      return {"no order", "Stream-ordered memory may be freed while it is in use."};
  }
  return {"no known order", "The accesses may or may not be ordered."};
}

}  // namespace warpsan
