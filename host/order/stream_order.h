// Gives each operation of a process its past, by the rules of streams, events, contexts and graphs.
// It follows what the program asked for, and knows nothing of when anything ran.

#ifndef WARPSAN_HOST_ORDER_STREAM_ORDER_H_
#define WARPSAN_HOST_ORDER_STREAM_ORDER_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "host/base/status.h"
#include "host/events/steps.h"
#include "host/order/clock.h"
#include "host/order/graph_order.h"
#include "host/order/host_clocks.h"
#include "host/order/operation.h"

namespace warpsan {

// How an operation may overlap its neighbours in a stream. A node's edges say this for its own.
struct Overlap {
  bool is_kernel = false;
  bool programmatic = false;
  bool triggers_before_wait = false;
};

// A method fails if it is given a stream or a node that does not exist.
class StreamOrder {
 public:
  // Past this many operations at once that nothing orders, a new one is taken to follow the oldest.
  static constexpr uint32_t kMaxTimelines = 1024;

  absl::Status On(const StreamCreated& step);
  absl::Status On(const Ordered& step);
  absl::Status On(const Destroyed& step);
  absl::Status On(const NodeAdded& step);
  absl::Status On(const EdgeAdded& step);
  absl::Status On(const ReplayBegan& step);
  absl::Status On(const ReplayEnded& step);
  absl::Status On(const ThreadChanged& step);
  absl::Status On(const ThreadMet& step);

  // `queue` is a stream, a node, or the host for one of its accesses.
  absl::StatusOr<Position> Issue(SyncObject queue, HostMoment moment, Overlap overlap = {});

  absl::StatusOr<OrderClock> PastOf(SyncObject object);
  absl::Status Wait(SyncObject object, const OrderClock& past);

  const HostClocks& host() const { return host_; }
  const OrderClock& issued() const { return issued_; }
  uint64_t TakeOperationsPastLimit() { return std::exchange(operations_past_limit_, 0); }

 private:
  struct Stream : Queue {
    StreamCreated identity;
    uint64_t number = 0;
    uint64_t context_number = 0;
  };

  struct Context {
    uint64_t number = 0;  // Once it has a stream.
    OrderClock all;       // The pasts of its streams, and of those of its green contexts.
    OrderClock blocking;  // Of those that the legacy stream waits for.
    OrderClock legacy;
    OrderClock awaited;  // What the context as a whole has waited for.
  };

  struct Event {
    OrderClock past;
    OrderClock awaitable;  // As in a Queue.
  };

  absl::Status RecordEarly(const Ordered& step);
  // Applies what is implied by any use of the stream or node.
  absl::StatusOr<Queue*> Enter(SyncObject object);
  // Passes its past on to those that wait for it implicitly.
  void Leave(SyncObject object);
  absl::StatusOr<GraphOrder*> FindGraph(uint64_t id);
  uint32_t ChooseTimeline(Queue& queue);
  ReportedQueue Describe(SyncObject object) const;

  HostClocks host_;
  Queue host_accesses_;
  OrderClock issued_;  // The last operation of each timeline.
  absl::node_hash_map<uint64_t, Stream> streams_;
  absl::node_hash_map<uint64_t, Context> contexts_;
  absl::flat_hash_map<uint64_t, Event> events_;
  absl::node_hash_map<uint64_t, GraphOrder> graphs_;
  uint64_t used_contexts_ = 0;
  uint64_t created_streams_ = 0;
  uint64_t per_thread_streams_ = 0;
  uint64_t instantiated_graphs_ = 0;
  uint64_t operations_past_limit_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_STREAM_ORDER_H_
