// A block may add to its bins, or read its table, in one epoch that outlasts many batches. The
// sieve cannot clear that, as a store may yet come. But whatever races with an access also races
// with one of two like accesses by different warps. So the workers need only those two for each
// word, over all of the epoch's batches.
//
// The later ones lose their sites by this. So it spares a short part of an epoch, and the start of
// a longer one where the batch has few blocks.

#ifndef WARPSAN_SHADOW_EPOCH_THINNING_H_
#define WARPSAN_SHADOW_EPOCH_THINNING_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/record.h"
#include "shadow/shared_shadow.h"
#include "shadow/sieve_tables.h"
#include "shadow/witness.h"
#include "shadow/word_table.h"

namespace warpsan {

// Run and the turns are uniform.
class EpochThinning {
 public:
  static constexpr uint32_t kSparedRecords = 256;

  WARPSAN_HD EpochThinning(const Pass& pass, const LaunchState& launch, WordTable& table,
                           EpochSpan epoch)
      : pass_(pass), launch_(launch), table_(table), epoch_(epoch) {}

  // All the epoch's accesses of shared memory have one Note::Use, which is no write, and its launch
  // has no signals. `past` is the block's state if that has the epoch's earlier witnesses, or 0.
  WARPSAN_HD void Run(uint32_t use, Node past) {
    if (epoch_.end - epoch_.start <= kSparedRecords || epoch_.word_log < kLeastWordLog) return;
    table_.TakeTurns([&] {
      if (past != 0) Recall(use, SharedShadow(pass_.pool, past, 1));
      TakeTurn();
      return true;
    });
  }

 private:
  static constexpr uint32_t kLeastWordLog = 2;  // Narrower words would take too many turns.
  static constexpr uint32_t kFewBlocks = 256;   // More than a GPU has processors.

  // Adds the witnesses of this turn's words.
  WARPSAN_HD void Recall(uint32_t use, const SharedShadow& shadow) {
    const uint32_t first = (table_.first_word() << epoch_.word_log) / kLineBytes;
    const uint32_t last = first + (WordTable::kWords << epoch_.word_log) / kLineBytes;
    ForLanes(kAllLanes, [&](int lane) {
      for (uint32_t line = first + lane; line <= last && shadow.Holds(uint64_t{line} * kLineBytes);
           line += kLanes) {
        ForEachWitnessOfLine(pass_.pool, shadow.Peek(line),
                             [&](const Witness& witness) { RecallWitness(use, line, witness); });
      }
    });
  }

  WARPSAN_HD void RecallWitness(uint32_t use, uint32_t line, const Witness& witness) {
    const AccessType type = witness.type;
    if (!IsTypical(type) || UseOfShared(type) != use || witness.data != AllBytes(type.size())) {
      return;
    }
    const LaneMask lanes = witness.stride == 0 ? LaneBit(0) : witness.lanes;
    for (LaneMask rest = lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      const uint32_t word =
          (line * kLineBytes + witness.OffsetOf(FirstLane(rest))) >> epoch_.word_log;
      if (table_.Holds(word)) Use(word, type.size(), witness.warp);
    }
  }

  WARPSAN_HD void TakeTurn() {
    const uint32_t spared = pass_.batch_status->segments <= kFewBlocks ? kSparedRecords : 0;
    for (uint32_t start = epoch_.start; start < epoch_.end; start += kLanes) {
      PerLane<Record> records;
      PerLane<LaneMask> needless;
      const LaneMask typical = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch_.end || !pass_.sieve.notes[start + lane].is_shared())
          return false;
        records[lane] = pass_.RecordAt(start + lane);
        pass_.batch.ring.PrefetchPayload(records[lane]);
        return IsTypical(records[lane]);
      });
      for (LaneMask rest = typical; rest != 0; rest = WithoutFirstLane(rest)) {
        const LaneMask covered = Add(ValueOfLane(records, FirstLane(rest)));
        ForLanes(LaneBit(FirstLane(rest)), [&](int lane) { needless[lane] = covered; });
      }
      ForLanes(start - epoch_.start < spared ? 0 : typical, [&](int lane) {
        Note& note = pass_.sieve.notes[start + lane];
        note.lanes &= ~needless[lane];
        note.harmless = note.lanes == 0;
      });
    }
  }

  // Whether it races with just what any other such access of its bytes would.
  WARPSAN_HD static bool IsTypical(AccessType type) {
    return (type.is_plain() || type.operation() == Operation::kAtomic) &&
           !type.traits.in_cas_loop && !type.traits.guessed && !type.traits.polled;
  }

  WARPSAN_HD bool IsTypical(const Record& record) const {
    const Instruction& instruction = pass_.code.instructions[pass_.code.Find(launch_, record.pc)];
    return IsTypical(MakeAccessType(static_cast<Operation>(record.operation), record.size_log,
                                    instruction.traits)) &&
           instruction.used_bytes == 0 && instruction.users.is_all();
  }

  // Returns the lanes whose words two warps had used before.
  WARPSAN_HD LaneMask Add(const Record& record) {
    PerLane<uint32_t> words;
    const LaneMask lanes = LanesWhere(record.lanes, [&](int lane) {
      const uint64_t address = pass_.batch.ring.AddressOf(record, lane);
      if (address >= kMaxSharedBytes || (address & (record.size() - 1)) != 0) return false;
      words[lane] = static_cast<uint32_t>(address) >> epoch_.word_log;
      return table_.AskFor(lane, words[lane]);
    });
    const uint32_t parts = record.size() >> epoch_.word_log;
    const LaneMask covered = LanesWhere(lanes, [&](int lane) {
      bool all = true;
      for (uint32_t part = 0; part < parts; ++part) {
        const WordUsers users = table_.CellOf(words[lane] + part);
        all &= users.turn == table_.turn() && users.many_warps != 0;
      }
      return all;
    });
    ForLanes(lanes & ~covered, [&](int lane) { Use(words[lane], record.size(), record.warp); });
    return covered;
  }

  // The warp has used the whole words of so many bytes from `first` on.
  WARPSAN_HD void Use(uint32_t first, uint32_t bytes, uint32_t warp) {
    for (uint32_t word = first; word < first + (bytes >> epoch_.word_log); ++word) {
      // Other lanes may have the same word, so the cell is written whole.
      WordUsers users = table_.CellOf(word);
      users.Add(table_.turn(), warp, 0, 0, Note::kRead);
      table_.CellOf(word) = users;
    }
  }

  const Pass& pass_;
  const LaunchState& launch_;
  WordTable& table_;
  EpochSpan epoch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_EPOCH_THINNING_H_
