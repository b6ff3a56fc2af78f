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
      : pass_(pass),
        pool_(pass.pool),
        launch_(launch),
        record_(pass.RecordAt(position)),
        bed_(position / kPositionsPerBed % kBeds) {
    const CodeIndex code = pass.code.Find(launch, record_.pc);
    const Instruction& instruction = pass.code.instructions[code];
    const auto operation = static_cast<Operation>(record_.operation);
    const bool copies = operation == Operation::kCopyLoad;
    fits_ = launch.IsInBody(code) && instruction.users.is_all() &&
            (copies || instruction.used_bytes == 0) && !launch.clock_overflowed;
    own_ = {
        .site = code,
        .block = record_.block,
        .time = launch.batch_time + pass.order[position],
        .data = operation == Operation::kStore ? record_.data : BytesOfCopy(record_, instruction),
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
            GlobalShadow::Holds(run.line * kLineBytes) && !HasRival(run);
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
  // Past this, a worker may know that it needs no witness.
  static constexpr uint32_t kLongestList = 64;

  // One count of the nodes that are taken would hold up all threads, so they take from several
  // beds. The counts fill the first chunk of the launch's tree, each in a cache line of its own.
  struct alignas(128) Bed {
    enum Row : uint8_t { kWitnesses, kValues, kRows };
    AtomicWord taken[kRows];
  };
  static constexpr uint32_t kBeds = kChunkBytes / sizeof(Bed);
  static constexpr uint32_t kPositionsPerBed = 1024;

  enum class Need : uint8_t { kNothing, kWitness, kWorker };

  WARPSAN_HD bool HasRival(const LineRun& run) const {
    const Line line = GlobalShadow::PeekLine(pool_, launch_, run.line);
    if (own_.type.is_load() && !line.written) return false;
    if (line.granules != 0) return true;
    const int size = static_cast<int>(record_.size());
    const int start = run.origin + FirstLane(run.lanes) * size;
    const int end = run.origin + (LastLane(run.lanes) + 1) * size;
    for (Node node = line.wide; node != 0;) {
      const Witness other = *pool_.At<Witness>(node);
      node = other.next;
      if (MayConflict(other.type, own_.type) && !AreFlags(other.type, own_.type) &&
          other.LanesOverlapping(start, end - start) != 0) {
        return true;
      }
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
    int warps = 0;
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
    return warps < Crowd::kWarpsPerBlock ? Need::kWitness : Need::kWorker;
  }

  // Returns a node, or 0 if the pool is empty, and gives a store its values.
  WARPSAN_HD Node Allocate(Witness& witness) const {
    const ChunkTree tree(pool_, launch_.global.planted);
    const Owner owner = Owner::Launch(launch_.tag);
    const Node beds = tree.MakeAlone(0, owner);
    if (beds == 0) return 0;
    const auto take = [&](Bed::Row row, uint32_t nodes) -> Node {
      const AtomicWord index = AtomicAdd(&pool_.At<Bed>(beds)[bed_].taken[row], AtomicWord{nodes});
      const uint64_t key = 1 + (index / kNodesPerChunk * kBeds + bed_) * Bed::kRows + row;
      const Node chunk = tree.MakeAlone(key, owner);
      return chunk != 0 ? chunk + index % kNodesPerChunk : 0;
    };
    if (witness.listed_values != 0) {
      witness.values = take(Bed::kValues, kNodesPerValueList);
      if (witness.values == 0) return 0;
      *pool_.At<Fingerprints>(witness.values) = pass_.batch.ring.FingerprintsOf(record_);
    }
    return take(Bed::kWitnesses, 1);
  }

  const Pass& pass_;
  const Pool& pool_;
  LaunchState& launch_;
  Record record_;
  uint32_t bed_;
  bool fits_;
  Witness own_{};  // But for what differs between its runs.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PLANTER_H_
