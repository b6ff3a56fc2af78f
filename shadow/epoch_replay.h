// Tells whether two accesses of shared memory in one barrier epoch may race. They are replayed over
// a table with one cell for each word, where a word is as wide as the epoch's narrowest access. The
// table is small enough for real shared memory, so a wider range takes several turns.

#ifndef WARPSAN_SHADOW_EPOCH_REPLAY_H_
#define WARPSAN_SHADOW_EPOCH_REPLAY_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/mma_operands.h"
#include "shadow/open_operations.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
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
class EpochReplay {
 public:
  static constexpr uint32_t kWords = 4096;

  // `table` has kWords cells of any contents, which nobody else uses.
  WARPSAN_HD EpochReplay(const Pass& pass, WordUsers* table) : pass_(pass), table_(table) {}

  // Sorted positions.
  struct Span {
    uint32_t start;
    uint32_t end;
    uint32_t word_log;
  };

  // False if two of its accesses may race, or one with an operation that is open at its start.
  WARPSAN_HD bool IsClean(const LaunchState& launch, Span epoch, const OpenOperations& open) {
    word_log_ = epoch.word_log;
    for (first_word_ = 0; first_word_ != kNoWord; first_word_ = LeastOf(kAllLanes, next_word_)) {
      if (!TakeTurn(launch, epoch, open)) return false;
    }
    return true;
  }

 private:
  static constexpr uint32_t kLastTurn = 255;
  static constexpr uint32_t kNoWord = ~uint32_t{0};

  // Replays the uses of the kWords words from first_word_ on.
  WARPSAN_HD bool TakeTurn(const LaunchState& launch, Span epoch, const OpenOperations& open) {
    if (turn_ == kLastTurn) {
      ForLanes(kAllLanes, [&](int lane) {
        for (uint32_t word = lane; word < kWords; word += kLanes) table_[word] = {};
      });
      turn_ = 0;
    }
    ++turn_;
    PerLane<uint32_t> warp_syncs;
    ForLanes(kAllLanes, [&](int lane) { next_word_[lane] = kNoWord; });
    for (uint32_t start = open.first(); start < epoch.end; start += kLanes) {
      const LaneMask earlier = start < epoch.start ? open.Among(start) : 0;
      PerLane<Note> notes;
      PerLane<Record> records;
      LaneMask rest = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch.end || (start + lane < epoch.start && !HasLane(earlier, lane))) {
          return false;
        }
        notes[lane] = pass_.sieve.notes[start + lane];
        if (!notes[lane].is_shared()) return notes[lane].kind == Note::Kind::kWarpSync;
        records[lane] = pass_.RecordAt(start + lane);
        pass_.batch.ring.PrefetchPayload(records[lane]);
        return true;
      });
      for (; rest != 0; rest = WithoutFirstLane(rest)) {
        const Note note = ValueOfLane(notes, FirstLane(rest));
        if (note.kind == Note::Kind::kWarpSync) {
          ForLanes(LaneBit(note.warp), [&](int warp) { ++warp_syncs[warp]; });
          continue;
        }
        const Record record = ValueOfLane(records, FirstLane(rest));
        const auto syncs = static_cast<uint8_t>(ValueOfLane(warp_syncs, note.warp));
        const bool fits = note.kind == Note::Kind::kMma
                              ? AddOperands(launch, note, record)
                              : Add(note, note.lanes, syncs, [&](int lane) {
                                  return pass_.batch.ring.AddressOf(record, lane);
                                });
        if (!fits) return false;
      }
    }
    return true;
  }

  WARPSAN_HD bool AddOperands(const LaunchState& launch, const Note& note, const Record& record) {
    const Instruction& instruction = pass_.code.instructions[pass_.code.Find(launch, record.pc)];
    const Transfer& transfer = pass_.batch.ring.TransferAt(record.payload);
    for (uint32_t index = 0; index < kMmaOperands; ++index) {
      const auto operand = MmaOperand::Of(pass_.code, instruction, transfer, note.warp, index);
      for (uint32_t first = operand.first; first < operand.end; first += kLanes) {
        const uint32_t left = operand.end - first;
        const LaneMask lanes = left < kLanes ? LanesBelow(static_cast<int>(left)) : kAllLanes;
        if (!Add(note, lanes, 0, [&](int lane) { return operand.OffsetOf(first + lane); })) {
          return false;
        }
      }
    }
    return true;
  }

  template <typename AddressOf>
  WARPSAN_HD bool Add(const Note& note, LaneMask lanes, uint8_t warp_syncs, AddressOf address_of) {
    PerLane<uint32_t> words;
    const LaneMask elsewhere = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = address_of(lane);
      // Once aligned, as it must be not to fault, an access lies within one turn's words.
      words[lane] = static_cast<uint32_t>(address) >> note.size_log << (note.size_log - word_log_);
      return address >= kMaxSharedBytes;
    });
    if (elsewhere != 0) return false;
    lanes = LanesWhere(lanes, [&](int lane) {
      if (words[lane] < first_word_) return false;
      if (words[lane] < first_word_ + kWords) return true;
      const uint32_t aligned = words[lane] - words[lane] % kMaxAccessBytes;
      if (aligned < next_word_[lane]) next_word_[lane] = aligned;
      return false;
    });
    for (uint32_t part = 0; part < 1U << (note.size_log - word_log_) && lanes != 0; ++part) {
      const auto conflicts = [&](int lane, bool again) {
        WordUsers& cell = table_[words[lane] - first_word_ + part];
        WordUsers users = cell;
        if (again && users.lane == static_cast<uint32_t>(lane)) return false;
        const bool fits = users.Add(turn_, note.warp, lane, warp_syncs, note.use);
        // Not even its own thread may follow an asynchronous access.
        if (note.is_async()) users.many_warps = 1;
        cell = users;
        // The lanes that replay a wgmma stand for no threads.
        return note.kind == Note::Kind::kMma ? users.uses == Note::kWrite : !fits;
      };
      // Lanes of one word overwrite each other, so those that lost add themselves again.
      if (LanesWhere(lanes, [&](int lane) { return conflicts(lane, false); }) != 0 ||
          LanesWhere(lanes, [&](int lane) { return conflicts(lane, true); }) != 0) {
        return false;
      }
    }
    return true;
  }

  const Pass& pass_;
  WordUsers* table_;
  uint32_t turn_ = kLastTurn;
  uint32_t word_log_ = 0;
  uint32_t first_word_ = 0;
  PerLane<uint32_t> next_word_;  // Where the next turn has to start, for this lane's accesses.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_EPOCH_REPLAY_H_
