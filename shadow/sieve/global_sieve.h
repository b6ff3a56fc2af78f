// Finds the accesses of global memory that nothing in the batch can race with. Each step runs for
// all records, in any order, before the next starts.
//
// A line that nobody writes is safe. So is one on which all accesses fit one SafePattern.

#ifndef WARPSAN_SHADOW_SIEVE_GLOBAL_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_GLOBAL_SIEVE_H_

#include <cstdint>

#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/line_runs.h"
#include "shadow/trace/record.h"

namespace warpsan {

// For one record, and run by one lane.
class GlobalSieve {
 public:
  WARPSAN_HD GlobalSieve(const SieveView& view, uint32_t position)
      : view_(view),
        position_(position),
        summary_(view.SummaryAt(position)),
        record_(view.batch.RecordAt(position)) {}

  // The first step: a write enters its lines in the table.
  WARPSAN_HD void Claim() const {
    if (is_load()) return;
    ForEachLineRun(view_.batch.ring, record_, [&](const LineRun& run) {
      view_.tables.written->Add(run.line);
      LineClaim* claim = Probe(run, [&](LineClaim& free, uint32_t tag) {
        const uint32_t found = AtomicCompareAndSwap(&free.tag, 0U, tag);
        if (found != 0) return found;
        AtomicSetBits(&free.bits, MappingOf(run) << kMappingShift | ThreadOf(run) << kThreadShift);
        return tag;
      });
      if (claim == nullptr) return;
      if (~position_ > claim->first_writer) AtomicMax(&claim->first_writer, ~position_);
      if (run.repeats_word || (claim->written_words & run.words) != 0 ||
          (AtomicSetBits(&claim->written_words, run.words) & run.words) != 0) {
        RuleOut(*claim, kWrittenOnce);
      }
    });
  }

  // The second: any access rules out for its lines the patterns that it does not fit.
  WARPSAN_HD void MatchPatterns() const {
    ForEachRun([&](const LineRun& run) {
      LineClaim* claim = Find(run);
      if (claim == nullptr || claim->tag == 0) return;
      const uint32_t first_writer = ~claim->first_writer;
      const uint32_t thread = (claim->bits >> kThreadShift) % kBlockThreads;
      const bool reads_written = is_load() && (claim->written_words & run.words) != 0;
      // A cp.async may race with its own thread, and a read-only load with its thread's writes.
      const bool same_warp = thread / kLanes == record_.warp &&
                             view_.batch.keys[first_writer] == view_.batch.keys[position_] &&
                             operation() != Operation::kCopyLoad &&
                             !(summary_.is_read_only && reads_written && first_writer < position_);
      const bool same_mapping =
          same_warp && run.is_dense && claim->bits >> kMappingShift == MappingOf(run);
      const bool same_thread = same_warp && CountLanes(run.lanes) == 1 && thread == ThreadOf(run);
      RuleOut(*claim, (same_thread ? 0U : kOneThread) | (same_mapping ? 0U : kOneMapping) |
                          (reads_written ? kWrittenOnce : 0U) | StrongMisfits(same_mapping));
    });
  }

  // The third: whether each of its lines is unwritten, or has a pattern left.
  WARPSAN_HD bool IsHarmless() const {
    bool is_harmless = true;
    ForEachRun([&](const LineRun& run) {
      const LineClaim* claim = Find(run);
      is_harmless &= claim != nullptr && (claim->bits & kAllPatterns) != kAllPatterns;
    });
    return is_harmless;
  }

 private:
  enum SafePattern : uint32_t {
    kOneThread = 1,
    kOneMapping = 2,   // One warp uses it, and each lane always has the same bytes.
    kWrittenOnce = 4,  // No word is written twice, or both written and read.
    // With these two, no access is weak, and those of volatile data have one mapping.
    kFlags = 8,      // No atomic writes it.
    kCounters = 16,  // No volatile store does.
    kAllPatterns = 31,
  };

  static constexpr uint32_t kThreadShift = 5;
  static constexpr uint32_t kMappingShift = 15;
  static constexpr uint32_t kBlockThreads = 1U << (kMappingShift - kThreadShift);
  static constexpr uint32_t kProbes = 8;
  static constexpr uint32_t kNeighbours = 8;  // Lines whose claims lie side by side.

  WARPSAN_HD Operation operation() const { return static_cast<Operation>(record_.operation); }
  WARPSAN_HD bool is_load() const { return IsLoad(operation()); }

  // Those of kFlags and kCounters that it does not fit.
  WARPSAN_HD uint32_t StrongMisfits(bool same_mapping) const {
    if (summary_.sharing == RecordSummary::kPoll) return 0;
    if (summary_.sharing == RecordSummary::kAtomicWrite) return kFlags;
    if (summary_.sharing == RecordSummary::kPrivate || !same_mapping) return kFlags | kCounters;
    return is_load() ? 0U : kCounters;
  }

  // Leaves out those that are sure to have no claim.
  template <typename Visitor>
  WARPSAN_HD void ForEachRun(Visitor visit) const {
    ForEachLineRun(view_.batch.ring, record_, [&](const LineRun& run) {
      if (view_.tables.written->Has(run.line)) visit(run);
    });
  }

  // The run's first.
  WARPSAN_HD uint32_t ThreadOf(const LineRun& run) const {
    return record_.warp * kLanes + FirstLane(run.lanes);
  }

  WARPSAN_HD uint32_t MappingOf(const LineRun& run) const {
    return static_cast<uint32_t>(run.origin) % 1024 << 3 | record_.size_log;
  }

  // The line's claim, or else the first free one at which `on_free` returns its tag. Null if there
  // is neither. Lines that share a claim by chance only have more patterns ruled out.
  template <typename OnFree>
  WARPSAN_HD LineClaim* Probe(const LineRun& run, OnFree on_free) const {
    const uint64_t hash = HashBits(run.line / kNeighbours ^ uint64_t{record_.launch} << 40);
    const uint32_t tag = static_cast<uint32_t>(hash >> 32) | 1;
    for (uint32_t probe = 0; probe < kProbes; ++probe) {
      const uint64_t slot = (hash + uint64_t{probe} * tag) * kNeighbours + run.line % kNeighbours;
      LineClaim& claim = view_.tables.claims[slot & (view_.tables.claim_count - 1)];
      const uint32_t found = claim.tag;
      if ((found != 0 ? found : on_free(claim, tag)) == tag) return &claim;
    }
    return nullptr;
  }

  // A line that nobody writes gives a free claim.
  WARPSAN_HD LineClaim* Find(const LineRun& run) const {
    return Probe(run, [](LineClaim& /*free*/, uint32_t tag) { return tag; });
  }

  WARPSAN_HD static void RuleOut(LineClaim& claim, uint32_t patterns) {
    if ((patterns & ~claim.bits) != 0) AtomicSetBits(&claim.bits, patterns);
  }

  const SieveView& view_;
  uint32_t position_;
  RecordSummary summary_;
  Record record_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_GLOBAL_SIEVE_H_
