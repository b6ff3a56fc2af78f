// Feeds a ProgramOrder as the collector would, and gathers what it finds.

#ifndef WARPSAN_TESTS_ORDER_ORDER_RUN_H_
#define WARPSAN_TESTS_ORDER_ORDER_RUN_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "host/order/program_order.h"

namespace warpsan {

struct Use {
  const AccessPlace* place;
  uint64_t address;
  uint64_t bytes = 4;
  std::optional<ValueHash> value;
};

struct TestKernel {
  std::vector<Use> uses;
  KernelTraits traits;
  bool programmatic = false;
};

// Methods throw if a step is refused.
class OrderRun {
 public:
  explicit OrderRun(size_t history_bytes = size_t{512} << 20) : order_(history_bytes) {}

  ProgramOrder& order() { return order_; }
  HostMoment now() const { return now_; }
  HostMoment Tick() { return ++now_; }

  const AccessPlace* Place(Operation operation, InstructionTraits traits = InstructionTraits(),
                           bool early = false);
  SyncObject NewStream(StreamKind kind = StreamKind::kNonBlocking, uint64_t context = 1);
  void Apply(const HostStep& step);
  void Allocate(const Allocation& allocation, SyncObject queue = {});
  void Free(uint64_t address, SyncObject queue, uint64_t stack = 0);
  void Memset(SyncObject queue, uint64_t address, uint64_t bytes = 4, uint32_t pattern = 0);
  void WriteValue(SyncObject queue, uint64_t address);
  void WaitValue(SyncObject queue, uint64_t address);

  HostMoment Launch(SyncObject queue, TestKernel kernel);
  // Gives the footprint only if it is needed.
  void Finish(HostMoment launch);
  // Launches, finishes and advances.
  void Run(SyncObject queue, TestKernel kernel);
  void Advance(bool last = false);

  // The kinds of all conflicts, once nothing more is to come.
  std::set<HazardKind> End();

  std::vector<Conflict>& conflicts() { return conflicts_; }
  uint64_t uncompared() const { return uncompared_; }
  bool hit_limit() const { return hit_limit_; }

 private:
  ProgramOrder order_;
  HostMoment now_ = 0;
  uint64_t streams_ = 0;
  std::map<HostMoment, TestKernel> running_;
  std::vector<Conflict> conflicts_;
  uint64_t uncompared_ = 0;
  bool hit_limit_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ORDER_ORDER_RUN_H_
