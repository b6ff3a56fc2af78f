// Seeded random programs.

#ifndef WARPSAN_TESTS_ENGINE_RANDOM_PROGRAM_H_
#define WARPSAN_TESTS_ENGINE_RANDOM_PROGRAM_H_

#include <cstdint>

#include "tests/engine/program.h"

namespace warpsan {

struct ProgramShape {
  uint32_t max_blocks = 3;
  uint32_t max_threads = 100;
  uint32_t max_steps_per_block = 24;
  uint32_t max_global_bytes = 1024;
  uint32_t early_exit_percent = 3;  // Of the steps.
  uint32_t copies = 1;              // Of each instruction, as unrolling would make them.
  // Otherwise a store's value depends only on its instruction and address, and only shared memory
  // is volatile. The engine then has to find the worst kind for every pair, not just the pair.
  bool any_values = false;
  bool dense = false;  // Most accesses are global, and their lanes lie side by side.

  // Flags, fences and named barriers. Records tell when a flag was read and who arrived only if
  // that is kPrompt; the engine has to assume more order of the others than they have.
  enum class Signals : uint8_t { kNone, kPrompt, kVague };
  Signals signals = Signals::kNone;
  bool device_fences = true;  // Otherwise signals order no blocks, which may then be deferred.
  // Where a drain parts one from the next record of a warp, that warp counts as arrived.
  bool named_barriers = true;
  uint32_t blocks_at_once = 40;
};

// Few threads, which have few words to meet at.
inline ProgramShape ProtocolShape(ProgramShape::Signals signals) {
  return {.max_threads = 96,
          .max_steps_per_block = 40,
          .max_global_bytes = 32,
          .early_exit_percent = 1,
          .signals = signals};
}

// Most of its accesses have their lanes side by side, and few of those meet.
inline ProgramShape DenseShape(uint32_t seed) {
  return {.max_blocks = 1 + seed % 5,
          .max_threads = 32U << seed % 3,
          .max_steps_per_block = 8U << seed % 4,
          .max_global_bytes = 512U << seed % 7,
          .dense = true};
}

// The same with signals, and many blocks.
inline ProgramShape DenseProtocolShape(uint32_t seed) {
  return {.max_blocks = 2 + seed % 7,
          .max_threads = 32U << seed % 3,
          .max_steps_per_block = 8U << seed % 4,
          .max_global_bytes = 256U << seed % 5,
          .dense = true,
          .signals = ProgramShape::Signals::kPrompt,
          .device_fences = seed % 11 < 6,
          .named_barriers = false};
}

// Few of its lanes lie side by side, and few meet.
inline ProgramShape SparseShape(uint32_t seed) {
  return {.max_blocks = 1 + seed % 7,
          .max_threads = 32U << seed % 3,
          .max_steps_per_block = 4U << seed % 4,
          .max_global_bytes = 4096U << seed % 11};
}

// Few of its blocks run at once, and they seldom meet within a batch.
inline ProgramShape ShortBlocksShape(uint32_t seed, bool signals) {
  return {.max_blocks = 30 + seed % 13,
          .max_threads = 16U << seed % 3,
          .max_steps_per_block = 3 + seed % 7,
          .max_global_bytes = 4096U << seed % 11,
          .dense = seed % 5 < 3,
          .signals = signals ? ProgramShape::Signals::kPrompt : ProgramShape::Signals::kNone,
          .device_fences = false,
          .named_barriers = false,
          .blocks_at_once = 1 + seed % 3};
}

Program RandomProgram(uint32_t seed, const ProgramShape& shape = {});

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_RANDOM_PROGRAM_H_
