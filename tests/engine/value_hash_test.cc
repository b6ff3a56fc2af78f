#include "shadow/trace/value_hash.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <bitset>
#include <set>

namespace warpsan {
namespace {

TEST(ValueHash, AValueThatRepeatsAShorterOneHasItsFingerprint) {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    std::array<uint32_t, 4> words{};
    words.fill(byte * 0x01010101);
    for (const uint32_t size : {2, 4, 8, 16}) {
      ASSERT_EQ(HashValue(words.data(), size), HashValue(words.data(), 1));
    }
  }
}

TEST(ValueHash, ValuesThatDifferInOneHalfOfAWordAreToldApart) {
  for (const uint32_t size : {4, 8, 16}) {
    for (uint32_t half = 0; half < size / 2; ++half) {
      std::bitset<1 << 16> seen;
      for (uint32_t change = 0; change < seen.size(); ++change) {
        std::array<uint32_t, 4> words = {0x3F800000, 7, 0xDEADBEEF, 0};
        words.at(half / 2) ^= change << half % 2 * 16;
        seen.set(HashValue(words.data(), size));
      }
      // Only the means 0 and 65,536 share their 16 bits.
      EXPECT_GE(seen.count(), seen.size() - 1) << "half " << half << " of " << size << " bytes";
    }
  }
}

TEST(ValueHash, EverydayNumbersAreToldApart) {
  std::set<ValueHash> floats;
  std::set<ValueHash> doubles;
  for (int i = -100; i <= 100; ++i) {
    floats.insert(HashValue(std::bit_cast<std::array<uint32_t, 1>>(i / 4.0F).data(), 4));
    doubles.insert(HashValue(std::bit_cast<std::array<uint32_t, 2>>(i / 4.0).data(), 8));
  }
  EXPECT_EQ(floats.size(), 201);
  EXPECT_EQ(doubles.size(), 201);
}

}  // namespace
}  // namespace warpsan
