// Seeded random pipelines: sound ones, with a few steps dropped, moved or left to fewer threads.

#ifndef WARPSAN_TESTS_ENGINE_RANDOM_PIPELINE_H_
#define WARPSAN_TESTS_ENGINE_RANDOM_PIPELINE_H_

#include <cstdint>

#include "tests/engine/pipeline_program.h"

namespace warpsan {

struct PipelineShape {
  bool flags = false;
  // Any lanes of a warp may take a step, and exit at any time. Otherwise all do or the warp's
  // leader does, which are the only groups that the engine keeps apart.
  bool any_lanes = false;
  bool sound = false;  // Nothing slips.
};

PipelineProgram RandomPipeline(uint32_t seed, const PipelineShape& shape = {});

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_RANDOM_PIPELINE_H_
