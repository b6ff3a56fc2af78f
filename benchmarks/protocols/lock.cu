// Blocks pass one at a time through a spin lock, and each updates the same state.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/protocols/protocol.h"

namespace benchmarks {
namespace {

// In nanoseconds. About a thousand blocks wait at a time, and each poll is a record.
constexpr unsigned kFirstPause = 1 << 10;
constexpr unsigned kLongestPause = 1 << 19;

// About two minutes of pauses. The lock is unfair, so a block may wait for the whole launch.
constexpr int kMostPolls = 1 << 18;

// Fails the launch if the lock never comes free, so that it cannot hang the GPU.
__device__ void Acquire(int* lock) {
  unsigned pause = kFirstPause;
  for (int polls = 0; atomicCAS(lock, 0, 1) != 0; ++polls) {
    if (polls == kMostPolls) __trap();
    __nanosleep(pause);
    pause = min(2 * pause, kLongestPause);
  }
  __threadfence();
}

// The weak block is chosen by its turn and not by its index, so another always follows it.
__global__ void TakeTurns(int* lock, int* turns, int weak_turn) {
  if (threadIdx.x == 0) Acquire(lock);
  __syncthreads();
  const int turn = turns[threadIdx.x]++;
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (turn == weak_turn) {
    atomicAnd(lock, 0);
  } else {
    __threadfence();
    atomicExch(lock, 0);
  }
}

class Lock : public Workload {
 public:
  Lock(int blocks, int weak_turn) : blocks_(blocks), weak_turn_(weak_turn) {}

  void Reset() override { turns_.Zero(); }

  void Launch() override {
    TakeTurns<<<blocks_, kThreads>>>(lock_.get(), turns_.get(), weak_turn_);
  }

  bool IsRight() const override { return turns_.ToHost() == std::vector<int>(kThreads, blocks_); }

 private:
  const int blocks_;
  const int weak_turn_;
  DeviceVector<int> lock_{1};
  DeviceVector<int> turns_{kThreads};
};

}  // namespace

std::unique_ptr<Workload> MakeLock(int size, int weak_step) {
  return std::make_unique<Lock>(size, weak_step);
}

}  // namespace benchmarks
