// Lets several benchmark processes share a GPU, so that none spoils another's timing. The protocol
// is described in switches_process.py.

#ifndef WARPSAN_BENCHMARKS_GPU_TURN_H_
#define WARPSAN_BENCHMARKS_GPU_TURN_H_

#include <cstdio>
#include <cstdlib>

#include "benchmarks/check_cuda.h"

namespace benchmarks {

// The right to use the GPU while this lives. Does nothing unless BENCHMARK_TURNS is set, or inside
// another turn. For one thread only.
class GpuTurn {
 public:
  enum Kind { kSetup, kTiming };

  // Waits for the turn.
  explicit GpuTurn(Kind kind = kSetup) {
    if (depth_++ == 0) Take(kind);
  }

  GpuTurn(const GpuTurn&) = delete;
  GpuTurn& operator=(const GpuTurn&) = delete;

  // Waits for the work that was submitted in the turn.
  ~GpuTurn() {
    if (--depth_ != 0 || !AreTurnsTaken()) return;
    CHECK_CUDA(cudaDeviceSynchronize());
    Say("turn: over\n");
  }

  // Destroying a context uses the GPU too.
  static void TakeUntilExit() {
    if (depth_++ == 0) Take(kSetup);
  }

 private:
  static bool AreTurnsTaken() { return std::getenv("BENCHMARK_TURNS") != nullptr; }

  static void Say(const char* line) {
    std::fputs(line, stdout);
    std::fflush(stdout);
  }

  static void Take(Kind kind) {
    if (!AreTurnsTaken()) return;
    Say(kind == kTiming ? "turn: timing\n" : "turn: setup\n");
    if (std::getchar() != EOF) return;
    std::fputs("BENCHMARK_TURNS is set, but nobody grants turns\n", stderr);
    std::_Exit(EXIT_FAILURE);
  }

  static inline int depth_ = 0;
};

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_GPU_TURN_H_
