// Seeded random loops over stages of cp.async, as in a matrix product. Most have a slip or two.

#ifndef WARPSAN_TESTS_ENGINE_RANDOM_COPY_LOOP_H_
#define WARPSAN_TESTS_ENGINE_RANDOM_COPY_LOOP_H_

#include <cstdint>

#include "tests/engine/program.h"

namespace warpsan {

// It has records, and no steps for the oracle. If `sound`, nothing slips.
Program RandomCopyLoop(uint32_t seed, bool sound = false);

// The same with wgmma in place of the loads, of which one group may stay in flight.
Program RandomMmaLoop(uint32_t seed, bool sound = false);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_RANDOM_COPY_LOOP_H_
