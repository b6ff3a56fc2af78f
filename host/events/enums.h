// The closed sets that the injected library and the reports both speak of. host/report/vocabulary.h
// has their names.

#ifndef WARPSAN_HOST_EVENTS_ENUMS_H_
#define WARPSAN_HOST_EVENTS_ENUMS_H_

#include <cstdint>

namespace warpsan {

enum class MemoryKind : uint8_t {
  kUnknown,
  kShared,
  kDevice,
  kPool,
  kManaged,
  kPinned,
  kVirtual,
  kExternal,
  kVariable,
  kConstant,
  kArray,  // A CUDA array, at an address that is made up.
};

enum class StreamKind : uint8_t { kNonBlocking, kBlocking, kPerThread, kLegacy };

// What a stream or a graph's node does. An allocation or a free is a stream-ordered one.
enum class OperationKind : uint8_t {
  kKernel,
  kCopy,
  kMemset,
  kWriteValue,
  kWaitValue,
  kHostAccess,  // No stream makes this one, but a load or a store of the host.
  kAllocation,
  kFree
};

// Why a launch, or from kUncompared on something else, was not checked in full.
enum class Gap : uint8_t {
  kMbarriers,
  kMbarrierPhases,
  kManyMbarriers,
  kDeviceHeap,
  kTensorCopies,
  kMmaLayout,
  kTensorMemory,
  kBulkFill,
  kLaunchControl,
  kSurfaces,
  kTextures,
  kUnknownArchitecture,
  kUnknownInstructions,
  kUnknownCode,
  kMixedClusters,
  kUndecided,
  kSearchLimit,
  kCutShort,
  kMemoryLimit,
  kReadShadow,
  kLateWrite,
  kTooLong,
  kFiltered,
  kConditionalNode,
  kDeviceGraph,
  kDeviceLaunch,
  kTooManyBlocks,
  kNoRecords,
  kToolFailed,
  kUncompared,
  kUnfollowedCall,
  kOtherProcess,
  kHostMemory,
  kStillRunning,
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_EVENTS_ENUMS_H_
