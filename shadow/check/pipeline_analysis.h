// Applies the records that only a pipelined launch takes notice of: first their accesses, and then
// what they order.

#ifndef WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_
#define WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_runner.h"
#include "shadow/check/check_view.h"
#include "shadow/check/span_check.h"
#include "shadow/order/events/mbarrier_events.h"
#include "shadow/order/events/pipeline_events.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/async_operands.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/mma_operands.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/tensor_copy.h"
#include "shadow/trace/tile_shape.h"
#include "shadow/trace/time.h"

namespace warpsan {

// For one record. All methods are collective. If it stalls, it can be applied again.
class PipelineAnalysis {
 public:
  // `code` is the record's instruction, or kNoCode, whose accesses are not checked.
  WARPSAN_HD PipelineAnalysis(const CheckView& view, LaunchState& launch, const ClusterPlace& place,
                              AccessRunner<Variant::kPipelines>& runner, const Record& record,
                              CodeIndex code, Time time)
      : view_(view),
        launch_(launch),
        place_(place),
        runner_(runner),
        record_(record),
        code_(code),
        time_(time) {}

  // `is_cleared` says that the sieve has cleared its operands.
  WARPSAN_HD_CALLED Outcome Apply(bool is_cleared) {
    if (code_ == kNoCode && TouchesMemory(operation()))
      Once([&] { launch_.progress.ran_unknown_code = true; });
    const auto left = static_cast<uint32_t>(record_.address);
    switch (operation()) {
      case Operation::kCopyLoad:
        return CheckLanes(record_.lanes, Operation::kLoad, Via::kCopy);
      case Operation::kCopyStore:
        return CheckLanes(record_.lanes, Operation::kStore, Via::kCopy);
      case Operation::kBulkCopy:
      case Operation::kBulkReduce:
        return BulkCopy(ring().TransferAt(record_.payload));
      case Operation::kTensorLoad:
      case Operation::kTensorStore:
      case Operation::kTensorReduce:
        return TensorMapCopy(ring().TensorOperandsAt(record_.payload));
      case Operation::kMma:
        return Mma(ring().TransferAt(record_.payload), is_cleared);
      case Operation::kCommit:
        events().CommitCopies(record_.lanes);
        break;
      case Operation::kWait:
        WaitForGroups(left);
        break;
      case Operation::kMmaWait:
        events().WaitForMma(left);
        break;
      case Operation::kClusterArrive:
        events().ArriveAtCluster(record_.lanes);
        events().StartClusterPhase(record_.lanes);
        break;
      case Operation::kClusterWait:
        events().WaitForCluster(record_.lanes);
        break;
      case Operation::kWarpgroupArrive:
        if (!events().ArriveAtWarpgroup(runner_.shared().arena())) return Outcome::kPoolEmpty;
        break;
      case Operation::kWarpgroupWait:
        events().WaitForWarpgroup();
        break;
      default:
        return UseMbarriers();
    }
    return Outcome::kDone;
  }

 private:
  // Where a copy into shared memory goes.
  struct Delivery {
    uint64_t address;  // As the record has it.
    TileShape shape;
    uint32_t bytes;
    uint32_t mbarrier;
    uint16_t multicast;
  };

  WARPSAN_HD Operation operation() const { return static_cast<Operation>(record_.operation); }
  WARPSAN_HD const RingView& ring() const { return view_.batch.ring; }
  WARPSAN_HD PipelineEvents events() const { return {view_, launch_, place_, time_}; }
  WARPSAN_HD MbarrierEvents mbarriers() const { return {view_, launch_, place_, time_}; }
  WARPSAN_HD Instruction instruction() const {
    return code_ != kNoCode ? view_.code.instructions[code_] : Instruction{};
  }

  WARPSAN_HD uint64_t AddressOf(int lane) const {
    const uint64_t address = ring().AddressOf(record_, lane);
    if (record_.shared == 0) return address;
    const bool is_use = operation() >= Operation::kMbarrierSet;
    return ResolveSharedAddress(is_use ? MbarrierUse::Unpack(address).address : address,
                                place_.rank());
  }

