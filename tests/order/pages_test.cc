// PageBytes and PagesOf, against plain sets of bytes.

#include <gtest/gtest.h>

#include <bitset>
#include <map>
#include <random>

#include "host/engine/page_bytes.h"
#include "host/order/region_pages.h"

namespace warpsan {
namespace {

using Bits = std::bitset<kShadowPageBytes>;

PageBytes PageOf(const Bits& bits) {
  PageBytes::Dense dense;
  for (uint32_t byte = 0; byte < kShadowPageBytes; ++byte) {
    LineBytes& line = dense.lines.at(byte / kLineBytes);
    (byte % kLineBytes < 64 ? line.low : line.high) |= AtomicWord{bits[byte]} << byte % 64;
  }
  return PageBytes(dense);
}

// Strides of whole lines make the uniform sets that have paths of their own.
PageBytes RandomPage(std::mt19937& random, Bits& bits) {
  if (random() % 16 == 0) {
    bits.set();
    return PageBytes::Whole();
  }
  const bool uniform = random() % 3 != 0;
  const uint32_t stride = uniform ? kLineBytes << random() % 2 : 1 + random() % 700;
  const uint32_t width = uniform ? 32 << random() % 2 : random() % 300;
  const uint32_t first =
      uniform ? random() % 128 * kLineBytes + random() % 3 * 32 : random() % kShadowPageBytes;
  PageBytes::Dense dense;
  bits.reset();
  for (uint32_t begin = first, rows = random() % 200;
       rows != 0 && begin + width <= kShadowPageBytes; begin += stride, --rows) {
    dense.Add(begin, begin + width);
    for (uint32_t byte = begin; byte < begin + width; ++byte) bits.set(byte);
  }
  return PageBytes(dense);
}

std::optional<uint32_t> FirstOf(const Bits& bits, uint32_t from) {
  for (uint32_t byte = from; byte < kShadowPageBytes; ++byte) {
    if (bits[byte]) return byte;
  }
  return std::nullopt;
}

TEST(PageBytes, AgreesWithABitset) {
  for (uint32_t seed = 1; seed <= 600; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Bits bits;
    PageBytes page = RandomPage(random, bits);
    for (int step = 0; step < 4; ++step) {
      Bits other_bits = bits;
      const PageBytes other = random() % 8 == 0 ? page : RandomPage(random, other_bits);
      const uint32_t line = random() % 2 * (random() % (kLinesPerChunk + 1));
      ASSERT_EQ(page.FirstCommon(other, line), FirstOf(bits & other_bits, line * kLineBytes));
      if (random() % 3 == 0) {
        page.Add(other);
        bits |= other_bits;
      } else {
        ASSERT_EQ(page.Remove(other), (bits & other_bits).any());
        bits &= ~other_bits;
      }
      ASSERT_EQ(page.empty(), bits.none());
      ASSERT_TRUE(page == PageOf(bits));
    }
  }
}

TEST(PagesOf, AgreesWithABitset) {
  for (uint32_t seed = 1; seed <= 400; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Box box = {.width = random() % (seed % 8 == 0 ? 80'000 : 400),
               .height = random() % 6,
               .depth = random() % 4,
               .value = 7};
    Region& region = box.region;
    region.address = uint64_t{9} * kShadowPageBytes - random() % 2 * (random() % 2000);
    region.pitch = box.width + random() % 2 * (random() % 20'000);
    region.slice_pitch = region.pitch * (box.height + random() % 2);
    std::map<uint64_t, Bits> expected;
    for (uint64_t row = 0; row < box.height * box.depth; ++row) {
      const uint64_t first =
          region.address + row / box.height * region.slice_pitch + row % box.height * region.pitch;
      for (uint64_t byte = first; byte < first + box.width; ++byte) {
        expected[byte / kShadowPageBytes].set(byte % kShadowPageBytes);
      }
    }
    const std::vector<TouchedPage> pages = PagesOf(box).value_or(std::vector<TouchedPage>());
    ASSERT_EQ(pages.size(), expected.size());
    for (auto page = pages.begin(); const auto& [number, bits] : expected) {
      ASSERT_EQ(page->page, number);
      ASSERT_EQ(page->value, 7);
      ASSERT_TRUE(page++->bytes == PageOf(bits));
    }
  }
}

TEST(PagesOf, RefusesRowsOrSlicesThatOverlap) {
  EXPECT_FALSE(PagesOf({{4096, 7, 0}, 8, 2}).has_value());
  EXPECT_FALSE(PagesOf({{4096, 8, 15}, 8, 2, 2}).has_value());
}

}  // namespace
}  // namespace warpsan
