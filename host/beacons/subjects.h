// The instructions of sm_90 that get a beacon, and where each has its operands.

#ifndef WARPSAN_HOST_BEACONS_SUBJECTS_H_
#define WARPSAN_HOST_BEACONS_SUBJECTS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "device/beacon_frame.h"
#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {

struct OperandSource {
  enum class Kind : uint8_t { kConstant, kRegister, kUniformRegister };

  static OperandSource Constant(uint64_t value) {
    return {Kind::kConstant, static_cast<uint32_t>(value)};
  }

  // Each is the register so many after the one which the field names. The last one is zero.
  static OperandSource RegisterIn(const MachineInstruction& instruction, int field, int after = 0) {
    const auto first = static_cast<uint32_t>(instruction.Field(field, 8));
    return {Kind::kRegister, std::min<uint32_t>(first + after, kZeroRegister)};
  }
  static OperandSource UniformIn(const MachineInstruction& instruction, int field, int after = 0) {
    const auto first = static_cast<uint32_t>(instruction.Field(field, 6));
    return {Kind::kUniformRegister, std::min<uint32_t>(first + after, 63)};
  }

  Kind kind = Kind::kConstant;
  uint32_t value = 0;  // Or the register's number.
};

struct Subject {
  BeaconSubject description{};
  std::array<OperandSource, kOffsetsAndRanks + 1> operands{};
  int operand_count = 0;  // The patch reads no others.
  // Of a wait: the predicate that says whether it has succeeded.
  std::optional<uint64_t> success = std::nullopt;
};

// These two are for tensor-map copies, wgmma, all operations on mbarriers, and the barrier of a
// warpgroup.
bool IsPartOfPipeline(const MachineInstruction& instruction);
// Nothing if it has a form that is not known.
std::optional<Subject> ReadPipelineSubject(const MachineInstruction& instruction);

// For a read of constant memory, a texture, a surface or stmatrix. Nothing for any other.
std::optional<Subject> ReadAccessSubject(const MachineInstruction& instruction);

// For a strong write that may leave its word as it is, and whose result is not used. Nothing for
// any other.
std::optional<Subject> ReadSignalSubject(const MachineInstruction& instruction);

inline Subject NoteOf(Topic topic, uint16_t number = 0) {
  return {.description = {Operation::kNote, static_cast<uint8_t>(topic), number}};
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_SUBJECTS_H_
