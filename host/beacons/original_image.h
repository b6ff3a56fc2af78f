// A cubin with beacons carries the cubin that it was made of, which is what the check reads. That
// lies before its table of sections, and is followed by an OriginalImageMark.

#ifndef WARPSAN_HOST_BEACONS_ORIGINAL_IMAGE_H_
#define WARPSAN_HOST_BEACONS_ORIGINAL_IMAGE_H_

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "host/base/bytes.h"

namespace warpsan {

struct OriginalImageMark {
  static constexpr uint64_t kMagic = 0x736E6F6361656277;  // "wbeacons"

  uint64_t bytes;  // From the start of the original to this mark.
  uint64_t original_bytes;
  uint64_t magic;
};

// Nothing if the cubin has no beacons.
inline std::optional<std::string_view> OriginalOf(std::string_view cubin) {
  Elf64_Ehdr header{};
  OriginalImageMark mark{};
  std::string_view rest = cubin;
  if (!Take(rest, header) || header.e_shoff < sizeof(mark) || header.e_shoff > cubin.size())
    return std::nullopt;
  const uint64_t end = header.e_shoff - sizeof(mark);
  rest = cubin.substr(end);
  if (!Take(rest, mark) || mark.magic != OriginalImageMark::kMagic || mark.bytes > end)
    return std::nullopt;
  return cubin.substr(end - mark.bytes, mark.original_bytes);
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_ORIGINAL_IMAGE_H_
