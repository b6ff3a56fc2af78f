// The shape of a grid or block, or a place in one.

#ifndef WARPSAN_HOST_BASE_DIM3_H_
#define WARPSAN_HOST_BASE_DIM3_H_

#include <cstdint>

namespace warpsan {

struct Dim3 {
  // CUDA's limits keep this below 2^63.
  uint64_t volume() const { return uint64_t{x} * y * z; }

  // The place with linear index `index`, x varying fastest.
  Dim3 At(uint32_t index) const { return {index % x, index / x % y, index / x / y}; }

  friend bool operator==(const Dim3&, const Dim3&) = default;

  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_DIM3_H_
