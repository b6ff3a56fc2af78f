// The sanitizers make a random program about five times slower to check, so that build checks a
// third as many.

#ifndef WARPSAN_TESTS_ENGINE_SEEDS_H_
#define WARPSAN_TESTS_ENGINE_SEEDS_H_

#include <cstdint>

namespace warpsan {

// For a number of programs, or of what a test counts in them.
constexpr uint32_t ScaledForBuild(uint32_t count) {
#ifdef WARPSAN_ASSERTIONS
  return count / 3;
#else
  return count;
#endif
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_SEEDS_H_
