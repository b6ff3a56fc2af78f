// Does for a launch with signals what the Packer does for others. Its witnesses need times of their
// own, and later accesses have to replace them, or paths of signals would grow without end. So they
// are ordinary ones. The gain is that all records add theirs at once, with no lock and no check.

#ifndef WARPSAN_SHADOW_PLANTER_H_
#define WARPSAN_SHADOW_PLANTER_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/chunk_tree.h"
#include "shadow/coverage.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/record.h"
#include "shadow/sieve_tables.h"
#include "shadow/witness.h"

namespace warpsan {

// For one record, which nothing in the batch races with, and run by one thread.
class Planter {
 public:
  WARPSAN_HD Planter(const Pass& pass, LaunchState& launch, uint32_t position)
      : pass_(pass), pool_(pass.pool), launch_(launch), record_(pass.RecordAt(position)) {
    const CodeIndex code = pass.code.Find(launch, record_.pc);
    const Instruction& instruction = pass.code.instructions[code];
    const auto operation = static_cast<Operation>(record_.operation);
    const bool copies = operation == Operation::kCopyLoad;
    const bool in_part = instruction.used_bytes != 0;
    fits_ = launch.IsInBody(code) && instruction.users.is_all() && (copies || !in_part) &&
            !launch.clock_overflowed;
    own_ = {.site = code,
            .block = record_.block,
            .time = launch.batch_time + pass.order[position],
            .data = operation == Operation::kStore ? record_.data
                    : in_part                      ? uint16_t{1}
                                                   : AllBytes(record_.size()),
            .type = copies ? MakeAccessType(Operation::kLoad, record_.size_log, Via::kCopy)
                           : MakeAccessType(operation, record_.size_log, instruction.traits),
            .stride = static_cast<uint8_t>(record_.size()),
            .warp = static_cast<uint8_t>(record_.warp),
            .listed_values = operation == Operation::kStore && record_.listed_values != 0};
  }

  // To be asked of all records before any plants.
  WARPSAN_HD Note::Keeping Choose() const {
    bool can = fits_;
    RunTally runs(record_);
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      runs.Add(run);
      can = can && runs.are_long() && run.is_aligned &&
            GlobalShadow::Holds(run.line * kLineBytes) && !HasRival(run.line);
    });
    return can ? Note::kByRun : Note::kNotKept;
  }

  // False if it is left to the workers after all. They will find what it has planted its own.
  WARPSAN_HD bool Plant() const {
    bool planted = true;
    ForEachLineRun(pass_.batch.ring, record_,
                   [&](const LineRun& run) { planted = planted && Plant(run); });
    return planted;
  }

 private:
  // Past these, a worker may know that it needs no witness.
  static constexpr uint32_t kLongestList = 64;
  static constexpr uint32_t kWarpsPerBlock = 4;

  enum class Need : uint8_t { kNothing, kWitness, kWorker };

  WARPSAN_HD bool HasRival(uint64_t number) const {
    const Line line = GlobalShadow::PeekLine(pool_, launch_, number);
    if (own_.type.is_load() && !line.written) return false;
    if (line.granules != 0) return true;
    for (Node node = line.wide; node != 0; node = pool_.At<Witness>(node)->next) {
      const AccessType type = pool_.At<Witness>(node)->type;
      if (MayConflict(type, own_.type) && !AreFlags(type, own_.type)) return true;
    }
    return false;
  }

  WARPSAN_HD bool Plant(const LineRun& run) const {
    Line* line = GlobalShadow::MakeLineAlone(pool_, launch_, run.line);
    if (line == nullptr) return false;
    Witness witness = own_;
    witness.lanes = run.lanes;
    witness.origin = static_cast<int16_t>(run.origin);
    witness.next = LoadFresh(&line->wide);
    for (Node node = 0;;) {
      const Need need = Survey(witness);
      if (need != Need::kWitness) return need == Need::kNothing;
      if (node == 0) node = Allocate(witness);
      if (node == 0) return false;
      *pool_.At<Witness>(node) = witness;
      const Node head = AtomicPublish(&line->wide, witness.next, node);
      if (head == witness.next) break;
      witness.next = head;
    }
    if (!witness.type.is_load()) line->written = true;
    return true;
  }

  // The cases of coverage.h that need no clock, along the list from `own.next` on.
  WARPSAN_HD Need Survey(const Witness& own) const {
    Crowd blocks;
    uint32_t length = 0;
    uint32_t warps = 0;
    for (Node node = own.next; node != 0;) {
      Witness* slot = pool_.At<Witness>(node);
      const Witness other = LoadFresh(slot);
      node = other.next;
      if (++length == kLongestList) return Need::kWorker;
      if (other.site != own.site || !(other.type == own.type) || other.origin != own.origin ||
          other.stride != own.stride || (own.lanes & ~other.lanes) != 0) {
        continue;
      }
      if (!own.type.is_load()) return Need::kWorker;
      if (other.block != own.block) {
        blocks.Add(other.block);
        if (!launch_.protocols.order_blocks && blocks.size() >= 2) return Need::kNothing;
      } else if (other.warp == own.warp && other.lanes == own.lanes) {
        AtomicMax(&slot->time, own.time);
        return Need::kNothing;
      } else {
        ++warps;
      }
    }
    if (blocks.is_full()) return launch_.has_observed ? Need::kWorker : Need::kNothing;
    return warps < kWarpsPerBlock ? Need::kWitness : Need::kWorker;
  }

  // Returns a node, or 0 if the pool is empty, and gives a store its values.
  WARPSAN_HD Node Allocate(Witness& witness) const {
    GlobalShadowRoots& roots = launch_.global;
    const auto take = [&](AtomicWord& taken, uint32_t nodes, uint32_t array) -> Node {
      const AtomicWord index = AtomicAdd(&taken, AtomicWord{nodes});
      const uint64_t key = index / kNodesPerChunk * 2 + array;
      const Node chunk = ChunkTree(pool_, roots.planted).MakeAlone(key, Owner::Launch(launch_.tag));
      return chunk != 0 ? chunk + index % kNodesPerChunk : 0;
    };
    if (witness.listed_values != 0) {
      witness.values = take(roots.planted_values, kNodesPerValueList, 1);
      if (witness.values == 0) return 0;
      *pool_.At<Fingerprints>(witness.values) = pass_.batch.ring.FingerprintsOf(record_);
    }
    return take(roots.planted_witnesses, 1, 0);
  }

  const Pass& pass_;
  const Pool& pool_;
  LaunchState& launch_;
  Record record_;
  bool fits_;
  Witness own_{};  // But for what differs between its runs.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PLANTER_H_
