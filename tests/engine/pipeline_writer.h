// Writes one sound pipeline, in which teams of warps take turns with some tiles.

#ifndef WARPSAN_TESTS_ENGINE_PIPELINE_WRITER_H_
#define WARPSAN_TESTS_ENGINE_PIPELINE_WRITER_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "tests/engine/pipeline_program.h"

namespace warpsan {

// Stands for the one lane of a warp that acts for it.
inline constexpr LaneMask kLeader = 0;

// One line of a kernel: a step of each warp that executes it, all with one site.
using Statement = std::vector<PipelineStep>;

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  std::mt19937& random() { return random_; }
  uint32_t Below(uint64_t limit) { return random_() % limit; }
  bool Percent(uint32_t chance) { return Below(100) < chance; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  std::mt19937 random_;
};

struct WrittenPipeline {
  std::vector<Statement> before;  // For all pipelines of the launch.
  std::vector<Statement> turn;    // May be repeated.
  std::vector<Statement> after;
};

inline constexpr uint32_t kMaxPipelines = 3;

// Words of global memory, which the pipelines share.
inline constexpr uint32_t kFirstFlag = 32 << 10;
inline constexpr uint32_t kFlags = 6;

// For a launch of the shape of `launch`. Pipelines of different `number` can be interleaved: they
// have their own memory and sites, and only number 0 uses the cluster barrier.
WrittenPipeline WritePipeline(const PipelineProgram& launch, uint32_t number, bool flags,
                              Dice& dice);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PIPELINE_WRITER_H_
