// Has the last word on the conflicts of one launch that tracks signals: whether a path orders a
// suspect, and what a race's best path lacks.

#ifndef WARPSAN_HOST_ENGINE_SIGNAL_JUDGE_H_
#define WARPSAN_HOST_ENGINE_SIGNAL_JUDGE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "host/engine/path_search.h"
#include "host/engine/sync_graph.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/flaws.h"
#include "shadow/rule/hazard.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"

namespace warpsan {

// The hop that should have ordered a race, and does not.
struct WeakLink {
  struct End {
    Site site;
    uint32_t block;
    uint16_t thread;
  };
  End signal;
  End wait;
};

struct JudgedHazard : Hazard {
  // If there is one, `first` is the access that was meant to come first.
  std::optional<WeakLink> link;
  bool hit_limit = false;  // It is undecided because the log or the search was too short.
};

// A step is the work of looking at one event, in a small search. A suspect that needs more is
// undecided.
struct SearchLimits {
  uint64_t steps_per_search = 1 << 23;
  uint64_t steps_per_launch = 1 << 26;
  uint64_t more_steps_per_suspect = 256;
  // Once a pair of sites has a verdict, this much more is spent on looking for a worse one.
  uint64_t steps_per_pair = 1 << 20;
};

class SignalJudge {
 public:
  SignalJudge(size_t max_events, const ClusterShape& cluster, const SearchLimits& limits)
      : graph_(max_events, cluster), limits_(limits), steps_left_(limits.steps_per_launch) {}

  SyncGraph& graph() { return graph_; }

  // Appends the suspects that are not ordered to `hazards`, merged as a HazardTable would. The
  // graph has all events up to each. Reorders `suspects`.
  void Try(std::span<Hazard> suspects, std::vector<JudgedHazard>& hazards);

  // The accesses that have the same events behind them share a search.
  using Past = std::tuple<const SyncEvent*, Time, Time, Time, LaneMask, int, Flaws, bool>;
  Past PastOf(const Hazard& suspect, Flaws tolerated) const;

  // A quick test for one of many accesses before the same later one: whether a flawless path leads
  // from all its lanes. Its searches last until the next Try.
  bool OrdersAllLanes(const Hazard& suspect);

  // Whether further suspects between the hazard's sites would be passed over.
  bool IsKnownRace(const Hazard& hazard) const;

  static bool MayDiagnose(const Hazard& hazard);

  // Gives an error the kind of what its best path lacks, if it has one. A race between lanes keeps
  // its kind, and gets a link if one hands over to the other with no fence. A pair of volatile
  // accesses becomes kNone at a flag, and a warning where a lock or fences were to guard it.
  void Diagnose(JudgedHazard& hazard);

 private:
  std::optional<JudgedHazard> Try(const Hazard& suspect);
  PathSearch::Answer FindPath(const Hazard& suspect, const HazardSide& start);
  PathSearch::Answer AskShared(const Hazard& suspect, const HazardSide& start, Flaws tolerated);
  bool WasObserved(const Hazard& suspect) const;
  std::optional<SignalPath> FindFlawedPath(JudgedHazard& hazard, PathSearch::Options options);
  void DiagnoseVolatile(JudgedHazard& hazard);
  void DiagnoseAsync(JudgedHazard& hazard);
  void DiagnoseLanes(JudgedHazard& hazard);
  PathSearch::Answer Ask(PathSearch& search, const Hazard& hazard, const HazardSide& start,
                         uint64_t& steps_left) const;

  SyncGraph graph_;
  SearchLimits limits_;
  uint64_t steps_left_;
  uint64_t diagnosis_steps_left_ = limits_.steps_per_launch;
  absl::node_hash_map<Past, PathSearch> searches_;         // Of one block, during one Try.
  absl::flat_hash_map<uint64_t, uint64_t> spent_on_pair_;  // Since its first verdict.
  absl::flat_hash_map<uint64_t, int> diagnoses_of_pair_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SIGNAL_JUDGE_H_
