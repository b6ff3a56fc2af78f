// A cell for each word of a block's shared memory, for the sieve's look at one barrier epoch. The
// table is small enough for real shared memory, so a wider range takes several turns.

#ifndef WARPSAN_SHADOW_SIEVE_WORD_TABLE_H_
#define WARPSAN_SHADOW_SIEVE_WORD_TABLE_H_

#include <cstdint>

#include "shadow/sieve/record_summary.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"

namespace warpsan {

// An epoch's sorted positions. Its words are as wide as its narrowest access of shared memory.
struct EpochSpan {
  // Calls visit(position) in order, for those that fall to this lane.
  template <typename Visitor>
  WARPSAN_HD void ForShareOfLane(int lane, Visitor visit) const {
    for (uint32_t position = start + lane; position < end; position += kLanes) visit(position);
  }

  uint32_t start;
  uint32_t end;
  uint32_t word_log;
};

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
    return many_warps != 0 ? uses != RecordSummary::kWrite
                           : many_lanes == 0 || uses_since_sync != RecordSummary::kWrite;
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

class WordTable {
 public:
  static constexpr uint32_t kWords = 4096;

  // `cells` are kWords of any contents, which nobody else uses.
  WARPSAN_HD explicit WordTable(WordUsers* cells) : cells_(cells) {}

  // Calls take_turn() until each word that was asked for has had its turn. Gives up if that returns
  // false. Collective.
  template <typename Turn>
  WARPSAN_HD bool TakeTurns(Turn take_turn) {
    for (first_word_ = 0; first_word_ != kNoWord; first_word_ = LeastOf(kAllLanes, next_word_)) {
      StartTurn();
      if (!take_turn()) return false;
    }
    return true;
  }

  // Whether this turn is that of the aligned access which `lane` has at `word`.
  WARPSAN_HD bool AskFor(int lane, uint32_t word) {
    if (Holds(word)) return true;
    if (word < first_word_) return false;
    // No access then straddles two turns.
    const uint32_t aligned = word - word % kMaxAccessBytes;
    if (aligned < next_word_[lane]) next_word_[lane] = aligned;
    return false;
  }

  WARPSAN_HD bool Holds(uint32_t word) const { return word - first_word_ < kWords; }

  // A cell with any other turn is unused.
  WARPSAN_HD uint32_t turn() const { return turn_; }
  WARPSAN_HD WordUsers& CellOf(uint32_t word) const { return cells_[word - first_word_]; }

 private:
  static constexpr uint32_t kLastTurn = 255;
  static constexpr uint32_t kNoWord = ~uint32_t{0};

  WARPSAN_HD void StartTurn() {
    ForLanes(kAllLanes, [&](int lane) {
      next_word_[lane] = kNoWord;
      if (turn_ != kLastTurn) return;
      for (uint32_t word = lane; word < kWords; word += kLanes) cells_[word] = {};
    });
    turn_ = turn_ % kLastTurn + 1;
  }

  WordUsers* cells_;
  uint32_t turn_ = kLastTurn;
  uint32_t first_word_ = 0;
  PerLane<uint32_t> next_word_;  // Where the next turn has to start, for this lane's accesses.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_WORD_TABLE_H_
