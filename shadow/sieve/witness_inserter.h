// Lets the sieve clear global accesses of a launch that spans batches or needs a footprint.
//
// Such an access needs a witness, as a later batch or another launch could race with it. If nothing
// in its own batch or in the shadow does, the sieve adds that witness itself. It is an ordinary
// one, so reports name the same threads. The gain is that all records add theirs at once, with no
// lock and no clocks. Whatever would take a clock to decide is left to the workers.

#ifndef WARPSAN_SHADOW_SIEVE_WITNESS_INSERTER_H_
#define WARPSAN_SHADOW_SIEVE_WITNESS_INSERTER_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/classify.h"
#include "shadow/sieve/node_allocator.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/line_runs.h"
#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/peers.h"
#include "shadow/witness/read_marks.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// For one record, which nothing in the batch races with. Each method is run by one lane, but for
// InsertLanes.
class WitnessInserter {
 public:
  WARPSAN_HD WitnessInserter(const SieveView& view, LaunchState& launch, uint32_t position)
      : crowds_(view.crowds),
        ring_(view.batch.ring),
        pool_(view.pool),
        launch_(launch),
        record_(view.batch.RecordAt(position)),
        nodes_(view.pool, launch, position),
        marks_(view.pool, *view.tables.written, launch) {
    const CodeIndex code = view.code.Find(launch, record_.pc);
    const Instruction& instruction = view.code.instructions[code];
    const auto operation = static_cast<Operation>(record_.operation);
    const bool copies = operation == Operation::kCopyLoad;
    const uint32_t age = view.SummaryAt(position).age;
    epoch_is_over_ = !launch.plan.follows_signals() && age == RecordSummary::kPastEpoch;
    is_known_ = launch.IsInBody(code) && instruction.users == Instruction::kAllUsers &&
                (copies || instruction.used_bytes == 0) && !launch.progress.clock_overflowed &&
                age != RecordSummary::kUnknownAge;
    own_ = {.site = SiteWithoutCaller(code),
            .block = record_.block,
            .time = TimeOf(view, position),
            .data = operation == Operation::kStore ? record_.data
                                                   : BytesSureToBeUsed(record_, instruction),
            .type = copies ? MakeAccessType(Operation::kLoad, record_.size_log, Via::kCopy)
                           : MakeAccessType(operation, record_.size_log, instruction.traits),
            .warp = static_cast<uint8_t>(record_.warp),
            .listed_values = operation == Operation::kStore && record_.listed_values != 0};
  }

  // kNoWitness if a worker has to take it. To be asked of all records before any inserts.
  WARPSAN_HD RecordSummary::Insertion Choose() const {
    // A worker skips the turns of a poll, which one lane usually makes. And it replaces a read of
    // data that signals have handed on, whose path may otherwise outlast the SyncLog.
    const bool may_poll = launch_.plan.follows_signals() && CountLanes(record_.lanes) == 1;
    const bool may_be_handed_on =
        own_.type.is_plain() && launch_.protocols.order_blocks && launch_.progress.has_observed;
    const bool stores_one_value = own_.type.is_store() && own_.listed_values == 0;
    const bool by_lane =
        (own_.type.is_load() || stores_one_value) && !may_poll && !may_be_handed_on;

    bool can = is_known_;
    RunCounter runs(record_);
    ForEachLineRun(ring_, record_, [&](const LineRun& run) {
      runs.Add(run);
      can = can && (runs.are_long() || by_lane) && run.is_aligned &&
            GlobalShadow::Holds(run.line * kLineBytes) && !MeetsEarlierAccess(run);
    });
    if (!can) return RecordSummary::kNoWitness;
    return runs.are_long() ? RecordSummary::kByRuns : RecordSummary::kByLanes;
  }

  // One witness for each run of lanes. False if a worker has to take the record after all, which
  // then finds those that are there already to be its own.
  WARPSAN_HD bool InsertRuns() const {
    const bool marks = marks_.AreDueFor(own_.type);
    bool inserted = true;
    ForEachLineRun(ring_, record_, [&](const LineRun& run) {
      if (!inserted || (marks && marks_.Mark(run.line))) return;
      ShadowLine* line = MakeLine(run.line);
      inserted = line != nullptr &&
                 Insert(run.line, line->wide, WitnessOf(run.lanes, run.origin, record_.size()));
    });
    return inserted;
  }

