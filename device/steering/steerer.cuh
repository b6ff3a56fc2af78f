// Delays a warp from inside a patch, as the Schedule and the Hold say. Every delay is bounded.

#ifndef WARPSAN_DEVICE_STEERING_STEERER_CUH_
#define WARPSAN_DEVICE_STEERING_STEERER_CUH_

#include <cstdint>

#include "device/own_place.cuh"
#include "device/steering/steering_table.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"

namespace warpsan {

// All of `lanes` call each method together.
class Steerer {
 public:
  __device__ __forceinline__ Steerer(uint64_t callback_data, LaneMask lanes)
      : data_(callback_data), lanes_(lanes) {}

  // A delay comes before the record, whose place in the ring is its time.
  __device__ __forceinline__ void BeforeRecord(Operation operation, uint64_t pc) const {
    if (ThisLane() == FirstLane(lanes_)) {
      if (hold().exists()) SampleAfterAccess();
      const bool is_delayed = (data_ & kDelayed) != 0;
      const bool starts = is_delayed && IsStarting();
      if (starts || (is_delayed && Signals(operation, pc)))
        GiveWay(starts ? StreamRankOf(data_) : 0);
    }
    __syncwarp(lanes_);
  }

  // A hold comes after it, as the wait for room in the ring would undo the order. With a `size` of
  // 0, the bytes of the access are not known.
  __device__ __forceinline__ void BeforeAccess(uint64_t pc, bool shared, uint64_t address,
                                               uint32_t size) const {
    const uint32_t sides = table().RolesOf(CompactPc(pc)) & SteeredPoint::kSides;
    if (sides == 0) return;
    const uint64_t distance = hold().DistanceFrom(address);
    const LaneMask racing =
        __ballot_sync(lanes_, size == 0 || (shared == hold().is_shared && distance < size));
    if (racing != 0 && ThisLane() == FirstLane(racing)) {
      const uint64_t place = size == 0 || shared ? Hold::kUnknownAddress : address + distance;
#pragma unroll 1
      for (int side = 0; side < 2; ++side) {
        if ((sides >> side & 1) != 0 && Claim(side, place)) {
          Meet(side, place);
          break;
        }
      }
    }
    __syncwarp(lanes_);
  }

 private:
  // A warp counts the ticks that it sees, so a turn of another context is no more than one.
  static constexpr int kTickLog = 15;
  static constexpr uint32_t kTicksInMillisecond = 1'000'000 >> kTickLog;

  struct Patience {
    uint32_t quiet;    // It ends once no warp has made a record for so many ticks,
    uint32_t longest;  // or after so many in all,
    uint32_t budget;   // or once the account has so many.
    // So many records of other warps are charged as one tick more.
    uint32_t records_in_tick = ~uint32_t{0};
  };

  struct Party {
    __device__ __forceinline__ static void Fence() { __threadfence_system(); }
    __device__ __forceinline__ static void Settle() {
      for (int tick = 0; tick < 8; ++tick) AwaitTick();
    }
    template <typename Condition>
    __device__ __forceinline__ bool WaitUntil(Condition condition) const {
      constexpr uint32_t kSecond = 1000 * kTicksInMillisecond;
      const Patience patience = steerer.hold().outwaits_quiet
                                    ? Patience{kSecond / 2, kSecond / 2, 4 * kSecond}
                                    : Patience{kSecond / 64, kSecond / 4, kSecond};
      return steerer.Wait(patience, steerer.table().holds, condition);
    }

    const Steerer& steerer;
  };

  __device__ __forceinline__ RingHeader* header() const { return RingOfCallbackData(data_); }
  __device__ __forceinline__ SteeringTable& table() const {
    return *SteeringTable::Of(header(), header()->capacity);
  }
  __device__ __forceinline__ const Hold& hold() const { return table().steering.hold; }
  __device__ __forceinline__ volatile Meeting& meeting() const {
    return Meeting::Of(header()->signals);
  }
  __device__ __forceinline__ uint32_t tag() const { return TagOfCallbackData(data_, GridId()); }

  // Not 0.
  __device__ __forceinline__ AtomicWord WarpId() const {
    return (AtomicWord{tag()} << 32 | LinearBlock()) * kMaxWarps + LinearThread() / kLanes + 1;
  }

  __device__ __forceinline__ static uint64_t AwaitTick() {
    const uint64_t start = Nanoseconds() >> kTickLog;
    while (Nanoseconds() >> kTickLog == start) __nanosleep(1 << (kTickLog - 2));
    return Nanoseconds() >> kTickLog;
  }

  template <typename Condition>
  __device__ __forceinline__ bool Wait(Patience patience, SteeringTable::Account& account,
                                       Condition condition) const {
    const volatile SteeringTable::Account& seen = account;
    const auto* cursor = static_cast<const volatile AtomicWord*>(&header()->cursor);
    auto records = static_cast<uint32_t>(*cursor);
    for (uint32_t quiet = 0, ticks = 0; !condition(); ++ticks) {
      if (quiet >= patience.quiet || ticks >= patience.longest ||
          static_cast<uint32_t>(seen.ticks) >= patience.budget) {
        return false;
      }
      const AtomicWord tick = AwaitTick();
      const uint32_t made = static_cast<uint32_t>(*cursor) - records;
      if (tick > seen.latest_tick && atomicMax(&account.latest_tick, tick) < tick)
        atomicAdd(&account.ticks, 1 + made / patience.records_in_tick);
      quiet = made == 0 ? quiet + 1 : 0;
      records += made;
    }
    return true;
  }

