// The driver's calls take the code to load as a bare pointer. This finds where it ends.

#ifndef WARPSAN_HOST_INJECT_CODE_IMAGE_EXTENT_H_
#define WARPSAN_HOST_INJECT_CODE_IMAGE_EXTENT_H_

#include <cstdint>
#include <string_view>

namespace warpsan {

// What the runtime gives the driver in the place of a fat binary.
struct FatbinWrapper {
  static constexpr uint32_t kMagic = 0x466243B1;

  uint32_t magic;
  uint32_t version;
  const void* fatbin;
  const void* other;
};

// Null if the image is none.
const FatbinWrapper* AsWrapper(const void* image);

// The cubin or the fat binary at `image`, or in the wrapper there. Empty for PTX and all else.
std::string_view MachineCodeAt(const void* image);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_IMAGE_EXTENT_H_