  WARPSAN_HD_CALLED Outcome CheckLanes(LaneMask lanes, Operation as, Via via, Origin origin = {}) {
    if (code_ == kNoCode) return Outcome::kDone;
    Access access{.time = time_,
                  .stamp = time_,
                  .origin = origin,
                  .warp = place_.warp(),
                  .type = MakeAccessType(as, record_.size_log, via),
                  .used_bytes = BytesSureToBeUsed(record_, instruction()),
                  .shared = record_.shared != 0};
    access.type.traits.guessed = via == Via::kMbarrier && instruction().traits.guessed;
    ForLanes(lanes, [&](int lane) {
      access.addresses[lane] = AddressOf(lane);
      if (HasValues(operation())) access.values[lane] = ring().ValueHashAt(record_, lane);
    });
    PerLane<Site> sites;
    return runner_.Run(place_.state(), &place_, access, lanes, code_, sites);
  }

  // One end of the record's copy or wgmma, without its addresses.
  WARPSAN_HD Access EndOf(Operation as, Via via, Origin origin, bool shared) const {
    return {.time = time_,
            .stamp = time_,
            .issuers = record_.lanes,
            .origin = origin,
            .warp = place_.warp(),
            .type = MakeAccessType(as, kGranuleLog, via),
            .used_bytes = AllBytes(kGranuleBytes),
            .shared = shared};
  }

  WARPSAN_HD Outcome CheckTile(Access access, uint32_t rank, const TileShape& shape,
                               uint32_t byte = 0) {
    if (code_ == kNoCode || shape.empty()) return Outcome::kDone;
    if (access.type.is_spread()) Once([&] { place_.own().last_shared_access = time_; });
    return runner_.RunTile(place_, access, code_, rank, shape, byte);
  }

  template <typename... Rows>
  WARPSAN_HD Outcome CheckGlobal(const Access& access, Rows... rows) {
    if (code_ == kNoCode) return Outcome::kDone;
    return SpanCheck(view_, launch_, place_, runner_, access, code_).Run(rows...);
  }

