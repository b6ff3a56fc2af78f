// Gives each CUDA array an address that is made up, with its rows one after the other. Its copies,
// texture fetches and surface accesses then meet like those of any memory.

#ifndef WARPSAN_HOST_INJECT_STREAMS_ARRAY_TABLE_H_
#define WARPSAN_HOST_INJECT_STREAMS_ARRAY_TABLE_H_

#include <cuda.h>

#include <cstdint>
#include <optional>

namespace warpsan {

struct ArrayLayout {
  uint64_t pitch() const { return width * texel_bytes; }
  uint64_t bytes() const { return pitch() * height * depth; }

  uint64_t address = 0;
  uint64_t texel_bytes = 0;
  uint64_t width = 0;  // In texels. These three are at least 1, and layers count as depth.
  uint64_t height = 0;
  uint64_t depth = 0;
};

// 0 for a format that is compressed, or has several planes.
uint32_t BytesOfTexel(CUarray_format format, unsigned channels);

// These are for any thread. They give nothing for an array whose layout is not known.
std::optional<ArrayLayout> AddArray(CUarray array, const CUDA_ARRAY3D_DESCRIPTOR& shape);
std::optional<ArrayLayout> FindArray(CUarray array);
std::optional<ArrayLayout> RemoveArray(CUarray array);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_ARRAY_TABLE_H_
