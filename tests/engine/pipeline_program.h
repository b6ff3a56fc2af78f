// A made-up run of one launch that has asynchronous operations, mbarriers or clusters.

#ifndef WARPSAN_TESTS_ENGINE_PIPELINE_PROGRAM_H_
#define WARPSAN_TESTS_ENGINE_PIPELINE_PROGRAM_H_

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/engine/program.h"

namespace warpsan {

enum class Act : uint8_t {
  // Each lane has an element of the tile `at`.
  kLoad,
  kStore,
  kAtomic,
  kCopy,  // cp.async, with the same element of `from`.
  kAsyncStore,
  kAsyncReduce,
  // These have `size` bytes at `from` and `at`, which are A and B for a wgmma.
  kBulkCopy,
  kBulkReduce,
  kMma,
  // On the mbarrier `at`.
  kInit,
  kArrive,
  kArriveOnCopies,
  kWait,
  // On the flag `at`.
  kSignal,
  kObserve,

  kCommitCopies,
  // These leave `count` groups.
  kWaitForCopies,
  kWaitForBulkReads,
  kWaitForBulk,
  kStartMmaWait,  // Has the record, and orders nothing.
  kEndMmaWait,    // Has none.

  kSyncWarp,
  kReachBarrier,  // A __syncthreads has a record only once it is passed.
  kPassBarrier,
  kPassNamedBarrier,  // Number `count`, which the lanes have arrived at.
  kClusterArrive,
  kClusterWait,
  kNothing,  // Has a record, to which unrecorded steps can be attached.
  kExit,
};

inline constexpr uint32_t kGlobalMemory = ~uint32_t{0};
inline constexpr uint32_t kTileBytes = 640;
inline constexpr Effects kThreadfence = {.device_release = true, .acquire = true};

// Reports of a block's start and exit name these sites.
inline constexpr uint32_t kEntrySite = 0;
inline constexpr uint32_t kExitSite = 1;

struct Spot {
  friend auto operator<=>(const Spot&, const Spot&) = default;

  uint32_t block = kGlobalMemory;
  uint32_t offset = 0;
};

// With any rows, a bulk copy has a tensor map. Its `size` is then that of one row, and its global
// end is the box's first row.
struct TensorBox {
  uint32_t rows = 0;
  uint32_t rows_inside = 0;  // The others lie past the tensor's edge.
  uint32_t pitch = 0;
};

inline constexpr uint32_t kMostRanks = 4;
inline constexpr Spot kTensorMap = {kGlobalMemory, 60 << 10};

// Blocks are numbered cluster by cluster.
struct PipelineStep {
  Act act = Act::kNothing;
  uint32_t block = 0;
  uint32_t warp = 0;
  LaneMask lanes = kAllLanes;
  uint32_t site = kEntrySite;  // Steps of one site agree in `act` and `after`.
  Spot at{};
  Spot from{};
  uint32_t size = 4;
  uint32_t first = 0;  // The element of lane 0. The others follow, round the tile.
  ValueHash value = 0;
  uint32_t mbarrier = 0;  // Where a copy to shared memory completes, in the block that it goes to.
  uint16_t multicast = 0;
  bool to_each_rank = false;  // Lane i arrives in rank i, round the cluster.
  LaneMask company = 0;       // Lanes that share a bulk copy's record, but do not issue this one.
  uint32_t count = 0;         // For a wgmma, 1 if it commits. For kObserve, 1 if it is no poll.
  Effects after{};

  // What a beacon tells of an operation on an mbarrier.
  MbarrierAction action = MbarrierAction::kUntold;
  uint32_t amount = 0;
  // What really happened. A wait follows the phases up to this one, and none if it is -1. An
  // arrival or a copy counts for this phase of its mbarrier, in the block of each rank.
  std::array<int, kMostRanks> phases{};

  TensorBox box{};
};

// A wgmma whose operands start at those offsets, and take at most `size` bytes, at least 128.
Transfer MmaOf(uint32_t a, uint32_t b, uint32_t size, bool commits);

// In such an operand, the bytes from one of its eight groups of rows to the next. Each has 128.
constexpr uint32_t GroupStrideOf(uint32_t size) { return (size / 16 - 8) / 7 * 16; }

struct PipelineProgram {
  uint32_t blocks() const { return clusters * ranks(); }
  uint32_t ranks() const { return cluster_x * cluster_y; }
  uint32_t RankOf(uint32_t block) const { return block % ranks(); }
  uint32_t Peer(uint32_t block, uint32_t rank) const { return block - RankOf(block) + rank; }
  bool Has(Act act) const;

  // What `lane` uses of `step.at`, for an act that is no bulk copy or wgmma.
  Spot SpotOf(const PipelineStep& step, int lane) const;

  // The blocks that a bulk copy goes to, or kGlobalMemory.
  std::vector<uint32_t> DestinationsOf(const PipelineStep& step) const;

  // The code and the records of its steps.
  Program Assemble() const;

  // A line for each step.
  std::string Listing() const;

  uint32_t clusters = 1;  // Side by side in x.
  uint32_t cluster_x = 1;
  uint32_t cluster_y = 1;
  uint32_t warps = 1;
  std::vector<PipelineStep> steps{};
  uint32_t absent_lanes = 0;  // Of the last warp.
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PIPELINE_PROGRAM_H_
