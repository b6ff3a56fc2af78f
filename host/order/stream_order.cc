#include "host/order/stream_order.h"

#include <utility>

namespace warpsan {

using Kind = SyncObject::Kind;

absl::Status StreamOrder::On(const StreamCreated& step) {
  Stream& stream = streams_[step.stream];
  stream.identity = step;
  uint64_t& context = contexts_[step.context].number;
  if (context == 0) context = ++used_contexts_;
  stream.context_number = context;
  if (step.kind != StreamKind::kLegacy) {
    stream.number =
        ++(step.kind == StreamKind::kPerThread ? per_thread_streams_ : created_streams_);
  }
  return absl::OkStatus();
}

absl::Status StreamOrder::On(const Ordered& step) {
  if (step.kind == Ordered::Kind::kAtTrigger || step.kind == Ordered::Kind::kAtStart) {
    return RecordEarly(step);
  }
  if (step.earlier.kind == Kind::kHost)
    return absl::InvalidArgumentError("an event waits for the host");
  WARPSAN_ASSIGN_OR_RETURN(const OrderClock past, PastOf(step.earlier));
  if (step.kind == Ordered::Kind::kImplicit) {
    host_.LearnImplicitly(past);
    return absl::OkStatus();
  }
  // Recording an event is an operation of its stream. A wait by the host is none.
  if (step.later.kind == Kind::kEvent) Leave(step.earlier);
  const auto event = events_.find(step.earlier.id);
  if (step.earlier.kind == Kind::kEvent && event != events_.end() &&
      (step.later.kind == Kind::kStream || step.later.kind == Kind::kNode)) {
    WARPSAN_ASSIGN_OR_RETURN(Queue* const queue, Enter(step.later));
    queue->awaitable.Learn(event->second.awaitable);
  }
  return Wait(step.later, past);
}

absl::Status StreamOrder::RecordEarly(const Ordered& step) {
  WARPSAN_ASSIGN_OR_RETURN(const Queue* queue, Enter(step.earlier));
  const bool at_trigger = step.kind == Ordered::Kind::kAtTrigger;
  Event& event = events_[step.later.id];
  event.past = (at_trigger ? queue->early_past : queue->past_at_start).value_or(queue->past);
  event.awaitable = at_trigger ? queue->past : event.past;
  return absl::OkStatus();
}

absl::Status StreamOrder::On(const Destroyed& step) {
  const auto [kind, id, node] = step.object;
  if (kind == Kind::kStream) streams_.erase(id);
  if (kind == Kind::kEvent) events_.erase(id);
  if (kind == Kind::kNode) graphs_.erase(id);
  if (kind != Kind::kContext) return absl::OkStatus();
  // None of its work outlives it.
  WARPSAN_RETURN_IF_ERROR(Wait(SyncObject::Host(), contexts_[id].all));
  contexts_.erase(id);
  absl::erase_if(streams_, [&](const auto& stream) {
    return stream.second.identity.context == step.object.id;
  });
  return absl::OkStatus();
}

absl::Status StreamOrder::On(const NodeAdded& step) {
  const auto [graph, is_new] = graphs_.try_emplace(step.graph, instantiated_graphs_ + 1);
  instantiated_graphs_ += is_new ? 1 : 0;
  return graph->second.Add(step);
}

absl::Status StreamOrder::On(const EdgeAdded& step) {
  WARPSAN_ASSIGN_OR_RETURN(GraphOrder* const graph, FindGraph(step.graph));
  return graph->Add(step);
}

absl::Status StreamOrder::On(const ReplayBegan& step) {
  WARPSAN_ASSIGN_OR_RETURN(GraphOrder* const graph, FindGraph(step.graph));
  WARPSAN_ASSIGN_OR_RETURN(const OrderClock past, PastOf(SyncObject::Stream(step.stream)));
  graph->Begin(step.stream, past);
  return absl::OkStatus();
}

absl::Status StreamOrder::On(const ReplayEnded& step) {
  WARPSAN_ASSIGN_OR_RETURN(GraphOrder* const graph, FindGraph(step.graph));
  return Wait(SyncObject::Stream(graph->stream()), graph->End());
}

absl::Status StreamOrder::On(const ThreadChanged& step) {
  host_.On(step);
  return absl::OkStatus();
}

absl::Status StreamOrder::On(const ThreadMet& step) {
  host_.On(step);
  return absl::OkStatus();
}

absl::StatusOr<GraphOrder*> StreamOrder::FindGraph(uint64_t id) {
  const auto found = graphs_.find(id);
  if (found == graphs_.end()) return absl::NotFoundError("an event names an unknown graph");
  return &found->second;
}

absl::StatusOr<Queue*> StreamOrder::Enter(SyncObject object) {
  if (object.kind == Kind::kHost) {
    host_accesses_.past = *host_.of_this_thread();
    return &host_accesses_;
  }
  if (object.kind == Kind::kNode) {
    WARPSAN_ASSIGN_OR_RETURN(GraphOrder* const graph, FindGraph(object.id));
    return graph->Reach(object.node);
  }
  const auto found = streams_.find(object.id);
  if (object.kind != Kind::kStream || found == streams_.end()) {
    return absl::NotFoundError("an event names an unknown stream");
  }
  Stream& stream = found->second;
  const Context& context = contexts_[stream.identity.context];
  stream.Learn(*host_.of_this_thread());
  stream.Learn(context.awaited);
  stream.Learn(contexts_[stream.identity.root_context].awaited);
  if (stream.identity.kind != StreamKind::kNonBlocking) {
    stream.Learn(stream.identity.kind == StreamKind::kLegacy ? context.blocking : context.legacy);
  }
  return &stream;
}

void StreamOrder::Leave(SyncObject object) {
  if (object.kind != Kind::kStream) return;
  const Stream& stream = streams_.at(object.id);
  Context& context = contexts_[stream.identity.context];
  context.all.Learn(stream.past);
  contexts_[stream.identity.root_context].all.Learn(stream.past);
  if (stream.identity.kind == StreamKind::kNonBlocking) return;
  (stream.identity.kind == StreamKind::kLegacy ? context.legacy : context.blocking)
      .Learn(stream.past);
}

absl::StatusOr<OrderClock> StreamOrder::PastOf(SyncObject object) {
  if (object.kind == Kind::kEverything) return issued_;
  if (object.kind == Kind::kContext) return contexts_[object.id].all;
  if (object.kind == Kind::kEvent) {
    const auto found = events_.find(object.id);
    return found != events_.end() ? found->second.past : OrderClock();
  }
  WARPSAN_ASSIGN_OR_RETURN(const Queue* queue, Enter(object));
  return queue->past;
}

absl::Status StreamOrder::Wait(SyncObject object, const OrderClock& past) {
  if (object.kind == Kind::kEvent) {
    events_[object.id] = {past, past};
  } else if (object.kind == Kind::kContext) {
    contexts_[object.id].awaited.Learn(past);
    contexts_[object.id].all.Learn(past);
  } else if (object.kind != Kind::kHost) {
    WARPSAN_ASSIGN_OR_RETURN(Queue* const queue, Enter(object));
    queue->Learn(past);
    Leave(object);
  } else {
    host_.Learn(past);
  }
  return absl::OkStatus();
}

uint32_t StreamOrder::ChooseTimeline(Queue& queue) {
  const auto follows = [&](uint32_t timeline) { return queue.past[timeline] == issued_[timeline]; };
  if (follows(queue.timeline)) return queue.timeline;
  uint32_t oldest = 0;
  for (uint32_t timeline = 0; timeline < kMaxTimelines; ++timeline) {
    if (follows(timeline)) return timeline;
    if (issued_[timeline] < issued_[oldest]) oldest = timeline;
  }
  // If the driver has waited for it, only an info can be lost.
  if (!host_.implicit()->Knows({oldest, issued_[oldest]})) ++operations_past_limit_;
  OrderClock assumed;
  assumed.Learn({oldest, issued_[oldest]});
  queue.Learn(assumed);
  return oldest;
}

ReportedQueue StreamOrder::Describe(SyncObject object) const {
  ReportedQueue queue;
  if (object.kind == Kind::kNode) {
    const GraphOrder& graph = graphs_.at(object.id);
    queue.node = graph.Describe(object.node);
    object.id = graph.stream();
  }
  if (const auto stream = streams_.find(object.id); stream != streams_.end()) {
    queue.stream_kind = stream->second.identity.kind;
    queue.stream = stream->second.number;
    queue.context = stream->second.context_number;
  }
  return queue;
}

absl::StatusOr<Position> StreamOrder::Issue(SyncObject object, HostMoment moment, Overlap overlap) {
  WARPSAN_ASSIGN_OR_RETURN(Queue* const queue, Enter(object));
  queue->timeline = ChooseTimeline(*queue);
  Position position = {{queue->timeline, moment},
                       queue->past,
                       std::nullopt,
                       Describe(object),
                       host_.implicit(),
                       host_.has_several_threads() ? host_.of_any_thread() : nullptr};
  if (overlap.is_kernel && (overlap.programmatic || object.kind == Kind::kNode)) {
    position.early_past = queue->early_past;
  }
  if (overlap.is_kernel && !queue->past.Knows(queue->awaitable)) {
    if (!position.early_past.has_value()) position.early_past = queue->past;
    queue->past.Learn(queue->awaitable);
    position.past = queue->past;
  }
  queue->past_at_start = position.early_past.value_or(position.past);
  if (overlap.is_kernel) {
    queue->early_past = overlap.triggers_before_wait ? queue->past_at_start : queue->past;
  } else {
    queue->early_past.reset();
  }
  queue->past.Learn(position.stamp);
  issued_.Learn(position.stamp);
  if (object.kind == Kind::kHost) host_.Learn(queue->past);
  Leave(object);
  return position;
}

}  // namespace warpsan
