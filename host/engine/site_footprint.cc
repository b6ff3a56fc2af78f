#include "host/engine/site_footprint.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace warpsan {

Footprints UnpackFootprints(std::span<const LineBytes> units) {
  std::vector<std::pair<PageUse, size_t>> uses;  // Each with the place of its masks.
  for (size_t next = 0; next < units.size();) {
    PageUse use{};
    std::memcpy(static_cast<void*>(&use), &units[next], sizeof(use));
    uses.emplace_back(use, next + kUnitsPerPageUse);
    next += kUnitsPerPageUse + use.masks;
  }
  // The order of the list differs from run to run, and would pick another example of a race.
  std::ranges::sort(uses, {}, [](const auto& entry) {
    const PageUse& use = entry.first;
    return std::tuple(use.launch, use.site, bool{use.type.traits.reads_map}, use.page);
  });

  Footprints footprints;
  for (const auto& [use, masks] : uses) {
    std::vector<SiteFootprint>& sites = footprints[use.launch];
    if (sites.empty() || sites.back().site != use.site ||
        sites.back().type.traits.reads_map != use.type.traits.reads_map) {
      sites.push_back({use.site, use.type});
    }
    TouchedPage& page = sites.back().pages.emplace_back(
        TouchedPage{use.page, PageBytes(use, units.subspan(masks, use.masks))});
    if (use.has_one_value) page.value = use.value;
    if (use.type.has_value() && !use.overwrites) page.digest = use.digest;
  }
  return footprints;
}

}  // namespace warpsan
