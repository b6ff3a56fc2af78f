// The footprint of a finished launch, as the host keeps it.

#ifndef WARPSAN_HOST_ENGINE_SITE_FOOTPRINT_H_
#define WARPSAN_HOST_ENGINE_SITE_FOOTPRINT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "host/engine/page_bytes.h"
#include "shadow/rule/access_type.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/footprint.h"

namespace warpsan {

// The bytes of one page that one site or host call touched, and what is known of what it stored.
struct TouchedPage {
  bool StoresTheSameAs(const TouchedPage& other) const {
    return (value.has_value() && value == other.value) ||
           (digest.has_value() && digest == other.digest && bytes == other.bytes);
  }

  uint64_t page = 0;  // Its address divided by kShadowPageBytes.
  PageBytes bytes;
  std::optional<ValueHash> value;  // If it stored only one.
  std::optional<uint32_t> digest;  // Of values and addresses, if each address got only one.
};

struct SiteFootprint {
  Site site{};
  AccessType type{};
  std::vector<TouchedPage> pages;  // In order.
};

// By the launch's tag, each in order of site.
using Footprints = absl::flat_hash_map<uint32_t, std::vector<SiteFootprint>>;

// `units` are those of a FootprintList.
Footprints UnpackFootprints(std::span<const LineBytes> units);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SITE_FOOTPRINT_H_
