// The host's part in a pass over launches that track signals. It gives each its time and its judge,
// and reads the logs only when a judge has a case.

#ifndef WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_
#define WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "host/base/status.h"
#include "host/engine/crowd_review.h"
#include "host/engine/log_cursor.h"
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
                        std::vector<JudgedHazard>& hazards);

 private:
  struct Launch {
    uint64_t serial;
    ClusterShape cluster;
    LogCursor sync_log;
    LogCursor crowd_log;
    uint32_t questions = 0;  // Those that were asked by the last pass.
    std::unique_ptr<SignalJudge> judge = nullptr;
    std::unique_ptr<CrowdReview> crowds = nullptr;
  };

  uint64_t OldestKept(uint64_t length) const;
  absl::Status ReadSyncLog();
  absl::Status ReviewCrowds(const LaunchState& state, Launch& launch,
                            std::vector<JudgedHazard>& hazards);

  Workspace& workspace_;
  SearchLimits limits_;
  std::map<uint32_t, Launch> started_;  // By tag.
  LogLengths lengths_{};
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SIGNAL_REVIEW_H_
