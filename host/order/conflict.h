// Two operations that touch a common byte, and whether that is a race if nothing orders them.

#ifndef WARPSAN_HOST_ORDER_CONFLICT_H_
#define WARPSAN_HOST_ORDER_CONFLICT_H_

#include <array>
#include <cstdint>
#include <memory>

#include "host/order/operation.h"
#include "host/report/report.h"

namespace warpsan {

struct Conflict {
  struct Side {
    std::shared_ptr<const IssuedOperation> operation;
    const AccessPlace* place;
    bool or_later = false;  // It may have been a later operation of the same chain.
  };

  std::array<Side, 2> sides;  // In the order of their issue.
  HazardKind kind = HazardKind::kNone;
  ReportedMemory memory;
  uint64_t count = 1;
  bool is_of_marks = false;  // It is undecided, as one side left only read marks.
};

// What would have to order the two: one of the kinds from kMissingDependencyWait on.
HazardKind MissingOrder(const IssuedOperation& earlier, const IssuedOperation& later);

// `same_value` says that both store the same.
HazardKind JudgeConflict(const Conflict::Side& earlier, const Conflict::Side& later,
                         bool same_value);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_CONFLICT_H_
