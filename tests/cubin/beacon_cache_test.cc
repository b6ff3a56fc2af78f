#include "host/collector/beacon_cache.h"

#include <gtest/gtest.h>

#include <string>

#include "host/beacons/planting.h"
#include "tests/cubin/fixture.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

std::string HopperImage(const char* name) { return ReadFile(Build{name, 90, "O3"}.path()); }

TEST(BeaconCache, AnswersAlikeWhetherOrNotItHasRoom) {
  const std::string products = HopperImage("products");
  const std::string planted = PlantBeacons(products).value().value();
  for (const size_t bytes : {size_t{0}, BeaconCache::kDefaultBytes}) {
    BeaconCache cache(bytes);
    for (int turn = 0; turn < 2; ++turn) {
      EXPECT_EQ(cache.WithBeacons(products), planted);
      EXPECT_EQ(cache.WithBeacons(HopperImage("calls")), "") << "it needs none";
      EXPECT_EQ(cache.WithBeacons(std::string(products.size(), 'x')), "") << "it is no image";
    }
    EXPECT_EQ(cache.size(), bytes == 0 ? 0 : 3);
  }
}

TEST(BeaconCache, KeepsNoMoreThanFits) {
  const std::string products = HopperImage("products");
  const std::string pipelines = HopperImage("pipelines");
  BeaconCache cache(PlantBeacons(products).value().value().size() + 100);
  cache.WithBeacons(products);
  EXPECT_EQ(cache.WithBeacons(pipelines), PlantBeacons(pipelines).value().value());
  EXPECT_EQ(cache.size(), 1);
}

}  // namespace
}  // namespace warpsan
