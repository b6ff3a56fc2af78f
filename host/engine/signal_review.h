// The host's part in a pass over launches that track signals. It gives each its time and its judge,
// and reads the SyncLog only when a judge has a case.

#ifndef WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_
#define WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/base/status.h"
#include "host/engine/signal_judge.h"
#include "host/engine/workspace.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/time.h"

namespace warpsan {

// In every method, `launches` are the open ones. The calls come in this order for each batch.
class SignalReview {
 public:
  SignalReview(Workspace& workspace, const SearchLimits& limits)
      : workspace_(workspace), limits_(limits) {}

  void StartBatch(std::span<LaunchState> launches, uint32_t claimed);

  // After each pass. Appends the suspects that nothing orders to `hazards`.
  absl::Status ReviewPass(std::span<const LaunchState> launches, PassResult& result,
                          std::vector<JudgedHazard>& hazards);

  // Diagnoses the batch's `hazards`, and forgets the launches that have ended.
  absl::Status EndBatch(std::span<LaunchState> launches, uint32_t records,
                        std::span<JudgedHazard> hazards);

 private:
  // Events up to a length of the log are from before a time.
  struct Mark {
    uint64_t length;
    Time time;
  };

  struct Launch {
    uint64_t serial;
    ClusterShape cluster;
    uint64_t unread;  // Where its events that the judge lacks may start in the log.
    std::deque<Mark> marks;
    Time lost_until = kNever;
    std::unique_ptr<SignalJudge> judge;
  };

  uint64_t OldestKept(uint64_t length) const;
  absl::Status ReadLog();

  Workspace& workspace_;
  SearchLimits limits_;
  std::map<uint32_t, Launch> started_;  // By tag.
  uint64_t length_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_
