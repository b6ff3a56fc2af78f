#include "host/order/graph_order.h"

#include <algorithm>
#include <utility>

namespace warpsan {

absl::Status GraphOrder::Add(const NodeAdded& node) {
  if (node.parent != NodeAdded::kNoParent && node.parent >= nodes_.size()) {
    return absl::InvalidArgumentError("a graph's node precedes its parent");
  }
  nodes_.push_back({node});
  return absl::OkStatus();
}

absl::Status GraphOrder::Add(const EdgeAdded& edge) {
  if (edge.from >= edge.to || edge.to >= nodes_.size()) {
    return absl::InvalidArgumentError("a graph's edge does not lead on to a later node");
  }
  nodes_[edge.to].edges.push_back(edge);
  return absl::OkStatus();
}

void GraphOrder::Begin(uint64_t stream, const OrderClock& past) {
  ++replays_;
  stream_ = stream;
  outside_.Learn(past);
  queues_.clear();
}

void GraphOrder::ReachNext() {
  const std::vector<EdgeAdded>& edges = nodes_[queues_.size()].edges;
  Queue queue = {outside_};
  if (std::ranges::any_of(edges, &EdgeAdded::programmatic)) queue.early_past = outside_;
  for (const EdgeAdded& edge : edges) {
    const Queue& before = queues_[edge.from];
    if (edge.at_start) {
      queue.Learn(before.past_at_start.value_or(before.past));
    } else if (edge.programmatic && before.early_past.has_value()) {
      queue.Learn(*before.early_past);
      queue.past.Learn(before.past);
    } else {
      queue.Learn(before.past);
    }
    queue.timeline = before.timeline;
  }
  queues_.push_back(std::move(queue));
}

absl::StatusOr<Queue*> GraphOrder::Reach(uint32_t node) {
  if (node >= nodes_.size()) return absl::NotFoundError("an event names an unknown node");
  while (queues_.size() <= node) ReachNext();
  return &queues_[node];
}

ReportedNode GraphOrder::Describe(uint32_t node) const {
  ReportedNode result = {.graph = number_, .replay = replays_};
  for (; node != NodeAdded::kNoParent; node = nodes_[node].identity.parent) {
    result.path.push_back(nodes_[node].identity.number);
  }
  std::ranges::reverse(result.path);
  return result;
}

const OrderClock& GraphOrder::End() {
  for (const Queue& queue : queues_) outside_.Learn(queue.past);
  queues_.clear();
  return outside_;
}

}  // namespace warpsan
