// Applies the records that only a pipelined launch takes notice of: first their accesses, and then
// what they order.

#ifndef WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_
#define WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_runner.h"
#include "shadow/check/check_view.h"
#include "shadow/order/events/pipeline_events.h"
#include "shadow/order/pipeline/operand_memo.h"
#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/async_operand.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/witness/mma_operands.h"
#include "shadow/witness/shared_shadow.h"
#include "shadow/witness/witness.h"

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
        events_(view, launch, place, time),
        record_(record),
        code_(code),
        instruction_(code != kNoCode ? view.code.instructions[code] : Instruction{}),
        time_(time) {}

  // `is_cleared` says that the sieve has cleared its operands.
  WARPSAN_HD_CALLED Outcome Apply(bool is_cleared) {
    const auto left = static_cast<uint32_t>(record_.address);
    switch (operation()) {
      case Operation::kCopyLoad:
        return CheckLanes(record_.lanes, Operation::kLoad, Via::kCopy);
      case Operation::kCopyStore:
        return CheckLanes(record_.lanes, Operation::kStore, Via::kCopy);
      case Operation::kMbarrierSet:
        return CheckLanes(record_.lanes, Operation::kStore, Via::kMbarrier);
      case Operation::kBulkCopy:
      case Operation::kBulkReduce:
        return BulkCopy(view_.batch.ring.TransferAt(record_.payload));
      case Operation::kMma:
        return Mma(view_.batch.ring.TransferAt(record_.payload), is_cleared);
      case Operation::kCommit:
        events_.CommitCopies(record_.lanes);
        break;
      case Operation::kWait:
        WaitForGroups(left);
        break;
      case Operation::kMmaWait:
        events_.WaitForMma(left);
        break;
      case Operation::kClusterArrive:
        events_.ArriveAtCluster(record_.lanes);
        events_.StartClusterPhase(record_.lanes);
        break;
      case Operation::kClusterWait:
        events_.WaitForCluster(record_.lanes);
        break;
      default:
        return UseMbarriers();
    }
    return Outcome::kDone;
  }

 private:
  // Whole granules of one space.
  struct Spread {
    Operation operation;
    Via via;
    bool shared;
    Origin origin;
    LaneMask issuers;
    CodeIndex code;
    uint32_t first;
    uint32_t end;
    uint64_t start;
    const MmaLayout* layout = nullptr;  // Otherwise they are consecutive.
  };

  WARPSAN_HD Operation operation() const { return static_cast<Operation>(record_.operation); }

  WARPSAN_HD uint64_t Resolve(uint64_t address, bool shared) const {
    return shared ? ResolveSharedAddress(address, place_.rank()) : address;
  }
  WARPSAN_HD uint64_t AddressOf(int lane) const {
    return Resolve(view_.batch.ring.AddressOf(record_, lane), record_.shared != 0);
  }

  WARPSAN_HD Outcome Check(const Access& access, LaneMask lanes, CodeIndex code) {
    if (code == kNoCode) {
      Once([&] { launch_.progress.ran_unknown_code = true; });
      return Outcome::kDone;
    }
    PerLane<Site> sites;
    return runner_.Run(place_.state(), &place_, access, lanes, code, sites);
  }

  WARPSAN_HD_CALLED Outcome CheckLanes(LaneMask lanes, Operation as, Via via, Origin origin = {}) {
    Access access{.time = time_,
                  .stamp = time_,
                  .origin = origin,
                  .warp = place_.warp(),
                  .type = MakeAccessType(as, record_.size_log, via),
                  .used_bytes = BytesSureToBeUsed(record_, instruction_),
                  .shared = record_.shared != 0};
    access.type.traits.guessed = via == Via::kMbarrier && instruction_.traits.guessed;
    ForLanes(lanes, [&](int lane) {
      access.addresses[lane] = AddressOf(lane);
      if (HasValues(operation())) access.values[lane] = view_.batch.ring.ValueHashAt(record_, lane);
    });
    return Check(access, lanes, code_);
  }

  WARPSAN_HD_CALLED Outcome CheckSpread(const Spread& spread,
                                        PerLane<WritesMet>* writes_met = nullptr) {
    Access access{.writes_met = writes_met,
                  .time = time_,
                  .stamp = spread.via == Via::kMma ? events_.MmaStamp() : time_,
                  .issuers = spread.issuers,
                  .origin = spread.origin,
                  .warp = place_.warp(),
                  .type = MakeAccessType(spread.operation, kGranuleLog, spread.via),
                  .used_bytes = AllBytes(kGranuleBytes),
                  .shared = spread.shared};
    // One end of it is in shared memory, so a larger one faults.
    if (spread.end > kMaxSharedBytes / kGranuleBytes) return Outcome::kDone;
    for (uint32_t first = spread.first; first < spread.end; first += kLanes) {
      const LaneMask lanes = LanesWhere(kAllLanes, [&](int lane) {
        const uint32_t granule = first + lane;
        if (granule >= spread.end) return false;
        access.addresses[lane] =
            spread.layout == nullptr
                ? spread.start + uint64_t{granule} * kGranuleBytes
                : SharedAddress(place_.rank(),
                                spread.layout->OffsetOf(OffsetOfAddress(spread.start), granule));
        return true;
      });
      const Outcome outcome = Check(access, lanes, spread.code);
      if (outcome != Outcome::kDone) return outcome;
    }
    return Outcome::kDone;
  }

  // Takes the lanes of one mbarrier at a time.
  WARPSAN_HD Outcome UseMbarriers() {
    PerLane<uint32_t> barriers;
    LaneMask rest = LanesWhere(record_.lanes, [&](int lane) {
      const uint64_t address = AddressOf(lane);
      barriers[lane] = static_cast<uint32_t>(HasMbarrier(operation())
                                                 ? address - OffsetOfAddress(address) +
                                                       uint64_t{record_.data} * kMbarrierBytes
                                                 : address);
      return runner_.shared().Holds(address);
    });
    while (rest != 0) {
      const uint32_t address = ValueOfLane(barriers, FirstLane(rest));
      const LaneMask lanes = LanesWhere(rest, [&](int lane) { return barriers[lane] == address; });
      const Mbarrier barrier =
          events_.Find(runner_.shared().arena(), RankOfAddress(address), OffsetOfAddress(address));
      if (barrier.slot == 0) return Outcome::kPoolEmpty;
      const Outcome outcome = UseMbarrier(barrier, OffsetOfAddress(address), lanes);
      if (outcome != Outcome::kDone) return outcome;
      rest &= ~lanes;
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome UseMbarrier(Mbarrier barrier, uint32_t offset, LaneMask lanes) {
    if (HasMbarrier(operation())) {
      if (!launch_.protocols.attached_copies) return Outcome::kDone;
      const Operation as =
          operation() == Operation::kAsyncStore ? Operation::kStore : Operation::kAtomic;
      const Outcome outcome =
          CheckLanes(lanes, as, Via::kAsyncStore, {0, barrier.rank, barrier.slot});
      if (outcome == Outcome::kDone) events_.Attach(barrier, lanes);
      return outcome;
    }
    Outcome outcome = CheckLanes(LaneBit(FirstLane(lanes)), Operation::kAtomic, Via::kMbarrier);
    if (outcome != Outcome::kDone) return outcome;
    if (operation() == Operation::kMbarrierWait) {
      events_.Wait(barrier, lanes);
    } else if (operation() == Operation::kMbarrierArriveOnCopies) {
      events_.ArriveOnCopies(barrier, lanes);
    } else if (instruction_.operands == 0 || barrier.rank != place_.rank() ||
               !launch_.protocols.attached_copies) {
      events_.Arrive(barrier, lanes);
    } else {
      outcome = TensorCopies(barrier, offset, lanes);
    }
    return outcome;
  }

  // These have no record. They count as issued with the arrival that announces them.
  WARPSAN_HD Outcome TensorCopies(Mbarrier barrier, uint32_t offset, LaneMask lanes) {
    for (uint32_t i = 0; i < instruction_.operands; ++i) {
      const TensorCopy& copy = view_.code.operands[instruction_.first_operand + i].copy;
      const uint32_t destination = copy.DestinationFor(offset);
      if (destination >= kMaxSharedBytes) continue;
      const Outcome outcome = CheckSpread({Operation::kStore,
                                           Via::kBulkAttached,
                                           true,
                                           {FirstLane(lanes), barrier.rank, barrier.slot},
                                           lanes,
                                           code_ + copy.distance,
                                           0,
                                           copy.bytes / kGranuleBytes,
                                           SharedAddress(barrier.rank, destination)});
      if (outcome != Outcome::kDone) return outcome;
    }
    events_.Attach(barrier, lanes);
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome CheckEnd(const Transfer::End& end, uint64_t address, Operation as, Via via,
                              Origin origin) {
    return CheckSpread(
        {as, via, end.shared, origin, record_.lanes, code_, 0, end.bytes / kGranuleBytes, address});
  }

  // Where several lanes issue copies, each copy's record has all those lanes.
  WARPSAN_HD Outcome BulkCopy(const Transfer transfer) {
    const Transfer::End& from = transfer.ends[0];
    const Transfer::End& to = transfer.ends[1];
    const uint64_t source = Resolve(from.address, from.shared);
    const Operation write =
        operation() == Operation::kBulkCopy ? Operation::kStore : Operation::kAtomic;
    const int lane = FirstLane(record_.lanes);
    if (!to.shared) {
      const Origin origin =
          CountLanes(record_.lanes) > 1 ? Origin::AnyOf(record_.lanes) : Origin(lane, 0, 0);
      const Outcome outcome = CheckEnd(from, source, Operation::kLoad, Via::kBulkGroup, origin);
      return outcome != Outcome::kDone ? outcome
                                       : CheckEnd(to, to.address, write, Via::kBulkGroup, origin);
    }

    const uint64_t destination = Resolve(to.address, true);
    if (!runner_.shared().Holds(destination) || !launch_.protocols.attached_copies)
      return Outcome::kDone;
    const LaneMask ranks =
        transfer.multicast == 0
            ? LaneBit(static_cast<int>(RankOfAddress(destination)))
            : transfer.multicast & LanesBelow(static_cast<int>(place_.clocks().ranks()));
    if (ranks == 0) return Outcome::kDone;
    // A multicast has read its source once any of its mbarriers completes. An offset that no
    // mbarrier can have stands for them all.
    const Mbarrier read = events_.Find(runner_.shared().arena(), FirstLane(ranks),
                                       transfer.mbarrier | (CountLanes(ranks) > 1 ? 1 : 0));
    if (read.slot == 0) return Outcome::kPoolEmpty;
    Outcome outcome =
        CheckEnd(from, source, Operation::kLoad, Via::kBulkAttached, {lane, read.rank, read.slot});
    if (outcome != Outcome::kDone) return outcome;
    for (LaneMask rest = ranks; rest != 0; rest = WithoutFirstLane(rest)) {
      const Mbarrier barrier =
          events_.Find(runner_.shared().arena(), FirstLane(rest), transfer.mbarrier);
      if (barrier.slot == 0) return Outcome::kPoolEmpty;
      const Origin origin(lane, barrier.rank, barrier.slot);
      outcome = CheckEnd(to, SharedAddress(barrier.rank, OffsetOfAddress(destination)), write,
                         Via::kBulkAttached, origin);
      if (outcome != Outcome::kDone) return outcome;
      if (CountLanes(ranks) > 1) events_.CompleteWith(read, barrier, record_.lanes);
      events_.Attach(barrier, record_.lanes);
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome CheckCommonOperand(const Spread& spread) {
    if (spread.end == 0) return Outcome::kDone;
    OperandMemo& memo = place_.block().operands;
    const OperandMemo::Operand operand = {code_, static_cast<uint32_t>(spread.start),
                                          place_.warp() / kWarpsPerWarpgroup, events_.MmaStamp()};
    const WritesMet known = memo.Find(operand);
    if (known.mbarrier == 0 ||
        (known.mbarrier != WritesMet::kMixed &&
         PipelineOrder(place_).IsComplete(Origin(known.mbarrier), known.latest, Askers::Warp()))) {
      return Outcome::kDone;
    }
    PerLane<WritesMet> met;
    const Outcome outcome = CheckSpread(spread, &met);
    if (outcome == Outcome::kDone) memo.Add(operand, WritesMet::Join(met));
    return outcome;
  }

  WARPSAN_HD Outcome Mma(const Transfer& transfer, bool is_cleared) {
    for (uint32_t i = 0; i < kMmaOperands && !is_cleared; ++i) {
      const auto operand = MmaOperand::Of(view_.code, instruction_, transfer, place_.warp(), i);
      const Spread spread = {Operation::kLoad, Via::kMma,      true,          {},
                             kAllLanes,        code_,          operand.first, operand.end,
                             operand.start,    &operand.layout};
      const Outcome outcome = i == 0 || !launch_.plan.Uses(Optimization::kOperandMemo)
                                  ? CheckSpread(spread)
                                  : CheckCommonOperand(spread);
      if (outcome != Outcome::kDone) return outcome;
    }
    events_.IssueMma(transfer.commits);
    return Outcome::kDone;
  }

  WARPSAN_HD void WaitForGroups(uint32_t left) {
    const Roles roles = instruction_.roles;
    const bool all = !roles.awaits_copies && !roles.awaits_bulk_reads && !roles.awaits_bulk_writes;
    const uint32_t rows =
        (all || roles.awaits_copies ? RowBit(ClockRow::kCopies) : 0) |
        (all || roles.awaits_bulk_reads || roles.awaits_bulk_writes ? RowBit(ClockRow::kBulkReads)
                                                                    : 0) |
        (all || roles.awaits_bulk_writes ? RowBit(ClockRow::kBulkWrites) : 0);
    for (uint32_t rest = rows; rest != 0; rest = WithoutFirstLane(rest)) {
      events_.WaitForGroups(static_cast<ClockRow>(FirstLane(rest)), record_.lanes, left);
    }
  }

  const CheckView& view_;
  LaunchState& launch_;
  const ClusterPlace& place_;
  AccessRunner<Variant::kPipelines>& runner_;
  PipelineEvents events_;
  const Record& record_;
  CodeIndex code_;
  Instruction instruction_;
  Time time_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_PIPELINE_ANALYSIS_H_
