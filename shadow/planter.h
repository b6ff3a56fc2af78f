// Does for a launch with signals what the Packer does for others. Its witnesses need times of their
// own, and later accesses have to replace them, or paths of signals would grow without end. So they
// are ordinary ones. The gain is that all records add theirs at once, with no lock and no check.
// Only those of ended_blocks.h may be packed instead.

#ifndef WARPSAN_SHADOW_PLANTER_H_
#define WARPSAN_SHADOW_PLANTER_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/coverage.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/record.h"
#include "shadow/rivals.h"
#include "shadow/seedbed.h"
#include "shadow/sieve_tables.h"
#include "shadow/witness.h"

namespace warpsan {

// For one record, which nothing in the batch races with. Each method is run by one thread, but for
// PlantLanes.
class Planter {
 public:
  WARPSAN_HD Planter(const Pass& pass, LaunchState& launch, uint32_t position)
      : pass_(pass),
        pool_(pass.pool),
        launch_(launch),
        record_(pass.RecordAt(position)),
        bed_(pass.pool, launch, position),
        has_ended_(pass.sieve.notes[position].age == Note::kEnded) {
    const CodeIndex code = pass.code.Find(launch, record_.pc);
    const Instruction& instruction = pass.code.instructions[code];
    const auto operation = static_cast<Operation>(record_.operation);
    const bool copies = operation == Operation::kCopyLoad;
    fits_ = launch.IsInBody(code) && instruction.users.is_all() &&
            (copies || instruction.used_bytes == 0) && !launch.clock_overflowed;
    own_ = {.site = code,
            .block = record_.block,
            .time = launch.batch_time + pass.order[position],
            .data = operation == Operation::kStore ? record_.data
                                                   : BytesSureToBeUsed(record_, instruction),
            .type = copies ? MakeAccessType(Operation::kLoad, record_.size_log, Via::kCopy)
                           : MakeAccessType(operation, record_.size_log, instruction.traits),
            .warp = static_cast<uint8_t>(record_.warp),
            .listed_values = operation == Operation::kStore && record_.listed_values != 0};
  }

  // To be asked of all records before any plants.
  WARPSAN_HD Note::Keeping Choose() const {
    // A worker skips the turns of a poll, which one lane usually makes. And it replaces a read of
    // data that signals have handed on, whose path may otherwise outlast the SyncLog.
    const bool may_be_handed_on =
        own_.type.is_plain() && launch_.protocols.order_blocks && launch_.has_observed;
    const bool by_lane =
        has_ended_ || (own_.type.is_load() && CountLanes(record_.lanes) > 1 && !may_be_handed_on);
    bool can = fits_;
    RunTally runs(record_);
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      runs.Add(run);
      can = can && (runs.are_long() || by_lane) && run.is_aligned &&
            GlobalShadow::Holds(run.line * kLineBytes) && !HasRival(pass_, launch_, own_.type, run);
    });
    if (!can) return Note::kNotKept;
    // The workers of a pipeline read no packed witnesses.
    const bool packs = has_ended_ && own_.type.is_plain() && !launch_.protocols.pipelined();
    if (runs.are_long()) {
      // Irregular stores would each need a shape of their own.
      return packs && (own_.type.is_load() || record_.is_affine()) ? Note::kPackRuns
                                                                   : Note::kPlantRuns;
    }
    return packs && own_.type.is_load() ? Note::kPackLanes : Note::kPlantLanes;
  }

  // False if it is left to the workers after all. They will find what it has planted its own.
  WARPSAN_HD bool PlantRuns() const {
    bool planted = true;
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      Line* line = planted ? MakeLine(run.line) : nullptr;
      planted =
          line != nullptr && Plant(line->wide, WitnessOf(run.lanes, run.origin, record_.size()));
    });
    return planted;
  }

  // Likewise. Uniform.
  WARPSAN_HD bool PlantLanes() const {
    const auto address_of = [&](int lane) -> AtomicWord {
      return pass_.batch.ring.AddressOf(record_, lane);
    };
    const PerLane<LaneMask> groups = GroupBy(record_.lanes, address_of);
    return LanesWhere(Leaders(record_.lanes, groups), [&](int lane) {
             const uint64_t address = address_of(lane);
             Witness witness = WitnessOf(groups[lane], static_cast<int>(address % kLineBytes), 0);
             if (own_.type.is_store()) {
               // Their values may differ.
               if (CountLanes(groups[lane]) > 1) return true;
               witness.data = pass_.batch.ring.FingerprintAt(record_, lane);
               witness.listed_values = 0;
             }
             Node* list = MakeGranuleList(address);
             return list == nullptr || !Plant(*list, witness);
           }) == 0;
  }

 private:
  // Past this, a worker may know that it needs no witness.
  static constexpr uint32_t kLongestList = 64;

  enum class Need : uint8_t { kNothing, kWitness, kWorker };

  // Null if the pool is empty.
  WARPSAN_HD Line* MakeLine(uint64_t number) const {
    Line* line = GlobalShadow::MakeLineAlone(pool_, launch_, number);
    if (line != nullptr && !own_.type.is_load()) line->written = true;
    return line;
  }

  // Likewise.
  WARPSAN_HD Node* MakeGranuleList(uint64_t address) const {
    Line* line = MakeLine(address / kLineBytes);
    if (line == nullptr) return nullptr;
    const Node lists = pool_.InstallAlone(&line->granules, [&] { return bed_.TakeNode(); });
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

  WARPSAN_HD bool Plant(Node& list, Witness witness) const {
    witness.next = LoadFresh(&list);
    for (Node node = 0;;) {
      const Need need = Survey(witness);
      if (need != Need::kWitness) return need == Need::kNothing;
      if (node == 0) node = Allocate(witness);
      if (node == 0) return false;
      *pool_.At<Witness>(node) = witness;
      const Node head = AtomicPublish(&list, witness.next, node);
      if (head == witness.next) return true;
      witness.next = head;
    }
  }

  // The cases of coverage.h that need no clock, along the list from `own.next` on.
  WARPSAN_HD Need Survey(const Witness& own) const {
    Crowd blocks;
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
      if (own.type.is_store() || (!own.type.is_load() && !has_ended_)) return Need::kWorker;
      if (other.block != own.block) {
        blocks.Add(other.block);
        if (!launch_.protocols.order_blocks && blocks.size() >= 2) return Need::kNothing;
      } else if (other.warp == own.warp && other.lanes == own.lanes) {
        AtomicMax(&slot->time, own.time);
        return Need::kNothing;
      } else {
        ++of_own_block;
      }
    }
    if (blocks.is_full()) return launch_.has_observed ? Need::kWorker : Need::kNothing;
    return of_own_block < Crowd::kWarpsPerBlock ? Need::kWitness : Need::kWorker;
  }

  // Returns a node, or 0 if the pool is empty, and gives a store its values.
  WARPSAN_HD Node Allocate(Witness& witness) const {
    if (witness.listed_values != 0) {
      witness.values = bed_.TakeValueList();
      if (witness.values == 0) return 0;
      *pool_.At<Fingerprints>(witness.values) = pass_.batch.ring.FingerprintsOf(record_);
    }
    return bed_.TakeNode();
  }

  const Pass& pass_;
  const Pool& pool_;
  LaunchState& launch_;
  Record record_;
  Seedbed bed_;
  bool has_ended_;
  bool fits_;
  Witness own_{};  // But for what differs between its witnesses.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PLANTER_H_
