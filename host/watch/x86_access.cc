#include "host/watch/x86_access.h"

#include <algorithm>
#include <initializer_list>

namespace warpsan {
namespace {

// The prefix that picks an operation's type, numbered as in the vector encodings.
enum Variant : uint8_t { kNoPrefix, k66, kF3, kF2 };

bool IsOneOf(uint8_t byte, std::initializer_list<uint8_t> bytes) {
  return std::ranges::find(bytes, byte) != bytes.end();
}

// For an opcode of the map 0F.
uint32_t BytesOfVectorMove(uint8_t opcode, int variant, uint32_t vector_bytes) {
  if (IsOneOf(opcode, {0x10, 0x11}))  // movups, movupd, movss, movsd
    return variant == kF3 ? 4 : variant == kF2 ? 8 : vector_bytes;
  if (IsOneOf(opcode, {0x28, 0x29})) return vector_bytes;  // movaps, movapd
  if (variant == kNoPrefix) return 1;
  if (IsOneOf(opcode, {0x6F, 0x7F, 0xE7})) return vector_bytes;         // movdqa, movdqu, movntdq
  return opcode == 0xD6 || (opcode == 0x7E && variant == kF3) ? 8 : 1;  // movq
}

uint32_t BytesOfEncodedVector(const uint8_t* code) {
  if (code[0] == 0xC5) return BytesOfVectorMove(code[2], code[1] & 3, 16 << (code[1] >> 2 & 1));
  if (code[0] == 0xC4) {
    return (code[1] & 0x1F) == 1 ? BytesOfVectorMove(code[3], code[2] & 3, 16 << (code[2] >> 2 & 1))
                                 : 1;
  }
  const bool has_mask = (code[3] & 7) != 0;
  return (code[1] & 7) == 1 && !has_mask
             ? BytesOfVectorMove(code[4], code[2] & 3, 16 << (code[3] >> 5 & 3))
             : 1;
}

}  // namespace

X86Access DecodeAccess(const uint8_t* code) {
  if (*code == 0xF0) return {.is_atomic = true};  // The prefix `lock`
  const uint8_t* next = code;
  int variant = kNoPrefix;
  uint32_t word_bytes = 4;
  for (; IsOneOf(*next, {0x66, 0xF2, 0xF3}); ++next) {
    if (*next == 0x66) word_bytes = 2;
    variant = std::max<int>(variant, *next == 0x66 ? k66 : *next == 0xF3 ? kF3 : kF2);
  }
  if (IsOneOf(*next, {0xC4, 0xC5, 0x62})) return {BytesOfEncodedVector(next)};
  if (*next >> 4 == 4) {  // REX, with its bit W
    if ((*next & 8) != 0) word_bytes = 8;
    ++next;
  }
  if (*next == 0x0F) return {BytesOfVectorMove(next[1], variant, 16)};
  if (variant == kF3 && IsOneOf(*next, {0xA4, 0xA5, 0xAA, 0xAB})) {
    return {(*next & 1) != 0 ? word_bytes : 1,
            *next < 0xAA ? X86Access::Repeat::kCopies : X86Access::Repeat::kFills,
            static_cast<uint32_t>(next + 1 - code)};
  }
  if (*next == 0x87) return {.bytes = word_bytes, .is_atomic = true};  // xchg
  return {IsOneOf(*next, {0x89, 0x8B, 0xC7}) ? word_bytes : 1};
}

}  // namespace warpsan
