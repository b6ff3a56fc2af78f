#include "tests/engine/random_long_epoch.h"

#include "tests/engine/pipeline_writer.h"

namespace warpsan {

Program RandomLongEpoch(uint32_t seed) {
  using enum Operation;
  constexpr uint32_t kRecords = 6000;
  constexpr uint32_t kStoresAtEachEnd = 20;
  Dice dice(seed);
  const uint32_t warps = dice.Pick({2U, 3U, 8U});
  const uint32_t size = dice.Pick({4U, 8U, 16U});
  const uint32_t elements = dice.Pick({300U, 3000U, 12000U});
  const uint32_t spacing = dice.Pick({1U, 2U});
  const LaneMask lanes = dice.Pick({kAllLanes, 0x11U});
  Program program;
  program.launches = {{.threads = warps * kLanes}};

  const auto access = [&](uint32_t pc, LaneMask active) {
    WarpEvent event = {program.instructions[pc].operation, 0, 0, dice.Below(warps), active};
    event.pc = pc;
    event.shared = true;
    event.size = size;
    ForLanes(active, [&](int lane) {
      event.addresses[lane] = uint64_t{dice.Below(elements)} * spacing * size;
    });
    program.records.push_back(event);
  };
  const auto store = [&] {
    for (uint32_t i = 0; i < kStoresAtEachEnd; ++i) {
      program.instructions.push_back({kStore, true, size, AllBytes(size)});
      access(program.instructions.size() - 1, LaneBit(static_cast<int>(dice.Below(kLanes))));
    }
  };
  program.instructions = {{dice.Pick({kLoad, kAtomic}), true, size, AllBytes(size)}};
  store();
  for (uint32_t i = 0; i < kRecords; ++i) access(0, lanes);
  store();
  for (uint32_t warp = 0; warp < warps; ++warp) {
    program.records.push_back({kExit, 0, 0, warp, kAllLanes});
  }
  return program;
}

}  // namespace warpsan
