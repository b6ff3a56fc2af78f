// Compares the accesses in one launch's CrowdLog with those that ask about them.

#ifndef WARPSAN_HOST_ENGINE_CROWD_REVIEW_H_
#define WARPSAN_HOST_ENGINE_CROWD_REVIEW_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "host/engine/signal_judge.h"
#include "shadow/witness/crowd_log.h"

namespace warpsan {

class CrowdReview {
 public:
  // It keeps at most `capacity` accesses. `judge` outlives it.
  CrowdReview(SignalJudge& judge, size_t capacity) : judge_(judge), capacity_(capacity) {}

  // Entries from before `time` may be missing.
  void NoteLoss(Time time) { complete_from_ = std::max(complete_from_, time); }

  struct Result {
    std::vector<Hazard> suspects;  // The pairs that the judge's quick test has left.
    std::set<Site> undecided;      // Those that have asked about accesses which may be lost.
    uint32_t questions = 0;
  };

  // Takes the launch's next entries.
  Result Review(std::span<const CrowdEntry> entries);

 private:
  struct Line {
    std::vector<Witness> loads;
    std::vector<Witness> writes;
    // What has asked since the last of those came, and follows them all.
    absl::flat_hash_set<std::tuple<SignalJudge::Past, Site, int16_t, LaneMask>> answered;
  };

  void Answer(const CrowdEntry& question, Line& line, std::vector<Hazard>& suspects);
  void Compare(const CrowdEntry& question, LaneMask askers, std::vector<Witness>& accesses,
               std::vector<Hazard>& suspects);

  SignalJudge& judge_;
  size_t capacity_;
  size_t kept_ = 0;
  Time complete_from_ = kNever;
  Time latest_ = kNever;
  absl::flat_hash_map<uint64_t, Line> lines_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_CROWD_REVIEW_H_
