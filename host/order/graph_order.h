// The edges of one executable graph, and the past of each node in the replay that is being issued.

#ifndef WARPSAN_HOST_ORDER_GRAPH_ORDER_H_
#define WARPSAN_HOST_ORDER_GRAPH_ORDER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/base/status.h"
#include "host/events/steps.h"
#include "host/order/clock.h"
#include "host/report/operation.h"

namespace warpsan {

// The state of a stream or a node.
struct Queue {
  void Learn(const OrderClock& clock) {
    past.Learn(clock);
    if (early_past.has_value()) early_past->Learn(clock);
  }

  OrderClock past;  // Of what comes next, so with its own operations.
  // What a programmatic dependent that came next would start after, if that is less.
  std::optional<OrderClock> early_past;
  // What was complete when its last operation started, if it has had one.
  std::optional<OrderClock> past_at_start;
  // What its next kernel's dependency wait is for, because of programmatic events.
  OrderClock awaitable;
  uint32_t timeline = 0;  // Of its last operation.
};

class GraphOrder {
 public:
  explicit GraphOrder(uint64_t number) : number_(number) {}

  absl::Status Add(const NodeAdded& node);
  absl::Status Add(const EdgeAdded& edge);

  // A replay follows `past`, and the replay before it.
  void Begin(uint64_t stream, const OrderClock& past);
  uint64_t stream() const { return stream_; }

  // The edges from earlier nodes are applied as those are now.
  absl::StatusOr<Queue*> Reach(uint32_t node);
  ReportedNode Describe(uint32_t node) const;

  // Returns the past of what follows the replay.
  const OrderClock& End();

 private:
  struct Node {
    NodeAdded identity;
    std::vector<EdgeAdded> edges;  // To it.
  };

  void ReachNext();

  uint64_t number_;
  uint64_t replays_ = 0;
  uint64_t stream_ = 0;
  std::vector<Node> nodes_;
  OrderClock outside_;         // The past of the replay's start, and then of its end.
  std::vector<Queue> queues_;  // Of the nodes that have been reached.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_GRAPH_ORDER_H_
