#include "tests/order/order_run.h"

#include <stdexcept>
#include <utility>

namespace warpsan {
namespace {

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

const AccessPlace* OrderRun::Place(Operation operation, InstructionTraits traits, bool early) {
  const AccessType type = MakeAccessType(operation, 2, traits);
  return order_.AddPlace({.type = type,
                          .precedes_dependency_wait = early,
                          .observes = type.is_load() && !type.is_plain()});
}

SyncObject OrderRun::NewStream(StreamKind kind, uint64_t context) {
  Apply(StreamCreated{++streams_, kind, context, context});
  return SyncObject::Stream(streams_);
}

void OrderRun::Apply(const HostStep& step) { Require(order_.Apply(step, Tick())); }

void OrderRun::Allocate(const Allocation& allocation, SyncObject queue) {
  Require(order_.Allocate(allocation, queue, Tick()));
}

void OrderRun::Free(uint64_t address, SyncObject queue, uint64_t stack) {
  Require(order_.Free(address, queue, stack, Tick()));
}

void OrderRun::Memset(SyncObject queue, uint64_t address, uint64_t bytes, uint32_t pattern) {
  Apply(Transferred{.queue = queue,
                    .kind = OperationKind::kMemset,
                    .destination = {.address = address, .on_device = true},
                    .width = bytes,
                    .pattern = pattern});
}

void OrderRun::WriteValue(SyncObject queue, uint64_t address) {
  Apply(Transferred{.queue = queue,
                    .kind = OperationKind::kWriteValue,
                    .destination = {.address = address, .on_device = true},
                    .width = 4});
}

void OrderRun::WaitValue(SyncObject queue, uint64_t address) {
  Apply(Transferred{.queue = queue,
                    .kind = OperationKind::kWaitValue,
                    .source = {.address = address, .on_device = true},
                    .width = 4});
}

HostMoment OrderRun::Launch(SyncObject queue, TestKernel kernel) {
  IssuedOperation launch{};
  launch.traits = kernel.traits;
  Require(order_.Launch(launch, queue, kernel.programmatic, Tick()).status());
  running_[now_] = std::move(kernel);
  return now_;
}

void OrderRun::Finish(HostMoment launch) {
  Footprint footprint;
  if (order_.NeedsFootprint(launch)) {
    for (const Use& use : running_.at(launch).uses) {
      const Box box = {.region = {use.address}, .width = use.bytes, .value = use.value};
      footprint.push_back({use.place, PagesOf(box).value_or(std::vector<TouchedPage>())});
    }
  }
  running_.erase(launch);
  order_.Finish(launch, std::move(footprint));
}

void OrderRun::Run(SyncObject queue, TestKernel kernel) {
  Finish(Launch(queue, std::move(kernel)));
  Advance();
}

void OrderRun::Advance(bool last) {
  OverlapCheck::Result result = order_.Advance(last);
  for (Conflict& conflict : result.conflicts) conflicts_.push_back(std::move(conflict));
  uncompared_ += result.uncompared;
  hit_limit_ |= result.hit_limit;
  order_.allocations().ForgetBefore(order_.OldestMoment().value_or(now_));
}

std::set<HazardKind> OrderRun::End() {
  Advance(true);
  std::set<HazardKind> kinds;
  for (const Conflict& conflict : conflicts_) kinds.insert(conflict.kind);
  return kinds;
}

}  // namespace warpsan
