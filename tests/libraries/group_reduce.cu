// The reduce of cooperative groups, on tiles of one warp and on tiles of several, which use their
// scratch memory again in each round. The reduce does not order its store there after other lanes'
// reading of the last result, so the racy form lacks a sync between the rounds.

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

template <int kTileSize, bool kFixed>
__global__ void SumTiles(const int* in, int* sums) {
  __shared__ cg::block_tile_memory<kThreads> tile_memory;
  const auto tile = cg::tiled_partition<kTileSize>(cg::this_thread_block(tile_memory));
  for (int round = 0; round < kRounds; ++round) {
    const int i = (blockIdx.x * kRounds + round) * kThreads + threadIdx.x;
    const int sum = cg::reduce(tile, in[i], cg::plus<int>());
    if (tile.thread_rank() == 0) sums[i / kTileSize] = sum;
    if constexpr (kFixed) tile.sync();
  }
}

template <int kTileSize, bool kFixed>
bool SumsAreRight() {
  const std::vector<int> values = RandomValues(100);
  const auto in = ToDevice(values);
  const DeviceArray<int> sums(kBlocks * kRounds * kThreads / kTileSize);
  SumTiles<kTileSize, kFixed><<<kBlocks, kThreads>>>(in.get(), sums.get());
  return sums.Holds([&](int tile) {
    const auto first = values.begin() + tile * kTileSize;
    return std::reduce(first, first + kTileSize);
  });
}

template <bool kFixed>
bool Run() {
  return SumsAreRight<32, kFixed>() && SumsAreRight<128, kFixed>() &&
         SumsAreRight<kThreads, kFixed>();
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::group_reduce
