// What the integer instructions that make up addresses, descriptors and conditions compute.

#ifndef WARPSAN_HOST_CUBIN_DECODE_COMPUTATION_H_
#define WARPSAN_HOST_CUBIN_DECODE_COMPUTATION_H_

#include <array>
#include <cstdint>
#include <optional>

#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/decode/operands.h"

namespace warpsan {

// With neither a place nor a constant, it is not known.
struct Source {
  static Source Constant(uint32_t value) { return {.constant = value}; }

  std::optional<Place> place;
  std::optional<uint32_t> constant;
  bool negated = false;  // Only with a place.
};

// Of the sources a, b and c. Those that are not used are 0.
struct Computation {
  enum class Kind : uint8_t {
    kUnknown,
    kMove,         // a
    kAdd,          // a + b + c
    kMultiplyAdd,  // a * b + c
    kLogic,        // For each bit, bit 4a + 2b + c of `table`.
    kShiftRight,   // The lower word of (c << 32 | a) >> b.
  };

  Kind kind = Kind::kUnknown;
  std::array<Source, 3> sources = {Source::Constant(0), Source::Constant(0), Source::Constant(0)};
  uint8_t table = 0;
};

// `result` is one of the places that the instruction writes.
Computation ComputationOf(const MachineInstruction& instruction, Place result);

// The two sources of an ISETP.
std::array<Source, 2> ComparedBy(const MachineInstruction& instruction);

uint32_t ApplyLogic(uint8_t table, uint32_t a, uint32_t b, uint32_t c);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_DECODE_COMPUTATION_H_
