// Finds the races between operations: compares each footprint with those that are unordered with
// it.

#ifndef WARPSAN_HOST_ORDER_OVERLAP_CHECK_H_
#define WARPSAN_HOST_ORDER_OVERLAP_CHECK_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "host/order/allocation_map.h"
#include "host/order/backlog.h"
#include "host/order/conflict.h"
#include "host/order/flag_links.h"
#include "host/order/history.h"

namespace warpsan {

class OverlapCheck {
 public:
  struct Result {
    std::vector<Conflict> conflicts;  // Of any kind above kNone.
    uint64_t uncompared = 0;          // Operations whose races may have been missed.
    bool hit_limit = false;           // For want of room, some launch was not compared exactly.
  };

  // `allocations` outlives the check.
  OverlapCheck(const AllocationMap& allocations, size_t history_bytes)
      : allocations_(allocations), max_history_bytes_(history_bytes) {}

  Backlog& backlog() { return backlog_; }
  const Backlog& backlog() const { return backlog_; }
  FlagLinks& flags() { return flags_; }

  // Compares what is ready. With `last`, nothing more is to come.
  Result Advance(const OrderClock& host, bool last);

 private:
  // Each side has its stack, as different calls may race through the same library kernels.
  using Key = std::tuple<const AccessPlace*, uint64_t, const AccessPlace*, uint64_t, HazardKind>;
  static Key KeyOf(const Conflict& conflict);

  void Process(Backlog::Item item);
  void ForgetImplicitPast(const IssuedOperation& current);
  void NoteFlags(const IssuedOperation& operation, const Touched& touched);
  void Compare(const Conflict::Side& side, const TouchedPage& page, const History::Entry& entry,
               const Footprint& footprint);
  bool IsPolled(const TouchedPage& page, const Footprint& footprint) const;
  bool MeetAtFlag(const History::Entry& entry, const Conflict::Side& side);
  void Link(const IssuedOperation& signaller, const IssuedOperation& waiter, HostMoment since);
  std::optional<uint64_t> FindCommonByte(const TouchedPage& a, const TouchedPage& b,
                                         const Conflict& conflict) const;
  void Hold(Conflict conflict);
  bool IsRipe(const Conflict& conflict, const OrderClock& settled,
              std::optional<HostMoment> signaller) const;
  void Conclude(Conflict conflict);

  const AllocationMap& allocations_;
  size_t max_history_bytes_;
  Backlog backlog_;
  History history_;
  uint64_t operations_in_history_ = 0;
  FlagLinks flags_;
  // These two are for the operation that is being compared.
  absl::flat_hash_set<Key> found_;
  absl::flat_hash_set<std::tuple<HostMoment, HostMoment, HostMoment>> linked_;
  // Conflicts that a flag may yet excuse: of each key the first few, and the latest.
  std::vector<Conflict> held_;
  absl::flat_hash_map<Key, std::vector<size_t>> held_by_key_;
  Result result_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_OVERLAP_CHECK_H_
