// The instruction names four uniform registers: A's descriptor, then B's. Each has
//
//   0..13 address   16..29 leading offset   32..45 stride offset   49..51 base offset
//   62..63 swizzle: none, or of 128, 64 or 32 bytes
//
// with addresses and offsets in granules.

#include "host/cubin/infer/mma_layouts.h"

#include <cstdint>
#include <utility>

#include "host/cubin/decode/computation.h"
#include "host/cubin/flow/descriptor_bits.h"

namespace warpsan {
namespace {

constexpr int kTransposesA = 61;
constexpr int kTransposesB = 62;
constexpr int kSparse = 73;
constexpr uint32_t kRowsOfA = 64;
constexpr int kWords = 4;

bool HasAInRegisters(const MachineInstruction& mma) { return mma.form() == 6; }
uint32_t ColumnsOfB(const MachineInstruction& mma) { return 8 * (mma.Field(53, 5) + 1); }

// `extent` is M or N, and matters only for an operand that is transposed: one of 16-bit elements.
MmaLayout LayoutOf(KnownBits low, KnownBits high, bool transposed, uint32_t extent) {
  const std::optional<uint32_t> mode = high.Field(30, 2);
  const std::optional<uint32_t> stride = high.Field(0, 14);
  if (!mode || !stride || high.Field(17, 3) != 0U) return {};
  // A step back that was folded into the constant leaves it one short, for the carry to make up.
  if (high.assumed && *stride % 8 == 7) return {};

  const auto swizzle = static_cast<uint8_t>(*mode == 0 ? 0 : 4 - *mode);
  const bool uses_leading = swizzle == 0 || (transposed && extent > 8U << swizzle);
  const std::optional<uint32_t> leading = uses_leading ? low.Field(16, 14) : 0;
  if (!leading) return {};
  MmaLayout layout = {true, transposed, swizzle, static_cast<uint16_t>(*stride),
                      static_cast<uint16_t>(*leading)};
  if (transposed && swizzle == 0) std::swap(layout.next_lines, layout.next_columns);
  return layout;
}

}  // namespace

std::vector<MmaOperands> FindMmaOperands(Definitions& definitions) {
  const absl::Span<const MachineInstruction> code = definitions.control().code();
  std::vector<int> indices;
  std::vector<Definition> words;
  for (int i = 0; i < std::ssize(code); ++i) {
    if (!code[i].IsWgmma() || !definitions.IsReachable(i)) continue;
    const int field = HasAInRegisters(code[i]) ? kSourceB : kSourceA;
    const std::optional<Place> first = RegisterSource(code[i], field, true).place;
    if (!first) continue;
    indices.push_back(i);
    for (int word = 0; word < kWords; ++word) {
      words.push_back(definitions.Before({first->kind, first->index + word}, i));
    }
  }
  const std::vector<KnownBits> bits = FindDescriptorBits(definitions, words);
  std::vector<MmaOperands> found;
  for (size_t i = 0; i < indices.size(); ++i) {
    // Unoptimized code commits with descriptors of 0, where optimized code names no registers.
    if (bits[kWords * i + 2].Field(0, 32) == 0U && bits[kWords * i + 3].Field(0, 32) == 0U)
      continue;
    const MachineInstruction& mma = code[indices[i]];
    const auto layout_of = [&](size_t word, int transposes, uint32_t extent) {
      if (mma.Bit(kSparse)) return MmaLayout();
      const bool transposed = mma.opcode() == Opcode::kHgmma && mma.Bit(transposes);
      return LayoutOf(bits[kWords * i + word], bits[kWords * i + word + 1], transposed, extent);
    };
    found.push_back({.index = indices[i], .b = layout_of(2, kTransposesB, ColumnsOfB(mma))});
    if (!HasAInRegisters(mma)) found.back().a = layout_of(0, kTransposesA, kRowsOfA);
  }
  return found;
}

}  // namespace warpsan
