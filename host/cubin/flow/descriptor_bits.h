// The bits of wgmma's matrix descriptors that are the same whenever the instruction runs.
//
// A descriptor's lowest field is an address, and the compiler moves it on by adding to the whole.
// So this assumes that no sum carries out of the lowest 16 bits, and that an unknown number which
// is added to a word with constant upper bits is an offset.

#ifndef WARPSAN_HOST_CUBIN_FLOW_DESCRIPTOR_BITS_H_
#define WARPSAN_HOST_CUBIN_FLOW_DESCRIPTOR_BITS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "host/cubin/flow/definitions.h"

namespace warpsan {

struct KnownBits {
  // Nothing unless all of them are known.
  std::optional<uint32_t> Field(int first, int bits) const {
    const uint32_t mask = ~uint32_t{0} >> (32 - bits);
    return (known >> first & mask) == mask ? std::optional(value >> first & mask) : std::nullopt;
  }

  friend bool operator==(const KnownBits&, const KnownBits&) = default;

  uint32_t known = 0;
  uint32_t value = 0;    // 0 where it is not known.
  bool assumed = false;  // It holds only if the word is part of a descriptor.
  bool is_sign = false;  // It is no constant, but 0 or -1.
};

// One result for each word. The work is bounded in proportion to the code.
std::vector<KnownBits> FindDescriptorBits(Definitions& definitions,
                                          absl::Span<const Definition> words);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_DESCRIPTOR_BITS_H_
