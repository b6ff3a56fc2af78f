// The images that have got their beacons. The workers of a test suite all load the same ones, and
// each would otherwise hold up the others while its copy is rewritten.

#ifndef WARPSAN_HOST_COLLECTOR_BEACON_CACHE_H_
#define WARPSAN_HOST_COLLECTOR_BEACON_CACHE_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace warpsan {

class BeaconCache {
 public:
  static constexpr size_t kDefaultBytes = size_t{256} << 20;

  // It keeps the first images that fit in so many bytes.
  explicit BeaconCache(size_t bytes) : room_(bytes) {}

  // Empty if the image stays as it is. A kernel that then lacks its beacons says so in its gaps.
  std::string WithBeacons(std::string_view image);

  size_t size() const { return images_.size(); }

 private:
  // It stands for the image. Most get no beacons, and keeping those would fill the cache.
  using SizeAndHash = std::pair<size_t, size_t>;

  absl::flat_hash_map<SizeAndHash, std::string> images_;
  size_t room_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_BEACON_CACHE_H_
