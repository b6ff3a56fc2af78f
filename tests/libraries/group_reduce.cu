// The reduce of cooperative groups, on tiles of one warp and on tiles of several, which use their
// scratch memory again in each round.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::group_reduce {

namespace cg = cooperative_groups;

constexpr int kThreads = 256;
constexpr int kRounds = 4;
constexpr int kBlocks = kElements / (kThreads * kRounds);

template <int kTileSize>
__global__ void SumTiles(const int* in, int* sums) {
  __shared__ cg::block_tile_memory<kThreads> tile_memory;
  const auto tile = cg::tiled_partition<kTileSize>(cg::this_thread_block(tile_memory));
  for (int round = 0; round < kRounds; ++round) {
    const int i = (blockIdx.x * kRounds + round) * kThreads + threadIdx.x;
    const int sum = cg::reduce(tile, in[i], cg::plus<int>());
    if (tile.thread_rank() == 0) sums[i / kTileSize] = sum;
  }
}

template <int kTileSize>
bool SumsAreRight() {
  const std::vector<int> values = RandomValues(100);
  const auto in = ToDevice(values);
  const DeviceArray<int> sums(kBlocks * kRounds * kThreads / kTileSize);
  SumTiles<kTileSize><<<kBlocks, kThreads>>>(in.get(), sums.get());
  return sums.Holds([&](int tile) {
    const auto first = values.begin() + tile * kTileSize;
    return std::reduce(first, first + kTileSize);
  });
}

bool Run() { return SumsAreRight<32>() && SumsAreRight<128>() && SumsAreRight<kThreads>(); }

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::group_reduce
