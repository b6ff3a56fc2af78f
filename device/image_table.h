// Where the program's textures and surfaces lie, so that a patch can record their use as an access
// of global memory. A CUDA array has no address of its own: the injected library makes one up.

#ifndef WARPSAN_DEVICE_IMAGE_TABLE_H_
#define WARPSAN_DEVICE_IMAGE_TABLE_H_

#include <cmath>
#include <cstdint>

#include "device/poll_table.h"
#include "shadow/simt/portable.h"

namespace warpsan {

// What one texture object or surface object stands for.
struct Image {
  // What a coordinate outside it means.
  enum class Edge : uint8_t { kNothing, kClamp, kWrap, kMirror };

  static constexpr int kAxes = 3;
  static constexpr int32_t kOutside = -1;

  // The index of the texel that has the most weight in a fetch, or kOutside.
  WARPSAN_HD int32_t IndexOf(int axis, float coordinate) const {
    constexpr float kFar = 1 << 30;
    const float scaled = normalized ? coordinate * static_cast<float>(sizes[axis]) : coordinate;
    return Inside(axis, static_cast<int32_t>(floorf(fminf(fmaxf(scaled, -kFar), kFar))),
                  edges[axis]);
  }

  WARPSAN_HD int32_t Inside(int axis, int32_t index, Edge edge) const {
    const int32_t size = sizes[axis];
    if (index >= 0 && index < size) return index;
    if (edge == Edge::kNothing) return kOutside;
    if (edge == Edge::kClamp) return index < 0 ? 0 : size - 1;
    // In the second half of a mirror's period, the indices run backwards.
    const int32_t period = edge == Edge::kWrap ? size : 2 * size;
    const int32_t turn = index % period + (index % period < 0 ? period : 0);
    return turn < size ? turn : period - 1 - turn;
  }

  WARPSAN_HD uint64_t AddressOf(uint32_t byte_in_row, int32_t y, int32_t z) const {
    return address + (uint64_t{1} * z * sizes[1] + y) * pitch + byte_in_row;
  }

  uint64_t address;  // 0 if its layout is not known.
  uint32_t handle;
  uint32_t pitch;
  int32_t sizes[kAxes];  // In texels, and at least 1. Layers count as the third.
  Edge edges[kAxes];
  uint8_t texel_bytes;  // A power of two, up to 16.
  bool normalized;
  bool is_surface;
};

// It follows the PollTable in the ring's buffer. The collector fills it. The driver numbers objects
// from 1 and uses a number again, so only a program with more than kSlots at once loses some.
struct ImageTable {
  static constexpr uint32_t kSlots = 1 << 14;

  WARPSAN_HD static ImageTable* Of(RingHeader* ring, uint32_t capacity) {
    return reinterpret_cast<ImageTable*>(PollTable::Of(ring, capacity) + 1);
  }

  WARPSAN_HD Image& SlotOf(bool is_surface, uint32_t handle) {
    return slots[handle % kSlots][is_surface ? 1 : 0];
  }

  Image slots[kSlots][2];
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_IMAGE_TABLE_H_
