// Finds the barrier epochs of a block in which two accesses of shared memory may race, and doubts
// all accesses of those. An epoch that does not lie wholly in the batch is one of them.
//
// An epoch is safe if all its accesses read, or all are atomic, or a replay meets no conflict. A
// cp.async or a wgmma belongs to every epoch up to the first barrier after its wait.

#ifndef WARPSAN_SHADOW_SHARED_SIEVE_H_
#define WARPSAN_SHADOW_SHARED_SIEVE_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/epoch_muting.h"
#include "shadow/epoch_replay.h"
#include "shadow/epoch_thinning.h"
#include "shadow/lanes.h"
#include "shadow/open_operations.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"
#include "shadow/word_table.h"

namespace warpsan {

// All methods are uniform.
class SharedSieve {
 public:
  // `cells` are as WordTable needs them.
  WARPSAN_HD SharedSieve(const Pass& pass, WordUsers* cells) : pass_(pass), table_(cells) {}

  struct Extent {
    bool is_whole;        // The segment holds its block from start to end.
    bool goes_on;         // The block outlasts the batch.
    uint32_t open_epoch;  // Where the epoch starts that outlasts the batch; or the segment's end.
  };

  // `segment` is at its first record. Each share finds all epochs, and replays only its own.
  WARPSAN_HD Extent Run(const LaunchState& launch, const Segment& segment, Share share) {
    const Node state = pass_.open_blocks.Find(launch.tag, segment.record().block);
    const BlockState& block = *pass_.pool.At<BlockState>(state);
    running_threads_ = state != 0 ? block.running_threads : launch.threads_per_block;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] = state != 0 ? block.clock.past_barrier(warp) : kAllLanes;
    });
    OpenOperations open(pass_.sieve.notes, launch, segment.position(), state != 0);
    async_sizes_ = {};
    uint32_t tasks = 0;
    for (uint32_t start = segment.position();;) {
      open.StartEpoch(start);
      Epoch epoch = Survey(segment, start, open);
      epoch.past = start == segment.position() ? state : 0;
      epoch.is_known = epoch.past == 0 && epoch.ending != Ending::kBatch && !epoch.Has(kOpaque) &&
                       open.AreKnown() && pass_.optimizations.Has(Optimization::kSharedSieve);
      epoch.is_plain = epoch.uses() == 0 || (epoch.uses() != Note::kWrite && open.first() == start);
      // The shares have to agree on this, so it must not depend on what any of them changes.
      const bool is_task =
          !epoch.is_known || !epoch.is_plain || (Mutes(launch) && epoch.uses() != 0);
      if (is_task && tasks++ % share.count == share.index) Sift(launch, epoch, open);
      if (epoch.ending == Ending::kBatch) return {false, true, start};
      if (epoch.ending == Ending::kExit) {
        return {state == 0 && !segment.Holds(epoch.end), false, epoch.end};
      }
      start = epoch.end;
    }
  }

 private:
  enum class Ending : uint8_t { kBarrier, kExit, kBatch };

  // What a survey keeps, above the uses of shared memory.
  enum Content : uint32_t {
    kOpaque = 4,
    kGlobal = 8,
    kActive = 16,     // An access of shared memory that is not inert.
    kFirstSize = 32,  // And a bit for each larger size of those.
  };

  // Its end is just past the record that ends it.
  struct Epoch : EpochSpan {
    WARPSAN_HD bool Has(Content content) const { return (contents & content) != 0; }
    WARPSAN_HD uint32_t uses() const { return contents & Note::kWrite; }

    Ending ending;
    uint32_t contents;
    Node past;      // The block's state, if an earlier batch had the epoch's start; or 0.
    bool is_known;  // All that may race in it is at hand.
    bool is_plain;  // Its accesses all read, or are all atomic.
  };

  WARPSAN_HD static bool Mutes(const LaunchState& launch) {
    return launch.protocols.track_signals && !launch.protocols.pipelined() &&
           launch.optimizations.Has(Optimization::kMuting);
  }

  WARPSAN_HD void Sift(const LaunchState& launch, const Epoch& epoch, OpenOperations& open) {
    if (epoch.is_known &&
        (epoch.is_plain || EpochReplay(pass_, table_, epoch).IsClean(launch, open))) {
      if (Mutes(launch) && epoch.Has(kActive)) MuteEpoch(pass_, launch, epoch, epoch.Has(kGlobal));
      return;
    }
    open.Doubt();
    if (epoch.uses() == 0) return;
    Doubt(epoch);
    if (epoch.is_plain && !launch.protocols.track_signals &&
        launch.optimizations.Has(Optimization::kThinning)) {
      EpochThinning(pass_, launch, table_, epoch).Run(epoch.uses(), epoch.past);
    }
  }

  WARPSAN_HD Epoch Survey(const Segment& segment, uint32_t start, OpenOperations& open) {
    PerLane<uint32_t> seen = async_sizes_;
    Epoch epoch = {{start, start}, Ending::kBatch};
    for (LaneMask held = kAllLanes; held == kAllLanes && epoch.ending == Ending::kBatch;) {
      PerLane<Note> notes;
      held = LanesWhere(kAllLanes, [&](int lane) {
        if (epoch.end + lane < pass_.batch.claimed) notes[lane] = NoteAt(epoch.end + lane);
        return segment.Holds(epoch.end + lane);
      });
      LaneMask events = LanesWhere(held, [&](int lane) { return notes[lane].is_event(); });
      for (; events != 0 && epoch.ending == Ending::kBatch; events = WithoutFirstLane(events)) {
        const Note note = ValueOfLane(notes, FirstLane(events));
        open.Apply(note, epoch.end + FirstLane(events));
        epoch.ending = Apply(note);
        if (epoch.ending != Ending::kBatch) held = LanesBelow(FirstLane(events)) << 1 | 1;
      }
      ForLanes(held, [&](int lane) {
        const Note& note = notes[lane];
        if (note.is_shared()) {
          seen[lane] |= note.use | kFirstSize << note.size_log | (note.inert ? 0U : kActive);
        }
        if (note.is_async()) async_sizes_[lane] |= kFirstSize << note.size_log;
        if (note.kind == Note::Kind::kOpaque) seen[lane] |= kOpaque;
        if (note.kind == Note::Kind::kGlobal) seen[lane] |= kGlobal;
      });
      epoch.end += CountLanes(held);
    }
    epoch.contents = UnionOf(kAllLanes, seen);
    if (epoch.contents >= kFirstSize) epoch.word_log = FirstLane(epoch.contents / kFirstSize);
    return epoch;
  }

  // Tells a new barrier as BlockClock does. kBatch if the epoch goes on.
  WARPSAN_HD Ending Apply(const Note& note) {
    if (note.kind == Note::Kind::kExit) {
      const auto threads = static_cast<uint32_t>(CountLanes(note.lanes));
      if (threads >= running_threads_) return Ending::kExit;
      running_threads_ -= threads;
    }
    if (note.kind != Note::Kind::kBarrier) return Ending::kBatch;
    const bool is_new = (ValueOfLane(past_barrier_, note.warp) & note.lanes) != 0;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] =
          (is_new ? 0 : past_barrier_[warp]) | (warp == note.warp ? note.lanes : 0);
    });
    return is_new ? Ending::kBarrier : Ending::kBatch;
  }

  WARPSAN_HD void Doubt(const Epoch& epoch) const {
    ForLanes(kAllLanes, [&](int lane) {
      epoch.ForShareOfLane(lane, [&](uint32_t position) {
        if (NoteAt(position).is_shared()) NoteAt(position).harmless = false;
      });
    });
  }

  WARPSAN_HD Note& NoteAt(uint32_t position) const { return pass_.sieve.notes[position]; }

  const Pass& pass_;
  WordTable table_;
  uint32_t running_threads_ = 0;
  PerLane<LaneMask> past_barrier_;  // By warp.
  PerLane<uint32_t> async_sizes_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SHARED_SIEVE_H_
