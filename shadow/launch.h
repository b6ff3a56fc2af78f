// What the analysis knows about a launch and its code.

#ifndef WARPSAN_SHADOW_LAUNCH_H_
#define WARPSAN_SHADOW_LAUNCH_H_

#include <algorithm>
#include <cstdint>

#include "shadow/async_operand.h"
#include "shadow/atomics.h"
#include "shadow/bit_set.h"
#include "shadow/cluster_shape.h"
#include "shadow/instruction.h"
#include "shadow/lanes.h"
#include "shadow/optimizations.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/stream.h"

namespace warpsan {

// Numbers the instructions of all functions that have been launched or may have been called.
using CodeIndex = uint32_t;
inline constexpr CodeIndex kNoCode = ~CodeIndex{0};

// Where one function was loaded.
struct CodeRange {
  uint32_t pc;  // As CompactPc gives it.
  uint32_t instructions;
  CodeIndex first;
};

// How far synchronization reaches that the kernel contains and the analysis does not model.
enum class UnmodelledSync : uint8_t { kNone, kWithinBlocks, kAcrossBlocks };

WARPSAN_HD bool SyncsWarp(const Record& record, Roles roles) {
  return static_cast<Operation>(record.operation) == Operation::kWarpSync && !roles.gathers_lanes;
}

// What a kernel's code can do to order accesses, besides whole-block barriers and __syncwarp.
struct Protocols {
  friend bool operator==(const Protocols&, const Protocols&) = default;

  // Whether the record is of a barrier that holds up the whole block.
  WARPSAN_HD bool EndsEpoch(const Record& record, Roles roles) const {
    if (static_cast<Operation>(record.operation) != Operation::kBarrier) return false;
    if (!track_signals) return record.counts_whole_block();
    return roles.syncs_block ||
           (record.counts_whole_block() &&
            !HasLane(arrival_barriers, static_cast<int>(record.barrier_index())));
  }

  // It signals and observes, with or without the fences that would make that order anything.
  bool track_signals = false;
  // It has a fence too; or a named barrier, unless vector clocks follow those.
  bool order_warps = false;
  bool order_blocks = false;  // It has a device-scope fence too.
  bool named_barriers = false;
  // A bit for each barrier that bar.arrive names, which therefore holds up only some threads.
  uint16_t arrival_barriers = 0;

  // It has asynchronous operations, mbarriers or clusters, and so needs vector clocks. Such a
  // launch tracks signals too.
  WARPSAN_HD bool pipelined() const { return streams != 0; }
  WARPSAN_HD bool has_mma() const { return (streams & StreamBit(Stream::kMma)) != 0; }
  // It has cp.async or wgmma, which end with their groups, and no bulk copies or clusters.
  WARPSAN_HD bool has_only_groups() const {
    const uint32_t others = StreamBit(Stream::kBulkReads) | StreamBit(Stream::kReleased);
    return (has_mma() || (streams & StreamBit(Stream::kCopies)) != 0) && (streams & others) == 0 &&
           !attached_copies;
  }
  WARPSAN_HD bool is_sifted() const { return !pipelined() || (sifts_groups && has_only_groups()); }
  // Blocks that order each other have to be analysed in that order.
  WARPSAN_HD bool allows_deferral() const { return is_sifted() && !order_blocks; }

  uint16_t streams = 0;          // The StreamBit of each that its clocks keep.
  bool attached_copies = false;  // Copies complete on its mbarriers.
  bool sifts_groups = true;
};

// The most warps that may analyse at once.
inline constexpr uint32_t kMaxWorkers = 8192;

// The roots of a launch's shadow of global memory.
struct GlobalShadowRoots {
  Node lines;
  Node packed;
  Node scattered;
  Node planted;
  Node marks;
  Node arena_cursors[kMaxWorkers / kSlotsPerChunk];  // Chunks of one cursor a worker.
};

// Sites or instructions. It may seem to have more than were added.
class SiteFilter {
 public:
  WARPSAN_HD void Add(uint32_t site) { bits_.Add(site % kBits); }
  WARPSAN_HD bool Has(uint32_t site) const { return bits_.Has(site % kBits); }
  bool empty() const {
    return std::ranges::all_of(bits_.words, [](uint32_t word) { return word == 0; });
  }

