// The shapes of wgmma's operands and of tensor-map copies. The GPU tests compare the same functions
// with the GPU, in tests/programs/mma_footprints.cu and tensor_footprints.cu.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <utility>
#include <vector>

#include "shadow/trace/mma_operands.h"
#include "shadow/trace/tensor_copy.h"
#include "shadow/trace/tile_shape.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

std::set<uint32_t> GranulesOf(const TileShape& shape) {
  std::set<uint32_t> granules;
  for (uint32_t i = 0; i < shape.size(); ++i) granules.insert(shape.At(i));
  return granules;
}

TEST(TileShape, HasJustTheGranulesThatItsLevelsGive) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int trial = 0; trial < 300; ++trial) {
    const uint32_t start = random() % 100;
    const uint32_t row = 1 + random() % 9;
    const uint32_t swizzle = random() % 4;
    const uint32_t phase = random() % 8;
    TileShape shape(start, row, swizzle, phase);
    std::set<uint32_t> plain;
    for (uint32_t i = 0; i < row; ++i) plain.insert(start + i);
    for (uint32_t levels = random() % 5; levels > 0; --levels) {
      const uint32_t count = 1 + random() % 4;
      const uint32_t stride = random() % 40;
      shape.Repeat(count, stride);
      for (const uint32_t granule : std::set(plain)) {
        for (uint32_t i = 0; i < count; ++i) plain.insert(granule + i * stride);
      }
    }
    std::set<uint32_t> expected;
    for (const uint32_t granule : plain)
      expected.insert(granule ^ ((granule / 8 + 8 - phase) % (1U << swizzle)));
    ASSERT_EQ(GranulesOf(shape), expected) << trial;
    for (uint32_t granule = 0; granule < 700; ++granule)
      ASSERT_EQ(shape.Has(granule), expected.contains(granule)) << trial << " " << granule;
  }
}

TEST(TileShape, IsEmptyIfItCannotFitInSharedMemory) {
  EXPECT_TRUE(TileShape(0, 1 << 20).empty());
  EXPECT_TRUE(TileShape(32767, 2).empty());
  EXPECT_TRUE(TileShape(0, 8).Repeat(1 << 30, uint64_t{1} << 20).empty());
}

TEST(MmaShape, AWarpReadsItsOwnRowsOfA) {
  // Rows of 128 swizzled bytes, of which the product takes the second 32.
  const Transfer mma = {.ends = {{uint64_t{1} << 62 | uint64_t{64} << 32 | 2, 2048, true}},
                        .form = kMmaDescribed};
  const std::set<uint32_t> granules = GranulesOf(ShapeOfMma(mma, 5, 0));
  EXPECT_EQ(granules.size(), 32);
  EXPECT_THAT(std::vector(granules.begin(), std::next(granules.begin(), 6)),
              ElementsAre(130, 131, 138, 139, 144, 145));
  EXPECT_EQ(*granules.rbegin(), 253);
}

TEST(MmaShape, ATransposedBMayEndWithinAnAtom) {
  const uint64_t descriptor = uint64_t{1} << 62 | uint64_t{64} << 32 | 512 << 16;
  const Transfer mma = {.ends = {{}, {descriptor, 96 * 32, true}},
                        .form = kMmaDescribed | kMmaTransposesB};
  EXPECT_EQ(ShapeOfMma(mma, 0, 1), TileShape(0, 128, 3));
  EXPECT_EQ(ShapeOfMma(mma, 0, 2), TileShape(512, 4, 3).Repeat(8, 8).Repeat(2, 64));
}

TEST(MmaShape, WithoutDescriptorsOnlyTheStartIsKnown) {
  const Transfer mma = {.ends = {{1024, 2048, true}, {4096, 256, true}}};
  EXPECT_THAT(GranulesOf(ShapeOfMma(mma, 0, 0)), ElementsAre(64));
  EXPECT_THAT(GranulesOf(ShapeOfMma(mma, 1, 0)), IsEmpty());
  EXPECT_THAT(GranulesOf(ShapeOfMma(mma, 1, 1)), ElementsAre(256));
}

std::vector<std::pair<uint64_t, uint32_t>> RowsOf(const TensorCopy& copy) {
  std::vector<std::pair<uint64_t, uint32_t>> rows;
  for (uint32_t i = 0; i < copy.rows(); ++i) {
    if (const Span row = copy.GlobalRow(i); row.bytes != 0)
      rows.emplace_back(row.address, row.bytes);
  }
  return rows;
}

// As the driver encodes 18 rows of 25 bf16, 64 bytes apart, with a box of 13 rows of 24.
constexpr TensorMapWords kMatrix = {{4096, 0, 0x510, 4, 0, 0, 0, 0, 24, 17, 0, 0, 0, 23 << 24, 12}};

TEST(TensorCopy, ALoadReadsWhatIsInTheTensorAndFillsItsWholeBox) {
  const TensorOperands operands = {.shared_address = 1024, .coordinates = {16, 16}, .rank = 2};
  const TensorCopy load(kMatrix, operands, true);
  EXPECT_THAT(RowsOf(load), ElementsAre(Pair(5152, 18), Pair(5216, 18)));
  EXPECT_EQ(load.bytes(), 13 * 48);
  EXPECT_EQ(load.SharedShape(), TileShape(64, 39));
}

TEST(TensorCopy, AStoreWritesWholeGranulesAndReadsNoOthers) {
  const TensorOperands operands = {.shared_address = 1024, .coordinates = {16, 16}, .rank = 2};
  const TensorCopy store(kMatrix, operands, false);
  EXPECT_THAT(RowsOf(store), ElementsAre(Pair(5152, 32), Pair(5216, 32)));
  EXPECT_THAT(GranulesOf(store.SharedShape()), ElementsAre(64, 65, 67, 68));
}

// Three images of 6 pixels of 13 u64, with every second pixel taken, corners 0 and 1, and 10
// pixels.
TEST(TensorCopy, Im2colGoesOnInTheNextImage) {
  const TensorMapWords map = {
      {0, 0, 0x221, 8, 48, 0, 0, 0, 12, 5, 2, 0, 0, 3 << 24 | 8, 1 << 16, 9}};
  const TensorOperands operands = {
      .coordinates = {8, 2, 1}, .offsets = 1, .rank = 3, .im2col = true};
  EXPECT_THAT(
      RowsOf(TensorCopy(map, operands, true)),
      ElementsAre(Pair(1216, 32), Pair(1472, 32), Pair(1728, 32), Pair(1984, 32), Pair(2240, 32)));
}

}  // namespace
}  // namespace warpsan
