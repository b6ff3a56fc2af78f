// Launches of many small blocks, written record by record.

#ifndef WARPSAN_TESTS_ENGINE_GRID_H_
#define WARPSAN_TESTS_ENGINE_GRID_H_

#include <cstdint>
#include <functional>

#include "tests/engine/program.h"

namespace warpsan {

// One launch whose blocks have two warps.
class Grid {
 public:
  static constexpr uint64_t kBase = uint64_t{1} << 40;
  static constexpr Protocols kWithFences = {
      .track_signals = true, .order_warps = true, .order_blocks = true};
  enum Instruction : uint8_t {
    kRead,
    kWrite,
    kWriteAgain,
    kReadWide,
    kReadShared,
    kWriteShared,
    kSignal,
    kObserve,
    kCount,       // An atomic of shared memory whose value is not used.
    kTakeTicket,  // One whose value is.
    kAdd,         // An atomic of global memory.
  };

  explicit Grid(uint32_t blocks, Protocols protocols = {}) {
    using enum Operation;
    constexpr InstructionTraits kStrong = {.strength = Strength::kDevice};
    program_.launches = {{.blocks = blocks, .threads = 2 * kLanes, .protocols = protocols}};
    program_.instructions = {
        {kLoad},
        {kStore},
        {kStore},
        {kLoad, false, 16, AllBytes(16)},
        {kLoad, true},
        {kStore, true},
        {.operation = kStore, .traits = kStrong, .roles = {.signals = true}},
        {.operation = kLoad, .traits = kStrong, .roles = {.observes = true}},
        {.operation = kAtomic, .shared = true, .traits = kStrong, .roles = {.signals = true}},
        {.operation = kAtomic,
         .shared = true,
         .traits = kStrong,
         .roles = {.signals = true, .observes = true}},
        {.operation = kAtomic, .traits = kStrong, .roles = {.signals = true}}};
  }

  // The lanes use the elements from `first` on. A store writes `salt` plus the element's index.
  Grid& Access(uint32_t block, uint32_t warp, Instruction pc, uint64_t first, uint32_t salt = 0) {
    return Scatter(
        block, warp, pc, [&](uint64_t lane) { return first + lane; }, salt);
  }

  Grid& Scatter(uint32_t block, uint32_t warp, Instruction pc,
                const std::function<uint64_t(uint64_t)>& element_of_lane, uint32_t salt = 0) {
    const ProgramInstruction& instruction = program_.instructions[pc];
    WarpEvent event = {instruction.operation, 0, block, warp, kAllLanes};
    event.pc = pc;
    event.shared = instruction.shared;
    event.size = instruction.size;
    ForLanes(kAllLanes, [&](int lane) {
      const uint64_t element = element_of_lane(lane);
      event.addresses[lane] = (event.shared ? 0 : kBase) + element * event.size;
      event.values[lane] = event.operation == Operation::kStore ? salt + element : 0;
    });
    program_.records.push_back(event);
    return *this;
  }

  // Of the latest access.
  Grid& OnlyLanes(LaneMask lanes) {
    program_.records.back().lanes = lanes;
    return *this;
  }

  Grid& Both(uint32_t block, Operation operation) {
    for (uint32_t warp = 0; warp < 2; ++warp) {
      program_.records.push_back({operation, 0, block, warp, kAllLanes});
      if (operation == Operation::kWarpSync) program_.records.back().argument = kAllLanes;
    }
    return *this;
  }

  // Makes kSignal a release at device scope, and kObserve an acquire.
  Grid& FenceFlags() {
    program_.instructions[kSignal].before = {.device_release = true};
    program_.instructions[kObserve].after = {.acquire = true};
    return *this;
  }

  const Program& program() const { return program_; }

 private:
  Program program_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_GRID_H_
