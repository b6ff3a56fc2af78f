// Finds the barrier epochs of a block in which no two accesses of shared memory can race, and marks
// those accesses as harmless. An epoch has to lie wholly in the batch.
//
// If all its accesses read, or all are atomic, that is enough. Otherwise they are replayed over a
// table with one cell for each word, where a word is as wide as the epoch's narrowest access. The
// table is small enough for real shared memory, so a wider range takes several turns. A cp.async
// belongs to every epoch up to the first barrier after its wait.

#ifndef WARPSAN_SHADOW_SHARED_SIEVE_H_
#define WARPSAN_SHADOW_SHARED_SIEVE_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/open_copies.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// Who has used a word in this turn.
struct WordUsers {
  // Adds a use. False if it may race with an earlier one. `warp_syncs` counts those of its warp.
  WARPSAN_HD bool Add(uint32_t this_turn, uint32_t by_warp, uint32_t by_lane, uint8_t warp_syncs,
                      uint32_t use) {
    if (turn != this_turn) *this = {.turn = this_turn, .warp = by_warp, .lane = by_lane};
    if (syncs != warp_syncs) {
      syncs = warp_syncs;
      uses_since_sync = many_lanes = 0;
    } else if (lane != by_lane) {
      many_lanes = 1;
    }
    if (warp != by_warp) many_warps = 1;
    lane = by_lane;
    uses |= use;
    uses_since_sync |= use;
    return many_warps != 0 ? uses != Note::kWrite
                           : many_lanes == 0 || uses_since_sync != Note::kWrite;
  }

  uint32_t turn : 8;
  uint32_t syncs : 8;  // If the count wraps round, a __syncwarp is only missed.
  uint32_t warp : 5;
  uint32_t lane : 5;
  uint32_t uses : 2;
  uint32_t uses_since_sync : 2;
  uint32_t many_warps : 1;
  uint32_t many_lanes : 1;
};
static_assert(sizeof(WordUsers) == 4);

// All methods are uniform.
class SharedSieve {
 public:
  static constexpr uint32_t kWords = 4096;

  // `table` has kWords cells of any contents, which nobody else uses.
  WARPSAN_HD SharedSieve(const Pass& pass, WordUsers* table) : pass_(pass), table_(table) {}

  struct Extent {
    bool is_whole;        // The segment holds its block from start to end.
    uint32_t open_epoch;  // Where the epoch starts that outlasts the batch; or the segment's end.
  };

