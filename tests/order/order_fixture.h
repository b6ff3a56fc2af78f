// Two streams that nothing orders, some memory, and the kernels that hand-made tests share.

#ifndef WARPSAN_TESTS_ORDER_ORDER_FIXTURE_H_
#define WARPSAN_TESTS_ORDER_ORDER_FIXTURE_H_

#include <cstddef>
#include <cstdint>

#include "tests/order/order_run.h"

namespace warpsan {

struct TwoStreams : OrderRun {
  static constexpr uint64_t kData = uint64_t{1} << 40;
  static constexpr uint64_t kDataBytes = uint64_t{1} << 39;
  static constexpr uint64_t kFlag = kData + kDataBytes - 4;
  static constexpr uint64_t kPinned = 1 << 20;
  static constexpr uint64_t kManaged = 2 << 20;
  static constexpr uint64_t kUnallocated = 3 << 20;

  explicit TwoStreams(size_t history_bytes = size_t{512} << 20) : OrderRun(history_bytes) {
    Allocate({kData, kDataBytes, MemoryKind::kDevice});
    Allocate({kPinned, 256, MemoryKind::kPinned});
    Allocate({kManaged, 256, MemoryKind::kManaged});
  }

  TestKernel Write(uint64_t address = kData) const { return {{{store, address}}}; }
  TestKernel Read(uint64_t address = kData) const { return {{{load, address}}}; }
  TestKernel Signal(uint64_t flag = kFlag) const {
    return {{{signal, flag}}, {.signals = true, .has_device_fence = true}};
  }
  TestKernel Poll(uint64_t flag = kFlag) const { return {{{poll, flag}}}; }

  void Join(SyncObject earlier, SyncObject later) {
    Apply(Ordered{earlier, SyncObject::Event(0)});
    Apply(Ordered{SyncObject::Event(0), later});
  }
  void Synchronize(SyncObject object = SyncObject::Context(1)) {
    Apply(Ordered{object, SyncObject::Host()});
    Advance();
  }

  SyncObject a = NewStream();
  SyncObject b = NewStream();
  const AccessPlace* load = Place(Operation::kLoad);
  const AccessPlace* store = Place(Operation::kStore);
  const AccessPlace* signal =
      Place(Operation::kStore, InstructionTraits{.strength = Strength::kDevice});
  const AccessPlace* poll =
      Place(Operation::kLoad, InstructionTraits{.strength = Strength::kDevice, .polled = true});
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ORDER_ORDER_FIXTURE_H_
