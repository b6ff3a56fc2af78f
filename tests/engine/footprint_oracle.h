// The bytes of global memory that each site of a program touches, from its records alone.

#ifndef WARPSAN_TESTS_ENGINE_FOOTPRINT_ORACLE_H_
#define WARPSAN_TESTS_ENGINE_FOOTPRINT_ORACLE_H_

#include <string>

#include "tests/engine/engine_run.h"
#include "tests/engine/program.h"

namespace warpsan {

struct FootprintLeeway {
  bool may_lose = false;  // A launch may say that it lost its footprint.
  bool crowded = false;   // A site's bytes may be missing if a like instruction has them.
};

// A line for each way in which the run's footprints are wrong. A launch that forgot accesses may
// lack bytes.
std::string FootprintDifferences(const Program& program, const EngineRun& run,
                                 const FootprintLeeway& leeway = {});

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_FOOTPRINT_ORACLE_H_
