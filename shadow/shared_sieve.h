// Finds the barrier epochs of a block in which two accesses of shared memory may race, and doubts
// all accesses of those. An epoch that does not lie wholly in the batch is one of them.
//
// An epoch is safe if all its accesses read, or all are atomic, or a replay meets no conflict. A
// cp.async or a wgmma belongs to every epoch up to the first barrier after its wait.

#ifndef WARPSAN_SHADOW_SHARED_SIEVE_H_
#define WARPSAN_SHADOW_SHARED_SIEVE_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/epoch_replay.h"
#include "shadow/epoch_thinning.h"
#include "shadow/lanes.h"
#include "shadow/open_operations.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// All methods are uniform.
class SharedSieve {
 public:
  // `table` is as EpochReplay needs it.
  WARPSAN_HD SharedSieve(const Pass& pass, WordUsers* table)
      : pass_(pass), table_(table), replay_(pass, table) {}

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
      const Epoch epoch = Survey(segment, start, open);
      const bool is_known = (state == 0 || start != segment.position()) &&
                            epoch.ending != Ending::kBatch && !epoch.opaque && open.AreKnown();
      const bool is_plain =
          epoch.uses == 0 || (epoch.uses != Note::kWrite && open.first() == start);
      if (!(is_known && is_plain) && tasks++ % share.count == share.index &&
          !(is_known && replay_.IsClean(launch, epoch, open))) {
        open.Doubt();
        Doubt(epoch);
        if (is_plain && epoch.uses != 0 && !launch.protocols.track_signals) {
          EpochThinning(pass_, launch, table_).Run(epoch);
        }
      }
      if (epoch.ending == Ending::kBatch) return {false, true, start};
      if (epoch.ending == Ending::kExit) {
        return {state == 0 && !segment.Holds(epoch.end), false, epoch.end};
      }
      start = epoch.end;
    }
  }

 private:
  enum class Ending : uint8_t { kBarrier, kExit, kBatch };

  // Its end is just past the record that ends it.
  struct Epoch : EpochReplay::Span {
    Ending ending;
    uint32_t uses;
    bool opaque;
  };

  // Above the uses, a survey keeps these.
  static constexpr uint32_t kOpaqueBit = 4;
  static constexpr uint32_t kFirstSizeBit = 8;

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
        if (note.is_shared()) seen[lane] |= note.use | kFirstSizeBit << note.size_log;
        if (note.is_async()) async_sizes_[lane] |= kFirstSizeBit << note.size_log;
        if (note.kind == Note::Kind::kOpaque) seen[lane] |= kOpaqueBit;
      });
      epoch.end += CountLanes(held);
    }
    const uint32_t all = UnionOf(kAllLanes, seen);
    epoch.uses = all & Note::kWrite;
    epoch.word_log = epoch.uses != 0 ? FirstLane(all / kFirstSizeBit) : 0;
    epoch.opaque = (all & kOpaqueBit) != 0;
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
    ForLanes(epoch.uses != 0 ? kAllLanes : 0, [&](int lane) {
      for (uint32_t position = epoch.start + lane; position < epoch.end; position += kLanes) {
        if (NoteAt(position).is_shared()) NoteAt(position).harmless = false;
      }
    });
  }

  WARPSAN_HD Note& NoteAt(uint32_t position) const { return pass_.sieve.notes[position]; }

  const Pass& pass_;
  WordUsers* table_;
  EpochReplay replay_;
  uint32_t running_threads_ = 0;
  PerLane<LaneMask> past_barrier_;  // By warp.
  PerLane<uint32_t> async_sizes_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SHARED_SIEVE_H_
