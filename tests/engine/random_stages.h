// Seeded random kernels of the shape of a matrix product on Hopper. In each block a producer fills
// stages with two tiles, by tensor maps or plain bulk copies, and consumers read them and store
// results. Full and empty mbarriers, with counts, bytes and parities, pass the stages back and
// forth.

#ifndef WARPSAN_TESTS_ENGINE_RANDOM_STAGES_H_
#define WARPSAN_TESTS_ENGINE_RANDOM_STAGES_H_

#include <cstdint>

#include "tests/engine/pipeline_program.h"

namespace warpsan {

// At most one such mistake is made, in one turn.
enum class Mistake : uint8_t {
  kNone,
  kNoWait,
  kWrongParity,
  kTooFewBytes,
  kEarlyRelease,
  kNoWaitForConsumers,
  kNoProxyFence,
  kSourceReused,
  kNoWaitBeforeExit,
  kOverlappingResults,
  kMapRewritten,
};

PipelineProgram RandomStages(uint32_t seed, Mistake mistake);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_RANDOM_STAGES_H_