 private:
  static constexpr uint32_t kBits = 1024;

  BitSet<kBits> bits_;
};

struct LaunchState {
  WARPSAN_HD uint32_t ThreadX(int warp, int lane) const {
    return (warp * kLanes + lane) % block_width;
  }

  // Elsewhere an access's site depends on its lane's stack.
  WARPSAN_HD bool IsInBody(CodeIndex code) const { return code - entry < body_instructions; }

  // Once the sieve has counted its whole blocks.
  WARPSAN_HD bool spans_batches() const { return whole_blocks != blocks; }

  // Set by the host.
  uint64_t serial;     // Unlike its tag, never used again.
  uint64_t first_key;  // Its blocks sort under the keys from here on.
  uint32_t tag;
  uint32_t blocks;
  uint32_t threads_per_block;
  uint32_t block_width;  // blockDim.x
  ClusterShape cluster;  // Of one block, unless it is pipelined.
  CodeIndex entry;
  uint32_t body_instructions;  // From there on, so many belong to no function that it calls.
  uint32_t first_range;        // Its functions, in order of pc.
  uint32_t range_count;
  UnmodelledSync unmodelled;
  Protocols protocols;
  uint32_t batch_time;  // If it tracks signals, the time of the batch's first record.
  bool forget_global;   // The roots were cleared to make room: free what hung from them.
  bool wants_footprint;
  Optimizations optimizations;

  // Set by the analysis.
  bool started;
  bool has_observed;  // A strong read of global memory is in this batch, or was in an earlier one.
  bool ran_unknown_code;
  bool clock_overflowed;
  bool barriers_overflowed;  // Some mbarriers of a block share a slot.
  bool wrote_marked_line;    // See mark_review.h.
  uint32_t finished_blocks;
  GlobalShadowRoots global;
  SiteFilter in_place_loads;  // Those that have read a global line which it writes.

  // Set by the sieve, for one batch.
  uint32_t whole_blocks;  // Those whose records are all in it.
  uint32_t young_blocks;  // Those still running at its end, as deferral.h tells them apart.
  uint32_t old_blocks;
  bool may_conflict;  // Two of its global accesses in the batch may race.
  bool in_doubt;      // Some access is not known to be harmless.
  bool needs_workers;
};

// The launches that may still have records, in order of tag.
struct LaunchTable {
  WARPSAN_HD LaunchState* Find(uint32_t tag) const {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (launches[middle].tag < tag) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < count && launches[low].tag == tag ? &launches[low] : nullptr;
  }

  LaunchState* launches;
  uint32_t count;
};

struct CodeMap {
  // The function of the launch that holds `pc`, or null.
  WARPSAN_HD const CodeRange* RangeOf(const LaunchState& launch, uint32_t pc) const {
    if (launch.range_count == 0) return nullptr;
    const CodeRange* range = ranges + launch.first_range;
    for (uint32_t count = launch.range_count; count > 1; count -= count / 2) {
      if (range[count / 2].pc <= pc) range += count / 2;
    }
    return pc - range->pc < range->instructions ? range : nullptr;
  }

  WARPSAN_HD CodeIndex Find(const LaunchState& launch, uint32_t pc) const {
    const CodeRange* range = RangeOf(launch, pc);
    return range != nullptr ? range->first + (pc - range->pc) : kNoCode;
  }

  WARPSAN_HD Roles RolesOf(CodeIndex code) const {
    return code != kNoCode ? instructions[code].roles : Roles{};
  }

  // The function of the launch's own that the instruction at `pc` calls, or kNoCode. A relative
  // call's target is given as an offset in the caller's code.
  WARPSAN_HD CodeIndex CalleeOf(const LaunchState& launch, uint32_t pc, uint32_t target) const {
    const CodeRange* caller = RangeOf(launch, pc);
    if (caller == nullptr) return kNoCode;
    const CodeIndex callee =
        target < caller->instructions ? caller->first + target : Find(launch, target);
    return callee != kNoCode && instructions[callee].roles.function_entry ? callee : kNoCode;
  }

  const CodeRange* ranges;
  const Instruction* instructions;  // By CodeIndex.
  const SilentStep* steps;
  const AsyncOperand* operands;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_LAUNCH_H_
