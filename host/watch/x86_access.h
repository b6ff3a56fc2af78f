// Reads off an x86-64 instruction how much memory it touches. A fault tells only the address.

#ifndef WARPSAN_HOST_WATCH_X86_ACCESS_H_
#define WARPSAN_HOST_WATCH_X86_ACCESS_H_

#include <cstdint>

namespace warpsan {

struct X86Access {
  enum class Repeat : uint8_t { kNo, kCopies, kFills };  // `rep movs` and `rep stos`.

  // At least so many: it is exact for moves, and 1 for the rest. With a repeat, of each element.
  uint32_t bytes = 1;
  Repeat repeat = Repeat::kNo;
  uint32_t length = 0;  // Of the instruction, with a repeat.
  bool is_atomic = false;
};

// It reads no byte beyond the instruction's opcode.
X86Access DecodeAccess(const uint8_t* code);

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_X86_ACCESS_H_
