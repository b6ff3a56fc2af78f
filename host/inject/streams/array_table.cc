#include "host/inject/streams/array_table.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace warpsan {
namespace {

constexpr uint64_t kArrayAlignment = 1 << 16;

struct ArrayTable {
  std::mutex mutex;
  std::unordered_map<CUarray, ArrayLayout> layouts;
  uint64_t next_address = uint64_t{1} << 52;  // Above all real ones.
};

// Never destroyed, as the program calls CUDA to its very end.
ArrayTable& TheArrays() {
  static ArrayTable& table = *new ArrayTable;
  return table;
}

}  // namespace

uint32_t BytesOfTexel(CUarray_format format, unsigned channels) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return 2 * channels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return 4 * channels;
    default:
      return 0;
  }
}

std::optional<ArrayLayout> AddArray(CUarray array, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  RemoveArray(array);
  ArrayTable& table = TheArrays();
  const std::scoped_lock lock(table.mutex);
  const ArrayLayout layout = {table.next_address, BytesOfTexel(shape.Format, shape.NumChannels),
                              shape.Width, std::max<uint64_t>(shape.Height, 1),
                              std::max<uint64_t>(shape.Depth, 1)};
  if (layout.bytes() == 0) return std::nullopt;
  table.next_address += (layout.bytes() / kArrayAlignment + 1) * kArrayAlignment;
  return table.layouts[array] = layout;
}

std::optional<ArrayLayout> FindArray(CUarray array) {
  ArrayTable& table = TheArrays();
  const std::scoped_lock lock(table.mutex);
  const auto found = table.layouts.find(array);
  return found != table.layouts.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<ArrayLayout> RemoveArray(CUarray array) {
  ArrayTable& table = TheArrays();
  const std::scoped_lock lock(table.mutex);
  const auto removed = table.layouts.extract(array);
  return removed.empty() ? std::nullopt : std::optional(removed.mapped());
}

}  // namespace warpsan
