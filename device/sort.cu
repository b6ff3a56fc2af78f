// The sort of a batch by block.

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "device/analysis.h"

namespace warpsan {

cudaError_t GetSortScratchBytes(uint32_t records, size_t& bytes) {
  cub::DoubleBuffer<uint64_t> keys;
  cub::DoubleBuffer<uint32_t> indices;
  return cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, indices, records);
}

cudaError_t EnqueueSort(SortedBatch& batch, const SortSpace& space, cudaStream_t stream) {
  cub::DoubleBuffer<uint64_t> keys(space.keys[0], space.keys[1]);
  cub::DoubleBuffer<uint32_t> indices(space.indices[0], space.indices[1]);
  size_t scratch_bytes = space.scratch_bytes;
  const auto key_bits = static_cast<int>(std::bit_width(batch.ignored_key));
  const cudaError_t error = cub::DeviceRadixSort::SortPairs(
      space.scratch, scratch_bytes, keys, indices, batch.claimed, 0, key_bits, stream);
  batch.keys = keys.Current();
  batch.indices = indices.Current();
  return error;
}

}  // namespace warpsan