  // `segment` is at its first record.
  WARPSAN_HD Extent Run(const LaunchState& launch, const Segment& segment) {
    const Node state = pass_.open_blocks.Find(launch.tag, segment.record().block);
    const BlockState& block = *pass_.pool.At<BlockState>(state);
    running_threads_ = state != 0 ? block.running_threads : launch.threads_per_block;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] = state != 0 ? block.clock.past_barrier(warp) : kAllLanes;
    });
    const bool has_copies = launch.protocols.pipelined();
    OpenCopies copies(pass_.sieve.notes, launch.threads_per_block, segment.position(),
                      has_copies && state != 0);
    copy_sizes_ = {};
    for (uint32_t start = segment.position();;) {
      if (has_copies) copies.StartEpoch(start);
      Epoch epoch = Survey(segment, start, copies);
      epoch.first_copy = has_copies ? copies.first() : start;
      const bool is_known = (state == 0 || start != segment.position()) &&
                            epoch.ending != Ending::kBatch && !epoch.opaque && copies.AreKnown();
      const bool is_plain =
          epoch.uses == 0 || (epoch.uses != Note::kWrite && epoch.first_copy == start);
      if (!is_known || !(is_plain || Replay(epoch, copies))) {
        copies.Doubt();
      } else if (epoch.uses != 0) {
        MarkHarmless(epoch);
      }
      if (epoch.ending == Ending::kBatch) return {false, start};
      if (epoch.ending == Ending::kExit)
        return {state == 0 && !segment.Holds(epoch.end), epoch.end};
      start = epoch.end;
    }
  }

 private:
  enum class Ending : uint8_t { kBarrier, kExit, kBatch };

  struct Epoch {
    uint32_t start;
    uint32_t end;  // Just past the record that ends it.
    Ending ending;
    uint32_t uses;
    uint32_t word_log;
    bool opaque;
    uint32_t first_copy;  // Of those that are open at its start; or else that.
  };

  // Above the uses, a survey keeps these.
  static constexpr uint32_t kOpaqueBit = 4;
  static constexpr uint32_t kFirstSizeBit = 8;

  static constexpr uint32_t kLastTurn = 255;
  static constexpr uint32_t kNoWord = ~uint32_t{0};

  WARPSAN_HD Epoch Survey(const Segment& segment, uint32_t start, OpenCopies& copies) {
    PerLane<uint32_t> seen = copy_sizes_;
    Epoch epoch = {.start = start, .end = start, .ending = Ending::kBatch};
    for (LaneMask held = kAllLanes; held == kAllLanes && epoch.ending == Ending::kBatch;) {
      PerLane<Note> notes;
      held = LanesWhere(kAllLanes, [&](int lane) {
        if (epoch.end + lane < pass_.batch.claimed) notes[lane] = NoteAt(epoch.end + lane);
        return segment.Holds(epoch.end + lane);
      });
      LaneMask events = LanesWhere(held, [&](int lane) { return notes[lane].is_event(); });
      for (; events != 0 && epoch.ending == Ending::kBatch; events = WithoutFirstLane(events)) {
        epoch.ending =
            Apply(ValueOfLane(notes, FirstLane(events)), epoch.end + FirstLane(events), copies);
        if (epoch.ending != Ending::kBatch) held = LanesBelow(FirstLane(events)) << 1 | 1;
      }
      ForLanes(held, [&](int lane) {
        const Note& note = notes[lane];
        if (note.is_shared()) seen[lane] |= note.use | kFirstSizeBit << note.size_log;
        if (note.kind == Note::Kind::kCopy) copy_sizes_[lane] |= kFirstSizeBit << note.size_log;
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
  WARPSAN_HD Ending Apply(const Note& note, uint32_t position, OpenCopies& copies) {
    if (note.kind == Note::Kind::kCommit) copies.Commit(note.warp, position);
    if (note.kind == Note::Kind::kWait) copies.Wait(note.warp, note.size_log);
    if (note.kind >= Note::Kind::kCommit) return Ending::kBatch;
    if (note.kind == Note::Kind::kExit) {
      const auto threads = static_cast<uint32_t>(CountLanes(note.lanes));
      if (threads >= running_threads_) return Ending::kExit;
      running_threads_ -= threads;
      return Ending::kBatch;
    }
    const bool is_new = (ValueOfLane(past_barrier_, note.warp) & note.lanes) != 0;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] =
          (is_new ? 0 : past_barrier_[warp]) | (warp == note.warp ? note.lanes : 0);
    });
    return is_new ? Ending::kBarrier : Ending::kBatch;
  }

  // False if two accesses may race.
  WARPSAN_HD bool Replay(const Epoch& epoch, const OpenCopies& copies) {
    for (first_word_ = 0; first_word_ != kNoWord; first_word_ = LeastOf(kAllLanes, next_word_)) {
      if (!TakeTurn(epoch, copies)) return false;
    }
    return true;
  }

  // Replays the uses of the kWords words from first_word_ on.
  WARPSAN_HD bool TakeTurn(const Epoch& epoch, const OpenCopies& copies) {
    if (turn_ == kLastTurn) {
      ForLanes(kAllLanes, [&](int lane) {
        for (uint32_t word = lane; word < kWords; word += kLanes) table_[word] = {};
      });
      turn_ = 0;
    }
    ++turn_;
    PerLane<uint32_t> warp_syncs;
    ForLanes(kAllLanes, [&](int lane) { next_word_[lane] = kNoWord; });
    for (uint32_t start = epoch.first_copy; start < epoch.end; start += kLanes) {
      const LaneMask open = start < epoch.start ? copies.Among(start) : 0;
      PerLane<Note> notes;
      PerLane<Record> records;
      LaneMask rest = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch.end || (start + lane < epoch.start && !HasLane(open, lane))) {
          return false;
        }
        notes[lane] = NoteAt(start + lane);
        if (!notes[lane].is_shared()) return notes[lane].kind == Note::Kind::kWarpSync;
        records[lane] = pass_.RecordAt(start + lane);
        pass_.batch.ring.PrefetchPayload(records[lane]);
        return true;
      });
      for (; rest != 0; rest = WithoutFirstLane(rest)) {
        const Note note = ValueOfLane(notes, FirstLane(rest));
        if (note.kind == Note::Kind::kWarpSync) {
          ForLanes(LaneBit(note.warp), [&](int warp) { ++warp_syncs[warp]; });
        } else if (!Add(note, ValueOfLane(records, FirstLane(rest)), epoch.word_log,
                        static_cast<uint8_t>(ValueOfLane(warp_syncs, note.warp)))) {
          return false;
        }
      }
    }
    return true;
  }

  WARPSAN_HD bool Add(const Note& note, const Record& record, uint32_t word_log,
                      uint8_t warp_syncs) {
    PerLane<uint32_t> words;
    const LaneMask elsewhere = LanesWhere(note.lanes, [&](int lane) {
      const uint64_t address = pass_.batch.ring.AddressOf(record, lane);
      // Once aligned, as it must be not to fault, an access lies within one turn's words.
      words[lane] = static_cast<uint32_t>(address) >> note.size_log << (note.size_log - word_log);
      return address >= kMaxSharedBytes;
    });
    if (elsewhere != 0) return false;
    const LaneMask lanes = LanesWhere(note.lanes, [&](int lane) {
      if (words[lane] < first_word_) return false;
      if (words[lane] < first_word_ + kWords) return true;
      const uint32_t aligned = words[lane] - words[lane] % kMaxAccessBytes;
      if (aligned < next_word_[lane]) next_word_[lane] = aligned;
      return false;
    });
    for (uint32_t part = 0; part < 1U << (note.size_log - word_log) && lanes != 0; ++part) {
      const auto conflicts = [&](int lane, bool again) {
        WordUsers& cell = table_[words[lane] - first_word_ + part];
        WordUsers users = cell;
        if (again && users.lane == static_cast<uint32_t>(lane)) return false;
        const bool fits = users.Add(turn_, note.warp, lane, warp_syncs, note.use);
        // Not even its own thread may follow a copy.
        if (note.kind == Note::Kind::kCopy) users.many_warps = 1;
        cell = users;
        return !fits;
      };
      // Lanes of one word overwrite each other, so those that lost add themselves again.
      if (LanesWhere(lanes, [&](int lane) { return conflicts(lane, false); }) != 0 ||
          LanesWhere(lanes, [&](int lane) { return conflicts(lane, true); }) != 0) {
        return false;
      }
    }
    return true;
  }

  WARPSAN_HD void MarkHarmless(const Epoch& epoch) const {
    ForLanes(kAllLanes, [&](int lane) {
      for (uint32_t position = epoch.start + lane; position < epoch.end; position += kLanes) {
        if (NoteAt(position).is_shared()) NoteAt(position).harmless = true;
      }
    });
  }

  WARPSAN_HD Note& NoteAt(uint32_t position) const { return pass_.sieve.notes[position]; }

  const Pass& pass_;
  WordUsers* table_;
  uint32_t turn_ = kLastTurn;
  uint32_t first_word_ = 0;
  PerLane<uint32_t> next_word_;  // Where the next turn has to start, for this lane's accesses.

  uint32_t running_threads_ = 0;
  PerLane<LaneMask> past_barrier_;  // By warp.
  PerLane<uint32_t> copy_sizes_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SHARED_SIEVE_H_
