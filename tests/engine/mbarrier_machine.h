// Runs the warps of a cluster against mbarriers that behave as the GPU's do. Copies land at random
// times, and a wait passes only once its phase has really ended.

#ifndef WARPSAN_TESTS_ENGINE_MBARRIER_MACHINE_H_
#define WARPSAN_TESTS_ENGINE_MBARRIER_MACHINE_H_

#include <vector>

#include "tests/engine/pipeline_program.h"
#include "tests/engine/pipeline_writer.h"

namespace warpsan {

// `steps` has those of each warp in their order. Returns the ones that ran, as they ran, each with
// its `phases`. A wait that would never pass is given up, as with a limit on its turns.
std::vector<PipelineStep> RunOnMbarriers(const PipelineProgram& launch,
                                         const std::vector<PipelineStep>& steps, Dice& dice);

// Of steps that have run: whether no mbarrier got an arrival for a phase while the one before still
// waited for a copy. The PTX manual forbids that.
bool HasOrderlyPhases(const PipelineProgram& program);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_MBARRIER_MACHINE_H_
