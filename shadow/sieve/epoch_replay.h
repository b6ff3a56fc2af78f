// Tells whether two accesses of shared memory in one barrier epoch may race, by replaying them over
// a WordTable.

#ifndef WARPSAN_SHADOW_SIEVE_EPOCH_REPLAY_H_
#define WARPSAN_SHADOW_SIEVE_EPOCH_REPLAY_H_

#include <cstdint>

#include "shadow/sieve/open_operations.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/sieve/word_table.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/mma_operands.h"
#include "shadow/trace/record.h"
#include "shadow/trace/tile_shape.h"

namespace warpsan {

// All methods are collective.
class EpochReplay {
 public:
  WARPSAN_HD EpochReplay(const SieveView& view, WordTable& table, EpochSpan epoch)
      : view_(view), table_(table), epoch_(epoch) {}

  // False if two of its accesses may race, or one with an operation that is open at its start.
  WARPSAN_HD bool IsClean(const OpenOperations& open) {
    return table_.TakeTurns([&] { return TakeTurn(open); });
  }

 private:
  WARPSAN_HD bool TakeTurn(const OpenOperations& open) {
    PerLane<uint32_t> warp_syncs;
    for (uint32_t start = open.first(); start < epoch_.end; start += kLanes) {
      const LaneMask earlier = start < epoch_.start ? open.Among(start) : 0;
      PerLane<RecordSummary> summaries;
      PerLane<Record> records;
      LaneMask rest = LanesWhere(kAllLanes, [&](int lane) {
        if (start + lane >= epoch_.end ||
            (start + lane < epoch_.start && !HasLane(earlier, lane))) {
          return false;
        }
        summaries[lane] = view_.SummaryAt(start + lane);
        if (!summaries[lane].is_shared())
          return summaries[lane].kind == RecordSummary::Kind::kWarpSync;
        records[lane] = view_.batch.RecordAt(start + lane);
        view_.batch.ring.PrefetchPayload(records[lane]);
        return true;
      });
      for (; rest != 0; rest = WithoutFirstLane(rest)) {
        const RecordSummary summary = ValueOfLane(summaries, FirstLane(rest));
        if (summary.kind == RecordSummary::Kind::kWarpSync) {
          ForLanes(LaneBit(summary.warp), [&](int warp) { ++warp_syncs[warp]; });
          continue;
        }
        const Record record = ValueOfLane(records, FirstLane(rest));
        const auto syncs = static_cast<uint8_t>(ValueOfLane(warp_syncs, summary.warp));
        const bool fits =
            summary.kind == RecordSummary::Kind::kMma
                ? AddOperands(summary, record)
                : Add(summary, summary.lanes, syncs, record.may_repeat_address(),
                      [&](int lane) { return view_.batch.ring.AddressOf(record, lane); });
        if (!fits) return false;
      }
    }
    return true;
  }

  WARPSAN_HD bool AddOperands(const RecordSummary& summary, const Record& record) {
    for (uint32_t part = 0; part < kMmaParts; ++part) {
      const TileShape shape =
          ShapeOfMma(view_.batch.ring.TransferAt(record.payload), summary.warp, part);
      for (uint32_t first = 0, size = shape.size(); first < size; first += kLanes) {
        const uint32_t left = size - first;
        const LaneMask lanes = left < kLanes ? LanesBelow(static_cast<int>(left)) : kAllLanes;
        if (!Add(summary, lanes, 0, true,
                 [&](int lane) { return shape.At(first + lane) * kGranuleBytes; })) {
          return false;
        }
      }
    }
    return true;
  }

  template <typename AddressOf>
  WARPSAN_HD bool Add(const RecordSummary& summary, LaneMask lanes, uint8_t warp_syncs,
                      bool may_repeat, AddressOf address_of) {
    PerLane<uint32_t> words;
    const LaneMask elsewhere = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = address_of(lane);
      // It has to be aligned not to fault.
      words[lane] = static_cast<uint32_t>(address) >> summary.size_log
                                                          << (summary.size_log - epoch_.word_log);
      return address >= kMaxSharedBytes;
    });
    if (elsewhere != 0) return false;
    lanes = LanesWhere(lanes, [&](int lane) { return table_.AskFor(lane, words[lane]); });
    for (uint32_t part = 0; part < 1U << (summary.size_log - epoch_.word_log) && lanes != 0;
         ++part) {
      const auto conflicts = [&](int lane, bool again) {
        WordUsers& cell = table_.CellOf(words[lane] + part);
        WordUsers users = cell;
        if (again && users.lane == static_cast<uint32_t>(lane)) return false;
        const bool fits = users.Add(table_.turn(), summary.warp, lane, warp_syncs, summary.use);
        // Not even its own thread may follow an asynchronous access.
        if (summary.is_async()) users.many_warps = 1;
        cell = users;
        // The lanes that replay a wgmma stand for no threads.
        return summary.kind == RecordSummary::Kind::kMma ? users.uses == RecordSummary::kWrite
                                                         : !fits;
      };
      // Lanes of one word overwrite each other, so those that lost add themselves again.
      if (LanesWhere(lanes, [&](int lane) { return conflicts(lane, false); }) != 0 ||
          (may_repeat && LanesWhere(lanes, [&](int lane) { return conflicts(lane, true); }) != 0)) {
        return false;
      }
    }
    return true;
  }

  const SieveView& view_;
  WordTable& table_;
  EpochSpan epoch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_EPOCH_REPLAY_H_
