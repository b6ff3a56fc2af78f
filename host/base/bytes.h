// Reading fixed-size values from bytes that need not be aligned, or trusted.

#ifndef WARPSAN_HOST_BASE_BYTES_H_
#define WARPSAN_HOST_BASE_BYTES_H_

#include <string_view>
#include <type_traits>

namespace warpsan {

// Moves a T from the front of `bytes` to `value`. False, and nothing changes, if there are too few.
template <typename T>
bool Take(std::string_view& bytes, T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (bytes.size() < sizeof(T)) return false;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof(T)));
  return true;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_BYTES_H_
