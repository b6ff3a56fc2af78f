// The bytes that a copy, a memset or an allocation covers, in the form of a kernel's footprint.

#ifndef WARPSAN_HOST_ORDER_REGION_PAGES_H_
#define WARPSAN_HOST_ORDER_REGION_PAGES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "host/engine/site_footprint.h"
#include "host/events/steps.h"

namespace warpsan {

struct Box {
  Region region;
  uint64_t width = 0;
  uint64_t height = 1;
  uint64_t depth = 1;
  std::optional<ValueHash> value;  // If it is filled with one.
};

// Nothing if it spans more than 32 GiB, or has more than 16 million rows with gaps between.
std::optional<std::vector<TouchedPage>> PagesOf(Box box);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_REGION_PAGES_H_
