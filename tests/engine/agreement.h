// What a run of the engine is compared with.

#ifndef WARPSAN_TESTS_ENGINE_AGREEMENT_H_
#define WARPSAN_TESTS_ENGINE_AGREEMENT_H_

#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"

namespace warpsan {

// The run is complete, has just the oracle's verdicts, and each of its hazards is a true one.
inline void AssertAgreement(const Program& program, const EngineRun& run, const Oracle& oracle) {
  ASSERT_TRUE(run.complete(program));
  ASSERT_EQ(run.verdicts(), oracle.verdicts());
  for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
}

// The run is complete and clean, and the sieve has cleared just so many accesses.
inline void ExpectCleared(const Program& program, const EngineRun& run, uint32_t accesses) {
  EXPECT_TRUE(run.complete(program));
  EXPECT_TRUE(run.hazards.empty());
  EXPECT_EQ(run.sifted, accesses);
}

// In the reference mode.
inline EngineRun RunUnsifted(const Program& program, const Drains& drains = {}) {
  EngineRun run = RunEngine(
      program, CpuWorkspace(size_t{1} << 30, kTinyWorkspace, Optimizations::None()), drains);
  EXPECT_EQ(run.sifted, 0);
  return run;
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_AGREEMENT_H_