  __device__ __forceinline__ bool IsStarting() const {
    AtomicWord& latest = table().started[ResidentWarp() % SteeringTable::kWarps];
    if (latest == WarpId()) return false;
    latest = WarpId();
    return true;
  }

  __device__ __forceinline__ bool Signals(Operation operation, uint64_t pc) const {
    using enum Operation;
    return operation == kMbarrierArrive || operation == kTensorLoad || operation == kBulkCopy ||
           HasMbarrier(operation) ||
           (IsAccess(operation) && (table().RolesOf(CompactPc(pc)) & SteeredPoint::kSignals) != 0);
  }

  // The higher its rank, the longer the others must have been quiet. So those of a lower rank run
  // on until they end, wait or give way themselves.
  __device__ __forceinline__ void GiveWay(uint32_t stream_rank) const {
    constexpr uint32_t kTicksOfBlockRank = 4;
    constexpr uint32_t kQuietsInDelay = 8;
    constexpr uint32_t kTicksOfLaunch = 48 * kTicksInMillisecond;
    // Those that wait for this warp may spin, and their records cost far more than the delay.
    constexpr uint32_t kRecordsInTick = 256;
    const Schedule schedule = table().steering.schedule;
    const uint32_t blocks = gridDim.x * gridDim.y * gridDim.z;
    const uint32_t warp_rank =
        schedule.RankOf(LinearThread() / kLanes, WarpsOfBlock(), LinearBlock());
    const uint32_t rank = blocks > 1 ? schedule.RankOf(LinearBlock(), blocks) : warp_rank;
    const uint32_t quiet =
        schedule.scale() * (kTicksOfBlockRank * (rank + stream_rank) + warp_rank);
    SteeringTable::Account& account = table().delays[tag() % SteeringTable::kLaunches];
    if (account.ticks >> 32 != tag()) atomicMax(&account.ticks, AtomicWord{tag()} << 32);
    Wait({quiet, kQuietsInDelay * quiet, kTicksOfLaunch, kRecordsInTick}, account,
         [] { return false; });
  }

  // Two operations may meet in any later launches too. The first may have had to wait for a module.
  __device__ __forceinline__ bool IsLaunchOf(int side) const {
    const uint32_t first = meeting().sides[side].launch;
    if (hold().is_within_launch) return first == tag() + 1;
    const AtomicWord other = *static_cast<volatile AtomicWord*>(&table().holders[1 - side]);
    return first != 0 && first <= tag() + 1 &&
           (other == 0 || (other - 1) / kMaxWarps >> 32 != tag());
  }

  __device__ __forceinline__ bool Claim(int side, uint64_t place) const {
    const Hold::Side wanted = hold().sides[side];
    return (wanted.block == Hold::kAny || wanted.block == LinearBlock()) &&
           (wanted.warp == Hold::kAny || wanted.warp == LinearThread() / kLanes) &&
           *static_cast<volatile AtomicWord*>(&table().holders[side]) == 0 && IsLaunchOf(side) &&
           meeting().PlaceOf(1 - side).Fits(Meeting::Place::At(place)) &&
           atomicCAS(&table().holders[side], 0, WarpId()) == 0;
  }

  __device__ __forceinline__ void Meet(int side, uint64_t place) const {
    const bool has_met =
        meeting().Await(side, side == hold().first, Meeting::Place::At(place), Party{*this});
    if (has_met) {
      Sample(side, meeting().sides[side].before);
      if (side != hold().first) table().unsampled = WarpId();
      meeting().Leave(side);
    }
    Party::Fence();
    if (!has_met) atomicExch(&table().holders[side], 0);
  }

  // At the warp's next record.
  __device__ __forceinline__ void SampleAfterAccess() const {
    const int side = 1 - hold().first;
    if (table().unsampled != WarpId()) return;
    table().unsampled = 0;
    Party::Settle();
    Sample(side, meeting().sides[side].after);
  }

  // Another block's shared memory may be gone, so that is not read.
  __device__ __forceinline__ void Sample(int side, volatile Meeting::Sample& sample) const {
    const Meeting::Place own = meeting().PlaceOf(side);
    const uint64_t global = own.is_known() ? own.address : meeting().PlaceOf(1 - side).address;
    if (hold().is_shared ? hold().owner != LinearBlock() : global == Hold::kUnknownAddress) return;
    const auto* place = reinterpret_cast<const void*>(global);  // NOLINT(performance-no-int-to-ptr)
    if (hold().is_shared) place = __cvta_shared_to_generic(OwnSharedAddress(hold().address));
    Meeting::Note(sample, LoadUncached(place, hold().bytes));
  }

  uint64_t data_;
  LaneMask lanes_;
};

// Its place in the ordinary patches.
struct NoSteerer {
  __device__ __forceinline__ NoSteerer(uint64_t /*callback_data*/, LaneMask /*lanes*/) {}
  __device__ __forceinline__ void BeforeRecord(Operation /*operation*/, uint64_t /*pc*/) const {}
  __device__ __forceinline__ void BeforeAccess(uint64_t /*pc*/, bool /*shared*/,
                                               uint64_t /*address*/, uint32_t /*size*/) const {}
};

#ifdef WARPSAN_STEERED
using PatchSteerer = Steerer;
#else
using PatchSteerer = NoSteerer;
#endif

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_STEERING_STEERER_CUH_
