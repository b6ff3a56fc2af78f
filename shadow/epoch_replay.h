// Tells whether two accesses of shared memory in one barrier epoch may race, by replaying them over
// a WordTable.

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
#include "shadow/word_table.h"

namespace warpsan {

// All methods are uniform.
class EpochReplay {
 public:
  WARPSAN_HD EpochReplay(const Pass& pass, WordTable& table, EpochSpan epoch)
      : pass_(pass), table_(table), epoch_(epoch) {}

  // False if two of its accesses may race, or one with an operation that is open at its start.
  WARPSAN_HD bool IsClean(const LaunchState& launch, const OpenOperations& open) {
    return table_.TakeTurns([&] { return TakeTurn(launch, open); });
  }

 private:
  WARPSAN_HD bool TakeTurn(const LaunchState& launch, const OpenOperations& open) {
    PerLane<uint32_t> warp_syncs;
    for (uint32_t start = open.first(); start < epoch_.end; start += kLanes) {
      const LaneMask earlier = start < epoch_.start ? open.Among(start) : 0;
      PerLane<Note> notes;
      PerLane<Record> records;
      LaneMask rest = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch_.end ||
            (start + lane < epoch_.start && !HasLane(earlier, lane))) {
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
        const bool fits =
            note.kind == Note::Kind::kMma
                ? AddOperands(launch, note, record)
                : Add(note, note.lanes, syncs, record.may_repeat_address(),
                      [&](int lane) { return pass_.batch.ring.AddressOf(record, lane); });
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
        if (!Add(note, lanes, 0, true, [&](int lane) { return operand.OffsetOf(first + lane); })) {
          return false;
        }
      }
    }
    return true;
  }

  template <typename AddressOf>
  WARPSAN_HD bool Add(const Note& note, LaneMask lanes, uint8_t warp_syncs, bool may_repeat,
                      AddressOf address_of) {
    PerLane<uint32_t> words;
    const LaneMask elsewhere = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = address_of(lane);
      // It has to be aligned not to fault.
      words[lane] = static_cast<uint32_t>(address) >> note.size_log
                                                          << (note.size_log - epoch_.word_log);
      return address >= kMaxSharedBytes;
    });
    if (elsewhere != 0) return false;
    lanes = LanesWhere(lanes, [&](int lane) { return table_.AskFor(lane, words[lane]); });
    for (uint32_t part = 0; part < 1U << (note.size_log - epoch_.word_log) && lanes != 0; ++part) {
      const auto conflicts = [&](int lane, bool again) {
        WordUsers& cell = table_.CellOf(words[lane] + part);
        WordUsers users = cell;
        if (again && users.lane == static_cast<uint32_t>(lane)) return false;
        const bool fits = users.Add(table_.turn(), note.warp, lane, warp_syncs, note.use);
        // Not even its own thread may follow an asynchronous access.
        if (note.is_async()) users.many_warps = 1;
        cell = users;
        // The lanes that replay a wgmma stand for no threads.
        return note.kind == Note::Kind::kMma ? users.uses == Note::kWrite : !fits;
      };
      // Lanes of one word overwrite each other, so those that lost add themselves again.
      if (LanesWhere(lanes, [&](int lane) { return conflicts(lane, false); }) != 0 ||
          (may_repeat && LanesWhere(lanes, [&](int lane) { return conflicts(lane, true); }) != 0)) {
        return false;
      }
    }
    return true;
  }

  const Pass& pass_;
  WordTable& table_;
  EpochSpan epoch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_EPOCH_REPLAY_H_
