// A block may add to its bins, or read its table, in one epoch that outlasts many batches. The
// sieve cannot clear that, as a store may yet come. But whatever races with an access also races
// with one of two like accesses by different warps. So the workers need only those two for each
// word.
//
// The later ones lose their sites by this, so it spares the start of the epoch.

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
#include "shadow/sieve_tables.h"
#include "shadow/word_table.h"

namespace warpsan {

// All methods are uniform, but for IsTypical.
class EpochThinning {
 public:
  static constexpr uint32_t kSparedRecords = 256;

  WARPSAN_HD EpochThinning(const Pass& pass, const LaunchState& launch, WordTable& table)
      : pass_(pass), launch_(launch), table_(table) {}

  // The epoch's accesses of shared memory all read, or are all atomic. Its launch has no signals.
  WARPSAN_HD void Run(EpochSpan epoch) {
    if (epoch.end - epoch.start <= kSparedRecords || epoch.word_log < kLeastWordLog) return;
    table_.TakeTurns([&] {
      TakeTurn(epoch);
      return true;
    });
  }

 private:
  static constexpr uint32_t kLeastWordLog = 2;  // Narrower words would take too many turns.

  WARPSAN_HD void TakeTurn(EpochSpan epoch) {
    for (uint32_t start = epoch.start; start < epoch.end; start += kLanes) {
      PerLane<Record> records;
      PerLane<LaneMask> needless;
      const LaneMask typical = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch.end || !pass_.sieve.notes[start + lane].is_shared()) return false;
        records[lane] = pass_.RecordAt(start + lane);
        pass_.batch.ring.PrefetchPayload(records[lane]);
        return IsTypical(records[lane]);
      });
      for (LaneMask rest = typical; rest != 0; rest = WithoutFirstLane(rest)) {
        const LaneMask covered = Add(ValueOfLane(records, FirstLane(rest)), epoch.word_log);
        ForLanes(LaneBit(FirstLane(rest)), [&](int lane) { needless[lane] = covered; });
      }
      ForLanes(start - epoch.start < kSparedRecords ? 0 : typical, [&](int lane) {
        Note& note = pass_.sieve.notes[start + lane];
        note.lanes &= ~needless[lane];
        note.harmless = note.lanes == 0;
      });
    }
  }

  // Whether it races with just what any other such access of its bytes would.
  WARPSAN_HD bool IsTypical(const Record& record) const {
    const Instruction& instruction = pass_.code.instructions[pass_.code.Find(launch_, record.pc)];
    const InstructionTraits traits = instruction.traits;
    const bool is_update = static_cast<Operation>(record.operation) == Operation::kAtomic;
    return (is_update || traits.strength == Strength::kWeak) && !traits.in_cas_loop &&
           !traits.guessed && !traits.polled && instruction.used_bytes == 0 &&
           instruction.users.is_all();
  }

  // Returns the lanes whose words two warps had used before.
  WARPSAN_HD LaneMask Add(const Record& record, uint32_t word_log) {
    PerLane<uint32_t> words;
    const LaneMask lanes = LanesWhere(record.lanes, [&](int lane) {
      const uint64_t address = pass_.batch.ring.AddressOf(record, lane);
      if (address >= kMaxSharedBytes || (address & (record.size() - 1)) != 0) return false;
      words[lane] = static_cast<uint32_t>(address) >> word_log;
      return table_.AskFor(lane, words[lane]);
    });
    const uint32_t parts = record.size() >> word_log;
    const LaneMask covered = LanesWhere(lanes, [&](int lane) {
      bool all = true;
      for (uint32_t part = 0; part < parts; ++part) {
        const WordUsers users = table_.CellOf(words[lane] + part);
        all &= users.turn == table_.turn() && users.many_warps != 0;
      }
      return all;
    });
    ForLanes(lanes & ~covered, [&](int lane) {
      for (uint32_t part = 0; part < parts; ++part) {
        // Other lanes may have the same word, so the cell is written whole.
        WordUsers users = table_.CellOf(words[lane] + part);
        users.Add(table_.turn(), record.warp, lane, 0, Note::kRead);
        table_.CellOf(words[lane] + part) = users;
      }
    });
    return covered;
  }

  const Pass& pass_;
  const LaunchState& launch_;
  WordTable& table_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_EPOCH_THINNING_H_
