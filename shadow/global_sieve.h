// Finds the accesses of global memory that nothing in the batch can race with. Each step runs for
// all records, in any order, before the next starts.
//
// A line that nobody writes is safe. So is one that keeps any Alibi through all its accesses.

#ifndef WARPSAN_SHADOW_GLOBAL_SIEVE_H_
#define WARPSAN_SHADOW_GLOBAL_SIEVE_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/line_runs.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/scramble.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// For one record, and run by one thread.
class GlobalSieve {
 public:
  WARPSAN_HD GlobalSieve(const Pass& pass, uint32_t position)
      : pass_(pass), note_(pass.sieve.notes[position]), record_(pass.RecordAt(position)) {}

  // The first step: a write enters its lines in the table.
  WARPSAN_HD void Claim() const {
    if (is_load()) return;
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      pass_.sieve.written->Add(run.line);
      LineClaim* claim = Probe(run, [&](LineClaim& free, uint32_t tag) {
        const uint32_t found = AtomicCompareAndSwap(&free.tag, 0U, tag);
        if (found != 0) return found;
        free.block = record_.block;
        AtomicSetBits(&free.bits, MappingOf(run) << kMappingShift | ThreadOf(run) << kThreadShift);
        return tag;
      });
      if (claim != nullptr &&
          (run.repeats_word || (claim->written_words & run.words) != 0 ||
           (AtomicSetBits(&claim->written_words, run.words) & run.words) != 0)) {
        Lose(*claim, kWrittenOnce);
      }
    });
  }

  // The second: any access takes from its lines the alibis that it contradicts.
  WARPSAN_HD void Contest() const {
    ForEachRun([&](const LineRun& run) {
      LineClaim* claim = Find(run);
      if (claim == nullptr || claim->tag == 0) return;
      // A cp.async may race with its own thread.
      const bool same_block = claim->block == record_.block && operation() != Operation::kCopyLoad;
      const bool same_mapping =
          same_block && run.is_dense && claim->bits >> kMappingShift == MappingOf(run);
      const bool same_thread = same_block && CountLanes(run.lanes) == 1 &&
                               (claim->bits >> kThreadShift) % kBlockThreads == ThreadOf(run);
      const bool reads_written = is_load() && (claim->written_words & run.words) != 0;
      const bool suits_flags = note_.rivals == Note::kWeakOnes ||
                               (note_.rivals == Note::kWeakOrVolatileOnes && same_mapping);
      Lose(*claim, (same_thread ? 0U : kOneThread) | (same_mapping ? 0U : kOneMapping) |
                       (reads_written ? kWrittenOnce : 0U) | (suits_flags ? 0U : kFlags));
    });
  }

  struct Finding {
    bool is_harmless = true;
    bool reads_written_line = false;
  };

  // The third.
  WARPSAN_HD Finding Judge() const {
    Finding finding;
    ForEachRun([&](const LineRun& run) {
      const LineClaim* claim = Find(run);
      finding.is_harmless &= claim != nullptr && (claim->bits & kAllAlibis) != kAllAlibis;
      finding.reads_written_line |= is_load() && (claim == nullptr || claim->tag != 0);
    });
    return finding;
  }

 private:
  enum Alibi : uint32_t {
    kOneThread = 1,
    kOneMapping = 2,   // One warp uses it, and each lane always has the same bytes.
    kWrittenOnce = 4,  // No word is written twice, or both written and read.
    kFlags = 8,        // No access is weak, and those that mind volatile ones have one mapping.
    kAllAlibis = 15,
  };
  static constexpr uint32_t kThreadShift = 4;
  static constexpr uint32_t kMappingShift = 14;
  static constexpr uint32_t kBlockThreads = 1U << (kMappingShift - kThreadShift);
  static constexpr uint32_t kProbes = 8;
  static constexpr uint32_t kNeighbours = 8;  // Lines whose claims lie side by side.

  WARPSAN_HD Operation operation() const { return static_cast<Operation>(record_.operation); }
  WARPSAN_HD bool is_load() const { return IsLoad(operation()); }

  // Leaves out those that are sure to have no claim.
  template <typename Visitor>
  WARPSAN_HD void ForEachRun(Visitor visit) const {
    ForEachLineRun(pass_.batch.ring, record_, [&](const LineRun& run) {
      if (pass_.sieve.written->Has(run.line)) visit(run);
    });
  }

  // The run's first.
  WARPSAN_HD uint32_t ThreadOf(const LineRun& run) const {
    return record_.warp * kLanes + FirstLane(run.lanes);
  }

  WARPSAN_HD uint32_t MappingOf(const LineRun& run) const {
    return static_cast<uint32_t>(run.origin) % 1024 << 8 | record_.size_log << 5 |
           static_cast<uint32_t>(record_.warp);
  }

  // The line's claim, or else the first free one at which `on_free` returns its tag. Null if there
  // is neither. Lines that share a claim by chance only lose alibis.
  template <typename OnFree>
  WARPSAN_HD LineClaim* Probe(const LineRun& run, OnFree on_free) const {
    const uint64_t hash = Scramble(run.line / kNeighbours ^ uint64_t{record_.launch} << 40);
    const uint32_t tag = static_cast<uint32_t>(hash >> 32) | 1;
    for (uint32_t probe = 0; probe < kProbes; ++probe) {
      const uint64_t slot = (hash + uint64_t{probe} * tag) * kNeighbours + run.line % kNeighbours;
      LineClaim& claim = pass_.sieve.claims[slot & (pass_.sieve.claim_count - 1)];
      const uint32_t found = claim.tag;
      if ((found != 0 ? found : on_free(claim, tag)) == tag) return &claim;
    }
    return nullptr;
  }

  // A line that nobody writes gives a free claim.
  WARPSAN_HD LineClaim* Find(const LineRun& run) const {
    return Probe(run, [](LineClaim& /*free*/, uint32_t tag) { return tag; });
  }

  WARPSAN_HD static void Lose(LineClaim& claim, uint32_t alibis) {
    if ((alibis & ~claim.bits) != 0) AtomicSetBits(&claim.bits, alibis);
  }

  const Pass& pass_;
  Note note_;
  Record record_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_GLOBAL_SIEVE_H_
