// Many graphs that each allocate and free a large block. In one stream, they take turns with the
// same physical memory.

#include <cstdint>
#include <cstdio>
#include <list>

#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_memory {

constexpr int kGraphs = 16;
constexpr uint64_t kBytes = 64 << 20;

__global__ void Touch(int* block) { block[threadIdx.x] = 1; }

bool Run() {
  const Stream stream;
  std::list<Executable> executables;
  for (int i = 0; i < kGraphs; ++i) {
    executables.emplace_back(Graph(stream, [&] {
      int* block = nullptr;
      CHECK_CUDA(cudaMallocAsync(&block, kBytes, stream.get()));
      Touch<<<1, 32, 0, stream.get()>>>(block);
      CHECK_CUDA(cudaFreeAsync(block, stream.get()));
    }));
  }
  for (const Executable& one : executables) CHECK_CUDA(cudaGraphLaunch(one.get(), stream.get()));
  Synchronize();
  uint64_t most = 0;
  CHECK_CUDA(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &most));
  std::printf("%d blocks at most\n", static_cast<int>(most / kBytes));
  return most <= 2 * kBytes;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::graph_memory
