// The check between the operations of one process, over all its contexts. It takes what the host
// did and the footprints of launches, and gives the conflicts that nothing orders.

#ifndef WARPSAN_HOST_ORDER_PROGRAM_ORDER_H_
#define WARPSAN_HOST_ORDER_PROGRAM_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "host/base/status.h"
#include "host/events/steps.h"
#include "host/order/allocation_map.h"
#include "host/order/handovers.h"
#include "host/order/host_uses.h"
#include "host/order/overlap_check.h"
#include "host/order/stream_order.h"

namespace warpsan {

// Each method that takes a moment is given a later one than any before.
class ProgramOrder {
 public:
  explicit ProgramOrder(size_t history_bytes = size_t{512} << 20)
      : overlaps_(allocations_, history_bytes), host_uses_(allocations_) {}

  AllocationMap& allocations() { return allocations_; }

  // The test that later operations belong to.
  const std::string& test() const { return test_; }
  void set_test(std::string name) { test_ = std::move(name); }

  absl::Status Apply(const HostStep& step, HostMoment now);

  // These are operations of `queue`, if that exists.
  absl::Status Allocate(const Allocation& allocation, SyncObject queue, HostMoment now);
  absl::Status Free(uint64_t address, SyncObject queue, uint64_t stack, HostMoment now);

  // `launch` lacks its Position. It holds up the comparison of what follows it until it is
  // finished.
  absl::StatusOr<ReportedQueue> Launch(IssuedOperation launch, SyncObject queue, bool programmatic,
                                       HostMoment now);
  // While the host waits for a program's only timeline, nothing but another thread's work can be
  // unordered with that. So its footprints are not needed, and such work counts as not compared.
  bool NeedsFootprint(HostMoment launch) const;
  // Without a footprint, it counts as not compared.
  void Finish(HostMoment launch, std::optional<Footprint> footprint);

  MemoryInUse FindMemoryInUse() { return host_uses_.Find(*streams_.host().implicit()); }

  // The result lives as long as this. Equal places with a path are kept once, so a module that is
  // loaded again adds none.
  const AccessPlace* AddPlace(AccessPlace place);

  // Compares what is ready. With `last`, nothing more is to come.
  OverlapCheck::Result Advance(bool last);

  // Of the operations that are still to be compared.
  std::optional<HostMoment> OldestMoment() const;

 private:
  absl::Status BeginWait(const WaitBegan& step);
  absl::Status Order(const Ordered& step, HostMoment now);
  absl::Status Transfer(const Transferred& transfer, HostMoment now);
  absl::Status Access(const HostAccessed& access, HostMoment now);
  absl::Status IssueHostCall(OperationKind kind, SyncObject queue, uint64_t stack, HostMoment now,
                             const std::optional<Box>& read, const std::optional<Box>& written);
  absl::StatusOr<ReportedQueue> Issue(IssuedOperation operation, Backlog::Item item,
                                      SyncObject queue, Overlap overlap, HostMoment now);
  absl::Status HandOver(Handovers& handovers, SyncObject queue, uint64_t address, uint64_t size);
  const AccessPlace* PlaceOfCall(OperationKind kind, uint64_t stack, bool writes,
                                 bool is_vague = false);
  const OrderClock& settled() const { return *streams_.host().of_every_thread(); }

  AllocationMap allocations_;
  StreamOrder streams_;
  OverlapCheck overlaps_;
  HostUses host_uses_;
  Handovers freed_;
  Handovers written_values_;
  // By their innermost function and offset.
  absl::node_hash_map<std::pair<std::string, uint32_t>, std::forward_list<AccessPlace>> places_;
  absl::node_hash_map<std::tuple<OperationKind, uint64_t, bool, bool>, AccessPlace> calls_;
  std::string test_;
  uint64_t uncompared_ = 0;
  OrderClock awaited_;  // What the host knows once the waits that have begun are over.
  OrderClock spared_;   // The launches whose footprints were left out for that reason alone.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_PROGRAM_ORDER_H_
