// The layouts found in the code, against the PTX manual's, worked out element by element.

#include <gmock/gmock.h>

#include <set>
#include <string>

#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

struct Matrix {
  uint32_t line_bytes;  // 16 without a swizzle.
  bool transposed;
  uint32_t leading;
  uint32_t stride;
};

Matrix A(uint32_t line_bytes, bool transposed = false) {
  return {line_bytes, transposed, 4096, 1024};
}
Matrix B(uint32_t line_bytes, bool transposed = false) {
  return {line_bytes, transposed, 2048, 512};
}

// Of a 16-bit element. Other types have the same bytes in each row.
uint32_t AddressOf(const Matrix& matrix, uint32_t start, uint32_t row, uint32_t k) {
  const auto [line_bytes, transposed, leading, stride] = matrix;
  uint32_t address = start;
  if (line_bytes == 16) {
    address += row / 8 * stride + k / 8 * leading;
    address += transposed ? k % 8 * 16 + row % 8 * 2 : row % 8 * 16 + k % 8 * 2;
    return address;
  }
  if (transposed) {
    address += 2 * row / line_bytes * leading + 2 * row % line_bytes;
    address += k / 8 * stride + k % 8 * line_bytes;
  } else {
    address += row / 8 * stride + row % 8 * line_bytes + 2 * k;
  }
  const uint32_t chunk = address % line_bytes / 16 ^ address / 128 % (line_bytes / 16);
  return address - address % line_bytes + 16 * chunk + address % 16;
}

// Compares the bytes of each 16 rows.
void ExpectLayout(const MmaLayout& layout, const Matrix& matrix, uint32_t rows) {
  ASSERT_TRUE(layout.known);
  const bool can_step_along_k = !matrix.transposed && matrix.line_bytes > 32;
  for (const uint32_t start : {0x400U, 0x9800U + (can_step_along_k ? 32 : 0)}) {
    for (uint32_t first = 0; first < rows; first += 16) {
      std::multiset<uint32_t> expected;
      std::multiset<uint32_t> found;
      for (uint32_t i = 16 * first; i < 16 * std::min(rows, first + 16); ++i) {
        expected.insert(AddressOf(matrix, start, i / 16, i % 16));
        found.insert(layout.OffsetOf(start, i / 8) + i % 8 * 2);
      }
      EXPECT_EQ(found, expected) << "from row " << first;
    }
  }
}

FunctionScan Scan(const std::string& kernel) {
  const Cubin& cubin = Load({"products", 90, "O3"});
  return ScanFunction(cubin, FunctionNamed(cubin, kernel));
}

void ExpectProduct(const std::string& kernel, const Matrix& a, const Matrix& b, uint32_t columns) {
  SCOPED_TRACE(kernel);
  const FunctionScan scan = Scan(kernel);
  EXPECT_FALSE(scan.features.unknown_mma_layout);
  int products = 0;
  for (const Instruction& instruction : scan.instructions) {
    if (instruction.operands == 0) continue;
    ++products;
    ASSERT_EQ(instruction.operands, 2);
    ExpectLayout(scan.operands.at(instruction.first_operand).layout, a, 64);
    ExpectLayout(scan.operands.at(instruction.first_operand + 1).layout, b, columns);
  }
  EXPECT_EQ(products, 1);
}

TEST(MmaLayoutsTest, EachSwizzleInBothDirections) {
  for (const uint32_t bytes : {16, 32, 64, 128}) {
    ExpectProduct("along_k_" + std::to_string(bytes), A(bytes), B(bytes), 16);
    ExpectProduct("transposed_" + std::to_string(bytes), A(bytes, true), B(bytes, true), 16);
  }
}

TEST(MmaLayoutsTest, OtherElementTypes) {
  for (const char* kernel : {"tf32", "bytes", "quarters", "bits"}) {
    ExpectProduct(kernel, A(64), B(64), 8);
  }
}

TEST(MmaLayoutsTest, AWideTransposedOperandUsesBothStrides) {
  const FunctionScan scan = Scan("wide");
  ExpectLayout(scan.operands.at(1).layout, B(32, true), 32);
}

TEST(MmaLayoutsTest, AnOperandInRegistersNeedsNoLayout) {
  const FunctionScan scan = Scan("a_in_registers");
  EXPECT_FALSE(scan.features.unknown_mma_layout);
  ExpectLayout(scan.operands.at(1).layout, B(64), 16);
}

TEST(MmaLayoutsTest, ALoopMayMoveTheAddress) {
  for (const char* kernel : {"advances", "wraps", "indexes"}) {
    ExpectProduct(kernel, A(16), B(16), 16);
  }
}

TEST(MmaLayoutsTest, WhatIsNoConstantIsUnknown) {
  for (const char* kernel : {"variable_stride", "variable_leading", "growing_stride",
                             "growing_leading", "changing_swizzle", "base_offset", "sparse"}) {
    const FunctionScan scan = Scan(kernel);
    EXPECT_TRUE(scan.features.unknown_mma_layout) << kernel;
    EXPECT_FALSE(scan.operands.at(0).layout.known) << kernel;
    EXPECT_EQ(scan.operands.at(0).layout.OffsetOf(0x480, 0), 0x480);
  }
}

TEST(MmaLayoutsTest, AnEmptyCommitHasNoOperands) {
  const FunctionScan scan = Scan("empty_commit");
  EXPECT_THAT(scan.operands, testing::IsEmpty());
  EXPECT_FALSE(scan.features.unknown_mma_layout);
}

}  // namespace
}  // namespace warpsan
