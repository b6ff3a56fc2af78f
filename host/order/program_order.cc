#include "host/order/program_order.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "host/order/transfer_rules.h"

namespace warpsan {

absl::Status ProgramOrder::Apply(const HostStep& step, HostMoment now) {
  const auto apply = [&]<typename Alternative>(const Alternative& alternative) {
    if constexpr (std::is_same_v<Alternative, Transferred>) {
      return Transfer(alternative, now);
    } else if constexpr (std::is_same_v<Alternative, HostAccessed>) {
      return Access(alternative, now);
    } else if constexpr (std::is_same_v<Alternative, Ordered>) {
      return Order(alternative, now);
    } else if constexpr (std::is_same_v<Alternative, WaitBegan>) {
      return BeginWait(alternative);
    } else {
      return streams_.On(alternative);
    }
  };
  absl::Status status = std::visit(apply, step);
  overlaps_.flags().NoteHostClock(streams_.host().of_any_thread());
  return status;
}

absl::Status ProgramOrder::BeginWait(const WaitBegan& step) {
  WARPSAN_ASSIGN_OR_RETURN(const OrderClock past, streams_.PastOf(step.earlier));
  awaited_.Learn(past);
  return absl::OkStatus();
}

absl::Status ProgramOrder::Order(const Ordered& step, HostMoment now) {
  if (step.later.kind == SyncObject::Kind::kHostFunction) {
    WARPSAN_ASSIGN_OR_RETURN(const OrderClock past, streams_.PastOf(step.earlier));
    overlaps_.flags().NoteSignalToHost(past);
  } else if (step.earlier.kind == SyncObject::Kind::kHostFunction) {
    WARPSAN_ASSIGN_OR_RETURN(const Position function, streams_.Issue(step.later, now));
    overlaps_.flags().NoteWait(function.stamp, true);
  } else {
    return streams_.On(step);
  }
  return absl::OkStatus();
}

absl::Status ProgramOrder::HandOver(Handovers& handovers, SyncObject queue, uint64_t address,
                                    uint64_t size) {
  WARPSAN_ASSIGN_OR_RETURN(const OrderClock past, streams_.PastOf(queue));
  handovers.Leave(address, size, past, settled());
  return absl::OkStatus();
}

absl::Status ProgramOrder::Transfer(const Transferred& transfer, HostMoment now) {
  const TransferEffects effects = EffectsOf(transfer, allocations_, now);
  if (transfer.kind == OperationKind::kWaitValue) {
    WARPSAN_RETURN_IF_ERROR(streams_.Wait(
        transfer.queue, written_values_.PastOf(transfer.source.address, transfer.width)));
  }
  if (effects.awaits_earlier_work) {
    WARPSAN_RETURN_IF_ERROR(streams_.On(Ordered{transfer.queue, SyncObject::Host()}));
  }
  WARPSAN_RETURN_IF_ERROR(IssueHostCall(transfer.kind, transfer.queue, transfer.stack, now,
                                        effects.read, effects.written));
  if (transfer.hidden) ++uncompared_;
  if (transfer.kind == OperationKind::kWriteValue) {
    return HandOver(written_values_, transfer.queue, transfer.destination.address, transfer.width);
  }
  if (!effects.awaited.has_value()) return absl::OkStatus();
  return streams_.On(Ordered{transfer.queue, SyncObject::Host(), *effects.awaited});
}

absl::Status ProgramOrder::Access(const HostAccessed& access, HostMoment now) {
  IssuedOperation operation;
  operation.kind = OperationKind::kHostAccess;
  operation.stack = access.stack;
  Backlog::Item item = {.finished = true};
  item.boxes.emplace_back(PlaceOfCall(operation.kind, access.stack, access.writes, access.is_vague),
                          Box{{access.address}, access.bytes});
  return Issue(std::move(operation), std::move(item), SyncObject::Host(), {}, now).status();
}

const AccessPlace* ProgramOrder::AddPlace(AccessPlace place) {
  if (place.path.frames.empty()) return &places_[{}].emplace_front(std::move(place));
  const Frame& frame = place.path.location();
  std::forward_list<AccessPlace>& alike = places_[{frame.function, frame.offset}];
  const auto same = std::ranges::find(alike, place);
  return same != alike.end() ? &*same : &alike.emplace_front(std::move(place));
}

absl::Status ProgramOrder::Allocate(const Allocation& allocation, SyncObject queue,
                                    HostMoment now) {
  allocations_.Add(allocation, now);
  if (!queue.exists()) return absl::OkStatus();
  // The driver gives a stream freed memory only once that free is ordered before it.
  if (queue.kind == SyncObject::Kind::kStream) {
    WARPSAN_RETURN_IF_ERROR(
        streams_.Wait(queue, freed_.PastOf(allocation.address, allocation.size)));
  }
  return IssueHostCall(OperationKind::kAllocation, queue, allocation.stack, now, std::nullopt,
                       Box{{allocation.address}, allocation.size});
}

absl::Status ProgramOrder::Free(uint64_t address, SyncObject queue, uint64_t stack,
                                HostMoment now) {
  const uint64_t size = allocations_.Remove(address, now);
  if (!queue.exists()) return absl::OkStatus();
  WARPSAN_RETURN_IF_ERROR(
      IssueHostCall(OperationKind::kFree, queue, stack, now, std::nullopt, Box{{address}, size}));
  return HandOver(freed_, queue, address, size);
}

const AccessPlace* ProgramOrder::PlaceOfCall(OperationKind kind, uint64_t stack, bool writes,
                                             bool is_vague) {
  const bool waits = kind == OperationKind::kWaitValue;
  InstructionTraits traits = {.polled = waits};
  if (waits || kind == OperationKind::kWriteValue) traits.strength = Strength::kDevice;
  const AccessPlace place = {
      .type = MakeAccessType(writes ? Operation::kStore : Operation::kLoad, 2, traits),
      .observes = waits || (kind == OperationKind::kHostAccess && !writes),
      .is_vague = is_vague};
  return &calls_.try_emplace({kind, stack, writes, is_vague}, place).first->second;
}

absl::Status ProgramOrder::IssueHostCall(OperationKind kind, SyncObject queue, uint64_t stack,
                                         HostMoment now, const std::optional<Box>& read,
                                         const std::optional<Box>& written) {
  IssuedOperation operation;
  operation.kind = kind;
  operation.stack = stack;
  // A write-value follows a fence, unless the program asks for none.
  operation.traits.has_device_fence = kind == OperationKind::kWriteValue;
  operation.traits.signals = kind == OperationKind::kWriteValue;
  Backlog::Item item = {.finished = true};
  if (read.has_value()) item.boxes.emplace_back(PlaceOfCall(kind, stack, false), *read);
  if (written.has_value()) item.boxes.emplace_back(PlaceOfCall(kind, stack, true), *written);
  return Issue(std::move(operation), std::move(item), queue, {}, now).status();
}

absl::StatusOr<ReportedQueue> ProgramOrder::Launch(IssuedOperation launch, SyncObject queue,
                                                   bool programmatic, HostMoment now) {
  const Overlap overlap = {true, programmatic, launch.traits.triggers_before_wait};
  return Issue(std::move(launch), {}, queue, overlap, now);
}

absl::StatusOr<ReportedQueue> ProgramOrder::Issue(IssuedOperation operation, Backlog::Item item,
                                                  SyncObject queue, Overlap overlap,
                                                  HostMoment now) {
  const OrderClock issued = streams_.issued();
  WARPSAN_ASSIGN_OR_RETURN(static_cast<Position&>(operation), streams_.Issue(queue, now, overlap));
  if (!operation.past_at_start().Knows(spared_)) {
    ++uncompared_;
    overlaps_.flags().NoteSignalToHost(spared_);
  }
  if (operation.traits.signals) overlaps_.flags().NoteSignaller(operation);
  if (operation.traits.unseen) overlaps_.flags().NoteUnseen(operation);
  if (!item.finished) host_uses_.Begin(operation.stamp);
  for (const auto& [place, box] : item.boxes) {
    host_uses_.Add(operation.stamp, box, !place->type.is_load(), *streams_.host().implicit());
  }
  operation.launch.test = test_;
  ReportedQueue reported = operation.queue;
  item.operation = std::make_shared<const IssuedOperation>(std::move(operation));
  item.host = streams_.host().of_every_thread();
  overlaps_.backlog().Add(std::move(item), issued);
  return reported;
}

bool ProgramOrder::NeedsFootprint(HostMoment launch) const {
  const Backlog& backlog = overlaps_.backlog();
  return backlog.NeedsFootprint(launch, settled()) &&
         (streams_.issued().size() > 1 || streams_.host().has_several_threads() ||
          backlog.NeedsFootprint(launch, awaited_));
}

void ProgramOrder::Finish(HostMoment launch, std::optional<Footprint> footprint) {
  if (!NeedsFootprint(launch) && overlaps_.backlog().NeedsFootprint(launch, settled())) {
    spared_.Learn({0, launch});
  }
  host_uses_.Finish(launch, footprint.has_value() ? &*footprint : nullptr,
                    *streams_.host().implicit());
  overlaps_.backlog().Finish(launch, std::move(footprint));
}

OverlapCheck::Result ProgramOrder::Advance(bool last) {
  OverlapCheck::Result result = overlaps_.Advance(settled(), last);
  const uint64_t past_limit = streams_.TakeOperationsPastLimit();
  result.uncompared += std::exchange(uncompared_, 0) + past_limit;
  result.hit_limit |= past_limit != 0;
  return result;
}

std::optional<HostMoment> ProgramOrder::OldestMoment() const {
  const Backlog::Item* oldest = overlaps_.backlog().oldest();
  return oldest != nullptr ? std::optional(oldest->operation->stamp.moment) : std::nullopt;
}

}  // namespace warpsan
