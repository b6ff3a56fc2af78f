// Which registers an instruction reads and writes.
//
// Exact for the integer, predicate, move and memory instructions that addresses and loop
// conditions are made of; other instructions are taken to have the commonest layout. Of a source
// wider than a word only the first register is listed.

#ifndef WARPSAN_HOST_CUBIN_DECODE_OPERANDS_H_
#define WARPSAN_HOST_CUBIN_DECODE_OPERANDS_H_

#include <compare>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {

// Somewhere that a thread keeps a value.
struct Place {
  enum class Kind : uint8_t {
    kRegister,
    kUniformRegister,
    kPredicate,
    kUniformPredicate,
    kStackWord,  // A spilled register, counted from the stack pointer.
  };
  Kind kind;
  int index;

  static Place Register(int number) { return {Kind::kRegister, number}; }

  friend auto operator<=>(const Place&, const Place&) = default;
};

using Places = absl::InlinedVector<Place, 4>;

// The zero registers and the true predicates are never listed.
struct Operands {
  Places writes;
  Places values;     // Sources that what is written is made of.
  Places selectors;  // Sources that only steer: the guard, conditions, shift counts, addresses.
};

Operands OperandsOf(const MachineInstruction& instruction);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_DECODE_OPERANDS_H_
