// The instructions of sm_90 that get a beacon, and where each has its operands: tensor-map copies,
// wgmma, all operations on mbarriers, and the barrier of a warpgroup.

#ifndef WARPSAN_HOST_BEACONS_SUBJECTS_H_
#define WARPSAN_HOST_BEACONS_SUBJECTS_H_

#include <array>
#include <cstdint>
#include <optional>

#include "device/beacon_frame.h"
#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {

struct OperandSource {
  enum class Kind : uint8_t { kConstant, kRegister, kUniformRegister };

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

bool NeedsBeacon(const MachineInstruction& instruction);

// For an instruction that needs one. Nothing if it has a form that is not known.
std::optional<Subject> ReadSubject(const MachineInstruction& instruction);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_SUBJECTS_H_