  // As InsertRuns, with one witness for each address. Collective.
  WARPSAN_HD bool InsertLanes() const {
    const auto address_of = [&](int lane) -> AtomicWord { return ring_.AddressOf(record_, lane); };
    const PerLane<LaneMask> groups = GroupBy(record_.lanes, address_of);
    return LanesWhere(Leaders(record_.lanes, groups), [&](int lane) {
             const uint64_t address = address_of(lane);
             if (marks_.AreDueFor(own_.type) && marks_.Mark(address / kLineBytes)) return false;
             Node* list = MakeGranuleList(address);
             const auto offset = static_cast<int>(address % kLineBytes);
             return list == nullptr ||
                    !Insert(address / kLineBytes, *list, WitnessOf(groups[lane], offset, 0));
           }) == 0;
  }

 private:
  // Past this, a worker may know that it needs no witness.
  static constexpr uint32_t kLongestList = 64;

  enum class Need : uint8_t { kNothing, kWitness, kCrowdLog, kWorker };

  // Time 0 lies before every barrier, so it serves for any epoch that is over.
  WARPSAN_HD Time TimeOf(const SieveView& view, uint32_t position) const {
    if (launch_.plan.follows_signals())
      return launch_.progress.batch_time + view.batch.indices[position];
    if (epoch_is_over_) return Time{};
    return pool_.At<BlockState>(view.StateOf(launch_, record_.block))->clock.now();
  }

  // Whether a witness of an earlier batch could race with the run, if nothing ordered them.
  WARPSAN_HD bool MeetsEarlierAccess(const LineRun& run) const {
    const ShadowLine line = GlobalShadow::PeekLine(pool_, launch_, run.line);
    if (own_.type.is_load() && !line.written) return false;
    const int start = FirstLane(run.words) * static_cast<int>(kWordBytes);
    const int end = (LastLane(run.words) + 1) * static_cast<int>(kWordBytes);
    const auto meets = [&](Node node) {
      for (Witness other{}; node != 0; node = other.next) {
        other = *pool_.At<Witness>(node);
        if (MayConflict(other.type, own_.type) &&
            Classify(other.type, own_.type, Relation::kOtherBlock, false, UnmodelledSync::kNone) !=
                HazardKind::kNone &&
            other.LanesOverlapping(start, end - start) != 0) {
          return true;
        }
      }
      return false;
    };
    const Node* heads = pool_.At<GranuleLists>(line.granules)->heads;
    for (int granule = start >> kGranuleLog; line.granules != 0 && granule << kGranuleLog < end;
         ++granule) {
      if (meets(heads[granule])) return true;
    }
    return meets(line.wide);
  }

  // These two give null if the pool is empty.
  WARPSAN_HD ShadowLine* MakeLine(uint64_t number) const {
    ShadowLine* line = GlobalShadow::MakeLineAlone(pool_, launch_, number);
    if (line != nullptr && !own_.type.is_load()) line->written = true;
    return line;
  }

  WARPSAN_HD Node* MakeGranuleList(uint64_t address) const {
    ShadowLine* line = MakeLine(address / kLineBytes);
    if (line == nullptr) return nullptr;
    const Node lists = pool_.InstallAlone(&line->granules, [&] { return nodes_.TakeNode(); });
    if (lists == 0) return nullptr;
    return &pool_.At<GranuleLists>(lists)->heads[address % kLineBytes / kGranuleBytes];
  }

  WARPSAN_HD Witness WitnessOf(LaneMask lanes, int origin, uint32_t stride) const {
    Witness witness = own_;
    witness.lanes = lanes;
    witness.origin = static_cast<int16_t>(origin);
    witness.stride = static_cast<uint8_t>(stride);
    return witness;
  }

