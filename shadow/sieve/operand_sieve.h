// All that the sieve does where mbarriers or clusters order accesses: it clears each wgmma whose
// operands lie in lines that no record of its cluster writes. The cluster has to lie wholly in the
// batch.

#ifndef WARPSAN_SHADOW_SIEVE_OPERAND_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_OPERAND_SIEVE_H_

#include <cstdint>

#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/bit_set.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/async_operand.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/witness/mma_operands.h"
#include "shadow/witness/shared_shadow.h"

namespace warpsan {

// A bit for each line of shared memory. The blocks of a cluster share it.
struct SharedLines {
  static constexpr uint32_t kCount = kMaxSharedBytes / kLineBytes;

  WARPSAN_HD void Add(uint32_t offset, uint32_t bytes) {
    const uint64_t end = uint64_t{offset} + bytes;
    for (uint32_t line = offset / kLineBytes; line < kCount && line * uint64_t{kLineBytes} < end;
         ++line) {
      lines.Add(line);
    }
  }

  WARPSAN_HD bool Has(uint32_t offset) const {
    const uint32_t line = offset / kLineBytes;
    return line >= kCount || lines.Has(line);
  }

  BitSet<kCount> lines;
};

class OperandSieve {
 public:
  // `written` has any contents, and nobody else uses it.
  WARPSAN_HD OperandSieve(const SieveView& view, const LaunchState& launch, SharedLines& written)
      : view_(view), launch_(launch), written_(written) {}

  // `segment` is at its first record. Returns how many of its share it has cleared. Collective.
  WARPSAN_HD uint32_t Run(const SummarizedSegment& segment, Share share) {
    ForLanes(kAllLanes, [&](int lane) {
      for (uint32_t i = lane; i < BitSet<SharedLines::kCount>::kWords; i += kLanes)
        written_.lines.words[i] = 0;
    });
    const ClusterShape& cluster = launch_.cluster;
    const uint32_t first_block = cluster.FirstOf(cluster.NumberOf(segment.record().block));
    if (view_.StateOf(launch_, first_block) != 0) return 0;

    PerLane<uint32_t> exits;
    ForLanes(kAllLanes, [&](int lane) {
      segment.ForShareOfLane(lane, [&](uint32_t position, const RecordSummary& /*summary*/) {
        const Record record = view_.batch.RecordAt(position);
        if (OperationOf(record) == Operation::kExit) exits[lane] += CountLanes(record.lanes);
        AddWrites(record);
      });
    });
    if (SumOf(kAllLanes, exits) < cluster.size() * launch_.threads_per_block) return 0;

    PerLane<uint32_t> cleared;
    ForLanes(kAllLanes, [&](int lane) {
      const auto clear = [&](uint32_t position, RecordSummary& summary) {
        if (!ReadsOnlyUnwritten(view_.batch.RecordAt(position))) return;
        summary.proved = true;
        ++cleared[lane];
      };
      segment.ForShareOfLane(lane, clear, share);
    });
    return SumOf(kAllLanes, cleared);
  }

 private:
  WARPSAN_HD static Operation OperationOf(const Record& record) {
    return static_cast<Operation>(record.operation);
  }

  // An operation on an mbarrier writes it.
  WARPSAN_HD void AddWrites(const Record& record) {
    const Operation operation = OperationOf(record);
    if (operation == Operation::kBulkCopy || operation == Operation::kBulkReduce) {
      const Transfer::End& to = view_.batch.ring.TransferAt(record.payload).ends[1];
      if (to.shared) written_.Add(OffsetOfAddress(to.address), to.bytes);
    }
    if (!HasAddresses(operation) || operation == Operation::kLoad || record.shared == 0) return;
    const CodeIndex code = view_.code.Find(launch_, record.pc);
    uint32_t previous = ~uint32_t{0};
    for (LaneMask rest = record.lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      const uint32_t offset = OffsetOfAddress(view_.batch.ring.AddressOf(record, FirstLane(rest)));
      if (offset == previous) continue;
      previous = offset;
      written_.Add(offset, record.size());
      if (code != kNoCode) AddTensorCopies(view_.code.instructions[code], offset);
    }
  }

  WARPSAN_HD void AddTensorCopies(const Instruction& arrival, uint32_t mbarrier) {
    for (uint32_t i = 0; i < arrival.operands; ++i) {
      const TensorCopy& copy = view_.code.operands[arrival.first_operand + i].copy;
      written_.Add(copy.DestinationFor(mbarrier), copy.bytes);
    }
  }

  WARPSAN_HD bool ReadsOnlyUnwritten(const Record& record) const {
    if (OperationOf(record) != Operation::kMma) return false;
    const CodeIndex code = view_.code.Find(launch_, record.pc);
    if (code == kNoCode) return false;
    for (uint32_t index = 0; index < kMmaOperands; ++index) {
      const auto operand =
          MmaOperand::Of(view_.code, view_.code.instructions[code],
                         view_.batch.ring.TransferAt(record.payload), record.warp, index);
      for (uint32_t granule = operand.first; granule < operand.end; ++granule) {
        if (written_.Has(operand.OffsetOf(granule))) return false;
      }
    }
    return true;
  }

  const SieveView& view_;
  const LaunchState& launch_;
  SharedLines& written_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_OPERAND_SIEVE_H_
