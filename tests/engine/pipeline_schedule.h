// Interleaves the warps of a pipelined launch.

#ifndef WARPSAN_TESTS_ENGINE_PIPELINE_SCHEDULE_H_
#define WARPSAN_TESTS_ENGINE_PIPELINE_SCHEDULE_H_

#include <random>
#include <vector>

#include "tests/engine/pipeline_program.h"

namespace warpsan {

// The program's steps in a random order, in which each warp keeps its own, and each wait stays
// behind all that it could have waited for.
std::vector<PipelineStep> Interleave(const PipelineProgram& program, std::mt19937& random);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PIPELINE_SCHEDULE_H_
