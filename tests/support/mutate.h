// Seeded damage to bytes, for the tests of whatever reads a file.

#ifndef WARPSAN_TESTS_SUPPORT_MUTATE_H_
#define WARPSAN_TESTS_SUPPORT_MUTATE_H_

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>

namespace warpsan {

// Fixed, unless --gtest_shuffle is given: then each of --gtest_repeat's repetitions has another.
inline uint32_t FuzzSeed() {
  return GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
}

// Damages a few bytes that lie close together, so that each table in turn is hit hard.
inline std::string Mutate(std::string image, std::mt19937& random) {
  if (image.empty()) return image;
  const size_t centre = random() % image.size();
  const size_t spread = size_t{16} << random() % 8;
  for (uint32_t count = 1 + random() % 16; count > 0; --count) {
    char& byte = image[(centre + random() % spread) % image.size()];
    const std::array<uint64_t, 4> choices = {0, 0xff, random(),
                                             static_cast<uint8_t>(byte) ^ 1U << random() % 8};
    byte = static_cast<char>(choices[random() % choices.size()]);
  }
  if (random() % 50 == 0) image.resize(centre);
  return image;
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_SUPPORT_MUTATE_H_
