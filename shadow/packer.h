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
#include "shadow/packed_coverage.h"
#include "shadow/packed_witnesses.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/rivals.h"
#include "shadow/scattered_loads.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// For one record, and run by one thread.
class Packer {
 public:
  WARPSAN_HD Packer(const Pass& pass, LaunchState& launch, uint32_t position)
      : pass_(pass),
        launch_(launch),
        note_(pass.sieve.notes[position]),
        record_(pass.RecordAt(position)),
        code_(pass.code.Find(launch, record_.pc)),
        packed_(pass.pool, pass.code, launch),
        scattered_(pass.pool, pass.code, launch) {}

  // To be asked of all records before any is packed. Only the Planter chooses under signals.
  WARPSAN_HD Note::Keeping Choose() const {
    const Instruction& instruction = pass_.code.instructions[code_];
    const AccessType type = MakeAccessType(static_cast<Operation>(record_.operation),
                                           record_.size_log, instruction.traits);
    if (note_.age == Note::kUnknownAge || !launch_.IsInBody(code_) || !type.is_plain() ||
        instruction.used_bytes != 0 || !instruction.users.is_all()) {
      return Note::kNotKept;
    }
    bool is_free = true;
    bool repeats = false;
    RunTally runs(record_);
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      runs.Add(run);
      repeats |= run.repeats_word;
      is_free = is_free && run.is_aligned && (runs.are_long() || type.is_load()) &&
                GlobalShadow::Holds(run.line * kLineBytes) && !HasRival(pass_, launch_, type, run);
    });
    if (!is_free) return Note::kNotKept;
    if (runs.are_long()) return Note::kPackRuns;
    // While the epoch lasts, lanes that share a word do not cover each other.
    return repeats && !note_.epoch_is_over() ? Note::kNotKept : Note::kPackLanes;
  }

  // For Note::kPackRuns. Returns the lanes that find no room.
  WARPSAN_HD LaneMask PackRuns(bool thrifty) const {
    const AccessStamp stamp = Stamp();
    LaneMask left = 0;
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      if (!packed_.Add(pass_.batch.ring, record_, stamp, run, thrifty)) left |= run.lanes;
    });
    return left;
  }

  // For Note::kPackLanes: what ScatteredLoads::Add needs.
  WARPSAN_HD uint32_t ShapeOfLanes() const { return scattered_.ShapeOf(record_, Stamp()); }

 private:
  WARPSAN_HD AccessStamp Stamp() const {
    if (note_.epoch_is_over()) return {code_, kPastTime, true};
    const Node state = pass_.open_blocks.Find(launch_.tag, record_.block);
    return {code_, pass_.pool.At<BlockState>(state)->clock.now(), false};
  }

  const Pass& pass_;
  LaunchState& launch_;
  Note note_;
  Record record_;
  CodeIndex code_;
  PackedWitnesses packed_;
  ScatteredLoads scattered_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PACKER_H_
