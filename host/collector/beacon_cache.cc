#include "host/collector/beacon_cache.h"

#include <spdlog/spdlog.h>

#include <functional>
#include <optional>

#include "host/beacons/planting.h"

namespace warpsan {

std::string BeaconCache::WithBeacons(std::string_view image) {
  const SizeAndHash key = {image.size(), std::hash<std::string_view>()(image)};
  if (const auto known = images_.find(key); known != images_.end()) return known->second;

  absl::StatusOr<std::optional<std::string>> planted = PlantBeacons(image);
  if (!planted.ok()) spdlog::debug("an image gets no beacons: {}", planted.status().ToString());
  std::string result = std::move(planted).value_or(std::nullopt).value_or("");
  if (const size_t bytes = sizeof(key) + sizeof(std::string) + result.size(); bytes <= room_) {
    room_ -= bytes;
    images_.emplace(key, result);
  }
  return result;
}

}  // namespace warpsan