  // Takes the lanes of one mbarrier, and of one parity, at a time.
  WARPSAN_HD_CALLED Outcome UseMbarriers() {
    PerLane<uint32_t> barriers;
    PerLane<MbarrierUse> uses;
    LaneMask rest = LanesWhere(record_.lanes, [&](int lane) {
      uint64_t address = AddressOf(lane);
      if (HasMbarrier(operation())) {
        if (!runner_.shared().Holds(address)) return false;
        address += uint64_t{record_.data} * kMbarrierBytes - OffsetOfAddress(address);
      } else {
        uses[lane] = MbarrierUse::Unpack(ring().AddressOf(record_, lane));
      }
      const bool is_wait = operation() == Operation::kMbarrierWait;
      barriers[lane] = static_cast<uint32_t>(address) + (is_wait ? uses[lane].amount % 2 : 0);
      return runner_.shared().Holds(address) && address % kMbarrierBytes == 0;
    });
    if (operation() == Operation::kMbarrierSet) {
      const Outcome outcome = CheckLanes(rest, Operation::kStore, Via::kMbarrier);
      if (outcome != Outcome::kDone) return outcome;
    }
    // A record that stalls is applied again, so nothing is counted before all is checked.
    for (const bool applies : {false, true}) {
      for (LaneMask left = rest; left != 0;) {
        const uint32_t key = ValueOfLane(barriers, FirstLane(left));
        const LaneMask lanes = LanesWhere(left, [&](int lane) { return barriers[lane] == key; });
        const uint32_t offset = OffsetOfAddress(key) / kMbarrierBytes * kMbarrierBytes;
        const Mbarrier barrier =
            mbarriers().Find(runner_.shared().arena(), RankOfAddress(key), offset);
        if (barrier.slot == 0) return Outcome::kPoolEmpty;
        if (applies) {
          ApplyUse(barrier, lanes, uses);
        } else if (const Outcome outcome = CheckUse(barrier, offset, lanes, uses);
                   outcome != Outcome::kDone) {
          return outcome;
        }
        left &= ~lanes;
      }
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome CheckUse(Mbarrier barrier, uint32_t offset, LaneMask lanes,
                              const PerLane<MbarrierUse>& uses) {
    if (operation() == Operation::kMbarrierSet) {
      const MbarrierUse use = ValueOfLane(uses, FirstLane(lanes));
      return mbarriers().Set(runner_.shared().arena(), barrier, use) ? Outcome::kDone
                                                                     : Outcome::kPoolEmpty;
    }
    if (HasMbarrier(operation())) {
      if (!launch_.protocols.attached_copies) return Outcome::kDone;
      mbarriers().Announce(barrier);
      const Operation as =
          operation() == Operation::kAsyncStore ? Operation::kStore : Operation::kAtomic;
      return CheckLanes(lanes, as, Via::kAsyncStore, {0, barrier.rank, barrier.slot});
    }
    Access access = EndOf(Operation::kAtomic, Via::kMbarrier, {}, true);
    access.issuers = LaneBit(FirstLane(lanes));
    access.type.size_log = kMbarrierLog;
    access.used_bytes = AllBytes(kMbarrierBytes);
    return CheckTile(access, barrier.rank, {offset / kGranuleBytes, 1}, offset % kGranuleBytes);
  }

  WARPSAN_HD void ApplyUse(Mbarrier barrier, LaneMask lanes, const PerLane<MbarrierUse>& uses) {
    if (operation() == Operation::kMbarrierWait) {
      mbarriers().Wait(barrier, lanes, ValueOfLane(uses, FirstLane(lanes)));
    } else if (HasMbarrier(operation())) {
      if (launch_.protocols.attached_copies)
        mbarriers().Attach(barrier, lanes, CountLanes(lanes) * record_.size());
    } else if (operation() != Operation::kMbarrierSet) {
      mbarriers().Update(barrier, lanes, uses, operation() == Operation::kMbarrierArriveOnCopies);
    }
  }

  WARPSAN_HD Operation write() const {
    const bool reduces =
        operation() == Operation::kBulkReduce || operation() == Operation::kTensorReduce;
    return reduces ? Operation::kAtomic : Operation::kStore;
  }

  // Where several lanes issue copies, each copy's record has all those lanes.
  WARPSAN_HD Origin OriginInGroup() const {
    return CountLanes(record_.lanes) > 1 ? Origin::AnyOf(record_.lanes)
                                         : Origin(FirstLane(record_.lanes), 0, 0);
  }

  WARPSAN_HD static TileShape ShapeOf(const Transfer::End& end) {
    return {OffsetOfAddress(end.address) / kGranuleBytes, end.bytes / kGranuleBytes};
  }

  WARPSAN_HD_CALLED Outcome BulkCopy(const Transfer transfer) {
    const Transfer::End& from = transfer.ends[0];
    const Transfer::End& to = transfer.ends[1];
    // One end of it is in shared memory, so a larger one faults.
    if (from.bytes > kMaxSharedBytes || to.bytes > kMaxSharedBytes) return Outcome::kDone;
    const auto check_source = [&](Via via, Origin origin) {
      const Access read = EndOf(Operation::kLoad, via, origin, from.shared);
      return from.shared ? CheckTile(read, place_.rank(), ShapeOf(from))
                         : CheckGlobal(read, Span{from.address, from.bytes});
    };
    if (to.shared) {
      return Deliver({to.address, ShapeOf(to), to.bytes, transfer.mbarrier, transfer.multicast},
                     [&](Origin origin) { return check_source(Via::kBulkAttached, origin); });
    }
    const Outcome outcome = check_source(Via::kBulkGroup, OriginInGroup());
    if (outcome != Outcome::kDone) return outcome;
    return CheckGlobal(EndOf(write(), Via::kBulkGroup, OriginInGroup(), false),
                       Span{to.address, to.bytes});
  }

  WARPSAN_HD_CALLED Outcome TensorMapCopy(const TensorOperands& operands) {
    const bool loads = operation() == Operation::kTensorLoad;
    const TensorCopy copy(ring().TensorMapAt(record_.payload), operands, loads);
    const auto check_global = [&](Operation as, Via via, Origin origin) {
      Access of_map = EndOf(Operation::kLoad, via, origin, false);
      of_map.type.traits.reads_map = true;
      const Outcome outcome = CheckGlobal(of_map, Span{operands.map_address, kTensorMapBytes});
      if (outcome != Outcome::kDone) return outcome;
      return CheckGlobal(EndOf(as, via, origin, false), copy.rows(),
                         [&](uint32_t row) { return copy.GlobalRow(row); });
    };
    if (loads) {
      return Deliver({operands.shared_address, copy.SharedShape(), copy.bytes(), operands.mbarrier,
                      operands.multicast},
                     [&](Origin origin) {
                       return check_global(Operation::kLoad, Via::kBulkAttached, origin);
                     });
    }
    const Outcome outcome =
        CheckTile(EndOf(Operation::kLoad, Via::kBulkGroup, OriginInGroup(), true), place_.rank(),
                  copy.SharedShape());
    return outcome != Outcome::kDone ? outcome
                                     : check_global(write(), Via::kBulkGroup, OriginInGroup());
  }

  // check_source(origin) checks what the copy reads.
  template <typename CheckSource>
  WARPSAN_HD Outcome Deliver(const Delivery& to, CheckSource check_source) {
    const uint64_t destination = ResolveSharedAddress(to.address, place_.rank());
    if (to.bytes == 0 || !runner_.shared().Holds(destination) || !launch_.protocols.attached_copies)
      return Outcome::kDone;
    const LaneMask ranks =
        to.multicast == 0 ? LaneBit(static_cast<int>(RankOfAddress(destination)))
                          : to.multicast & LanesBelow(static_cast<int>(place_.clocks().ranks()));
    if (ranks == 0) return Outcome::kDone;
    const int lane = FirstLane(record_.lanes);
    const auto find = [&](LaneMask rest, uint32_t offset) {
      return mbarriers().Find(runner_.shared().arena(), FirstLane(rest), offset);
    };
    for (LaneMask rest = ranks; rest != 0; rest = WithoutFirstLane(rest)) {
      const Mbarrier barrier = find(rest, to.mbarrier);
      if (barrier.slot == 0) return Outcome::kPoolEmpty;
      mbarriers().Announce(barrier);
      const Outcome outcome =
          CheckTile(EndOf(write(), Via::kBulkAttached, {lane, barrier.rank, barrier.slot}, true),
                    barrier.rank, to.shape);
      if (outcome != Outcome::kDone) return outcome;
    }
    // A multicast has read its source once any of its mbarriers completes. An offset that no
    // mbarrier can have stands for them all.
    const Mbarrier read = find(ranks, to.mbarrier | (CountLanes(ranks) > 1 ? 1 : 0));
    if (read.slot == 0) return Outcome::kPoolEmpty;
    const Outcome outcome = check_source(Origin(lane, read.rank, read.slot));
    if (outcome != Outcome::kDone) return outcome;
    for (LaneMask rest = ranks; rest != 0; rest = WithoutFirstLane(rest)) {
      const Mbarrier barrier = find(rest, to.mbarrier);
      if (CountLanes(ranks) > 1) mbarriers().CompleteWith(read, barrier, record_.lanes);
      mbarriers().Attach(barrier, record_.lanes, to.bytes);
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome Mma(const Transfer& transfer, bool is_cleared) {
    Access read = EndOf(Operation::kLoad, Via::kMma, {}, true);
    read.issuers = kAllLanes;
    read.stamp = events().MmaStamp();
    for (uint32_t part = 0; part < kMmaParts && !is_cleared; ++part) {
      const Outcome outcome =
          CheckTile(read, place_.rank(), ShapeOfMma(transfer, place_.warp(), part));
      if (outcome != Outcome::kDone) return outcome;
    }
    events().IssueMma(transfer.commits());
    return Outcome::kDone;
  }

  WARPSAN_HD void WaitForGroups(uint32_t left) {
    const Roles roles = instruction().roles;
    const bool all = !roles.awaits_copies && !roles.awaits_bulk_reads && !roles.awaits_bulk_writes;
    const uint32_t rows =
        (all || roles.awaits_copies ? RowBit(ClockRow::kCopies) : 0) |
        (all || roles.awaits_bulk_reads || roles.awaits_bulk_writes ? RowBit(ClockRow::kBulkReads)
                                                                    : 0) |
        (all || roles.awaits_bulk_writes ? RowBit(ClockRow::kBulkWrites) : 0);
    for (uint32_t rest = rows; rest != 0; rest = WithoutFirstLane(rest)) {
      events().WaitForGroups(static_cast<ClockRow>(FirstLane(rest)), record_.lanes, left);
    }
  }

  const CheckView& view_;
  LaunchState& launch_;
  const ClusterPlace& place_;
  AccessRunner<Variant::kPipelines>& runner_;
  const Record& record_;
  CodeIndex code_;
  Time time_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_
