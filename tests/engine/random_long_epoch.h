// Seeded random blocks that read or update shared memory in one long epoch.

#ifndef WARPSAN_TESTS_ENGINE_RANDOM_LONG_EPOCH_H_
#define WARPSAN_TESTS_ENGINE_RANDOM_LONG_EPOCH_H_

#include <cstdint>

#include "tests/engine/program.h"

namespace warpsan {

// One instruction makes all those accesses. Single threads store before and after
// them, each with an instruction of its own. It has records, and no steps for the oracle.
Program RandomLongEpoch(uint32_t seed);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_RANDOM_LONG_EPOCH_H_