  WARPSAN_HD bool Insert(uint64_t line, Node& list, Witness witness) const {
    witness.next = LoadFresh(&list);
    for (Node node = kNoNode;;) {
      const Need need = NeedOf(witness);
      if (need == Need::kCrowdLog)
        crowds_.Drop(launch_, line, *GlobalShadow::FindLine(pool_, launch_, line), witness);
      if (need != Need::kWitness) return need != Need::kWorker;
      if (node == 0) node = Allocate(witness);
      if (node == 0) return false;
      *pool_.At<Witness>(node) = witness;
      const Node head = AtomicPublish(&list, witness.next, node);
      if (head == witness.next) return true;
      witness.next = head;
    }
  }

  // The cases of check/coverage.h that need no clock, along the list from `own.next` on.
  WARPSAN_HD Need NeedOf(const Witness& own) const {
    TwoBlocks two;
    Crowd crowd;
    uint32_t length = 0;
    int of_own_block = 0;
    for (Node node = own.next; node != 0;) {
      Witness* slot = pool_.At<Witness>(node);
      const Witness other = LoadFresh(slot);
      node = other.next;
      if (++length == kLongestList) return Need::kWorker;
      const bool has_addresses =
          own.stride == 0 ? other.lanes != 0 : (own.lanes & ~other.lanes) == 0;
      if (other.site != own.site || !(other.type == own.type) || other.origin != own.origin ||
          other.stride != own.stride || !has_addresses) {
        continue;
      }
      // Only a worker can replace a witness, and so keep the latest value.
      if (!own.type.is_load()) return Need::kWorker;
      if (other.block != own.block) {
        two.Add(other.block);
        crowd.Add(other.block);
        if (two.are_found() && !launch_.protocols.order_blocks) return Need::kNothing;
      } else if (epoch_is_over_) {
        return Need::kNothing;  // Only other blocks can race with it now, and with this one too.
      } else if (other.warp == own.warp && other.lanes == own.lanes) {
        AtomicMax(&slot->time, own.time);
        return Need::kNothing;
      } else {
        ++of_own_block;
      }
    }
    if (launch_.protocols.order_blocks && crowd.is_full()) {
      return launch_.progress.has_observed ? Need::kWorker : Need::kCrowdLog;
    }
    return of_own_block < Crowd::kWarpsPerBlock ? Need::kWitness : Need::kWorker;
  }

  // Returns a node, or 0 if the pool is empty, and gives a store its values.
  WARPSAN_HD Node Allocate(Witness& witness) const {
    if (witness.listed_values != 0) {
      witness.values = nodes_.TakeValueList();
      if (witness.values == 0) return kNoNode;
      *pool_.At<ValueHashes>(witness.values) = ring_.ValueHashesOf(record_);
    }
    return nodes_.TakeNode();
  }

  const CrowdLog& crowds_;
  const RingView& ring_;
  const Pool& pool_;
  LaunchState& launch_;
  Record record_;
  NodeAllocator nodes_;
  ReadMarks marks_;
  bool epoch_is_over_;
  bool is_known_;  // Its site, bytes and time can be told without its block's state.
  Witness own_{};  // But for what differs between its witnesses.
};

// The step for each position.
WARPSAN_HD void InsertRuns(const SieveView& view, uint32_t position) {
  RecordSummary& summary = view.SummaryAt(position);
  if (summary.insertion != RecordSummary::kByRuns) return;
  summary.needs_worker = !WitnessInserter(view, view.LaunchAt(position), position).InsertRuns();
}

// The step for the 32 positions from `first` on. Each lane of a record waits for memory, so they
// all go at once. Collective.
WARPSAN_HD void InsertLanes(const SieveView& view, uint32_t first) {
  LaneMask rest = LanesWhere(kAllLanes, [&](int lane) {
    const uint32_t position = first + lane;
    if (position >= view.batch.claimed ||
        view.SummaryAt(position).insertion != RecordSummary::kByLanes) {
      return false;
    }
    view.batch.ring.PrefetchPayload(view.batch.RecordAt(position));
    return true;
  });
  for (; rest != 0; rest = WithoutFirstLane(rest)) {
    const uint32_t position = first + FirstLane(rest);
    const bool inserted = WitnessInserter(view, view.LaunchAt(position), position).InsertLanes();
    Once([&] { view.SummaryAt(position).needs_worker = !inserted; });
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_WITNESS_INSERTER_H_
