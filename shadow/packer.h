// Lets the sieve clear global accesses of a launch that spans batches. One that nothing in its own
// batch races with must also meet no rival from an earlier batch, and leave a packed witness for
// the later ones.

#ifndef WARPSAN_SHADOW_PACKER_H_
#define WARPSAN_SHADOW_PACKER_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/line_runs.h"
#include "shadow/packed_witnesses.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// For one record, and run by one thread. Its launch tracks no signals.
class Packer {
 public:
  WARPSAN_HD Packer(const Pass& pass, LaunchState& launch, uint32_t position)
      : pass_(pass),
        launch_(launch),
        age_(pass.sieve.notes[position].age),
        record_(pass.RecordAt(position)),
        code_(pass.code.Find(launch, record_.pc)),
        packed_(pass.pool, pass.code, launch) {}

  // To be asked of all records before any is packed.
  WARPSAN_HD bool CanPack() const {
    const Instruction& instruction = pass_.code.instructions[code_];
    const AccessType type = MakeAccessType(static_cast<Operation>(record_.operation),
                                           record_.size_log, instruction.traits);
    if (age_ == Note::kUnknownAge || !launch_.IsInBody(code_) || !type.is_plain() ||
        instruction.used_bytes != 0 || !instruction.users.is_all()) {
      return false;
    }
    return HasOnlyLongRuns(pass_.batch.ring, record_, [&](uint64_t line) {
      return PackedWitnesses::Holds(line) && !HasRival(line, type.is_store());
    });
  }

  // Returns the lanes that are left to the workers after all.
  WARPSAN_HD LaneMask Pack() const {
    // Time 0 is before every barrier. It is also what a block's clock says that is not open yet.
    PackedWitnesses::Stamp stamp = {code_, 0, age_ == Note::kPastEpoch};
    if (!stamp.epoch_is_over) {
      const Node state = pass_.open_blocks.Find(launch_.tag, record_.block);
      stamp.time = pass_.pool.At<BlockState>(state)->clock.now();
    }
    LaneMask left = 0;
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      if (!packed_.Add(pass_.batch.ring, record_, stamp, run)) left |= run.lanes;
    });
    return left;
  }

 private:
  WARPSAN_HD bool HasRival(uint64_t number, bool of_store) const {
    const Line& line = *GlobalShadow::FindLine(pass_.pool, launch_, number);
    return (of_store ? (line.wide | line.granules) != 0 : line.written) ||
           packed_.HasRival(number, of_store);
  }

  const Pass& pass_;
  LaunchState& launch_;
  uint8_t age_;
  Record record_;
  CodeIndex code_;
  PackedWitnesses packed_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PACKER_H_
