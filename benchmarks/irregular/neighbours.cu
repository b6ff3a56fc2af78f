// Every thread hands several values to both its neighbours, through a flag of its own. Only the
// flags that another block reads have device scope.

#include <initializer_list>
#include <memory>

#include "benchmarks/device_vector.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr unsigned kGridBlocks = 16;  // They wait for each other, so all must be resident.
constexpr unsigned kBlockThreads = 1024;
constexpr unsigned kCells = kGridBlocks * kBlockThreads;
constexpr unsigned kRows = 8;
constexpr unsigned kSteps = 4;

// A wait that takes more polls fails the launch, so that it cannot hang the GPU.
constexpr int kMostPolls = 1 << 22;

__device__ bool IsAtEdgeOfBlock(unsigned cell) { return (cell + 1) % kBlockThreads < 2; }

__device__ void Publish(unsigned* flags, unsigned cell, unsigned step) {
  if (IsAtEdgeOfBlock(cell)) {
    __threadfence();
    atomicExch(flags + cell, step);
  } else {
    __threadfence_block();
    atomicExch_block(flags + cell, step);
  }
}

__device__ void Await(unsigned* flags, unsigned cell, unsigned step) {
  if (IsAtEdgeOfBlock(cell)) {
    for (int polls = 0; atomicAdd(flags + cell, 0) != step; ++polls) {
      if (polls == kMostPolls) __trap();
    }
    __threadfence();
  } else {
    for (int polls = 0; atomicAdd_block(flags + cell, 0) != step; ++polls) {
      if (polls == kMostPolls) __trap();
    }
    __threadfence_block();
  }
}

__global__ void Exchange(volatile unsigned* values, unsigned* flags, unsigned step,
                         unsigned* total) {
  const unsigned cell = blockIdx.x * kBlockThreads + threadIdx.x;
  for (unsigned row = 0; row < kRows; ++row) values[row * kCells + cell] = 1;
  Publish(flags, cell, step);
  unsigned sum = 0;
  for (const unsigned neighbour : {(cell + kCells - 1) % kCells, (cell + 1) % kCells}) {
    Await(flags, neighbour, step);
    for (unsigned row = 0; row < kRows; ++row) sum += values[row * kCells + neighbour];
  }
  atomicAdd(total, sum);
}

class Neighbours : public Workload {
 public:
  void Reset() override {
    values_.Zero();
    flags_.Zero();
    total_.Zero();
  }

  void Launch() override {
    for (unsigned step = 1; step <= kSteps; ++step) {
      Exchange<<<kGridBlocks, kBlockThreads>>>(values_.get(), flags_.get(), step, total_.get());
    }
  }

  bool IsRight() const override { return total_.ToHost().front() == kSteps * kCells * 2 * kRows; }

 private:
  DeviceVector<unsigned> values_{kRows * kCells};
  DeviceVector<unsigned> flags_{kCells};
  DeviceVector<unsigned> total_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeNeighbours() { return std::make_unique<Neighbours>(); }

}  // namespace benchmarks
