#include <cstdint>
#include <optional>

#include "host/beacons/subjects.h"
#include "shadow/trace/async_operands.h"
#include "shadow/trace/record.h"

namespace warpsan {
namespace {

using enum Opcode;

// Of the usual form, [register + uniform register + offset].
Subject OnMbarrier(const MachineInstruction& instruction, Operation operation,
                   MbarrierAction action, OperandSource value) {
  Subject subject = {.description = {operation, 0, static_cast<uint16_t>(action)},
                     .operand_count = kValue + 1};
  subject.operands[kLaneAddress] = OperandSource::RegisterIn(instruction, kSourceA);
  subject.operands[kValue] = value;
  subject.operands[kUniformAddress] = OperandSource::UniformIn(instruction, kSourceC);
  subject.operands[kAddressOffset] = OperandSource::Constant(instruction.SignedField(40, 24));
  return subject;
}

// SYNCS.ARRIVE
std::optional<Subject> ReadUpdate(const MachineInstruction& update) {
  constexpr int kRemote = 74;
  constexpr int kOptsOut = 75;
  const auto as = [&](MbarrierAction action, OperandSource value) {
    Subject subject = OnMbarrier(update, Operation::kMbarrierArrive, action, value);
    subject.description.details = (update.Bit(kRemote) ? BeaconSubject::kMayBeRemote : 0) |
                                  (update.Bit(kOptsOut) ? BeaconSubject::kDrops : 0);
    return subject;
  };
  const OperandSource given = OperandSource::RegisterIn(update, kSourceB);
  switch (update.mbarrier_update()) {
    case MbarrierUpdate::kArriveExpect:
      return as(MbarrierAction::kArriveAndExpect, given);
    case MbarrierUpdate::kArrive:
      return as(MbarrierAction::kArrive, OperandSource::Constant(1));
    case MbarrierUpdate::kArriveMany:
      return as(MbarrierAction::kArrive, given);
    case MbarrierUpdate::kExpectOne:
      return as(MbarrierAction::kExpect, OperandSource::Constant(1));
    case MbarrierUpdate::kExpect:
      return as(MbarrierAction::kExpect, given);
    case MbarrierUpdate::kComplete:
      return as(MbarrierAction::kComplete, given);
    default:
      return std::nullopt;
  }
}

// SYNCS.PHASECHK
Subject ReadWait(const MachineInstruction& wait) {
  Subject subject = OnMbarrier(wait, Operation::kMbarrierWait, MbarrierAction::kWait,
                               OperandSource::RegisterIn(wait, kSourceB));
  subject.success = wait.Field(kFirstPredicateResult, 3);
  return subject;
}

// SYNCS.EXCH, whose operands are all uniform.
std::optional<Subject> ReadInit(const MachineInstruction& init) {
  if (init.form() != 2 || init.Field(72, 2) != 1) return std::nullopt;
  Subject subject = OnMbarrier(init, Operation::kMbarrierSet, MbarrierAction::kInit,
                               OperandSource::UniformIn(init, kSourceB));
  subject.operands[kLaneAddress] = OperandSource::Constant(0);
  subject.operands[kUniformAddress] = OperandSource::UniformIn(init, kSourceA);
  subject.operands[kUpperValue] = OperandSource::UniformIn(init, kSourceB, 1);
  subject.operand_count = kUpperValue + 1;
  return subject;
}

// SYNCS.CCTL.IV
std::optional<Subject> ReadInvalidation(const MachineInstruction& instruction) {
  if (instruction.Field(72, 2) != 0) return std::nullopt;
  return OnMbarrier(instruction, Operation::kMbarrierSet, MbarrierAction::kUntold,
                    OperandSource::Constant(0));
}

// ARRIVES.LDGSTSBAR either arrives, or makes up for the one byte that an update before it expects.
std::optional<Subject> ReadArrivalOnCopies(const MachineInstruction& arrival) {
  const uint64_t counter = arrival.Field(70, 2);
  if (counter != 1 && counter != 2) return std::nullopt;
  return OnMbarrier(arrival, Operation::kMbarrierArriveOnCopies,
                    counter == 1 ? MbarrierAction::kArrive : MbarrierAction::kComplete,
                    OperandSource::Constant(1));
}

// Its one field for operands names four uniform registers: A's descriptor, then B's.
Subject ReadMma(const MachineInstruction& mma) {
  const bool has_a_in_registers = mma.form() == 6;
  const int field = has_a_in_registers ? kSourceB : kSourceA;
  const bool transposes = mma.opcode() == kHgmma;
  const bool only_commits = mma.Field(kDestination, 8) == kZeroRegister;
  const int form = kMmaDescribed | (mma.Field(84, 3) == 0 ? kMmaCommits : 0) |
                   (transposes && mma.Bit(61) ? kMmaTransposesA : 0) |
                   (transposes && mma.Bit(62) ? kMmaTransposesB : 0) |
                   (mma.Bit(73) ? kMmaSparse : 0) | (has_a_in_registers ? kMmaAInRegisters : 0);
  Subject subject = {.description = {Operation::kMma, static_cast<uint8_t>(form),
                                     static_cast<uint16_t>(only_commits ? 0 : mma.RowsOfB())},
                     .operand_count = kDescriptorOfB + 2};
  for (int i = 0; i < subject.operand_count; ++i)
    subject.operands[i] = OperandSource::UniformIn(mma, field, i);
  return subject;
}

// One field names the map's address. Another names the shared address, a load's mbarrier and the
// coordinates, in a row. A load of form 1 has a third, for its offsets and its multicast.
std::optional<Subject> ReadTensorCopy(const MachineInstruction& copy, Operation operation) {
  const bool loads = operation == Operation::kTensorLoad;
  const auto rank = static_cast<uint16_t>(copy.Field(79, 3) + 1);
  if (rank > kMaxTensorRank || copy.Bit(83)) return std::nullopt;
  const int details = (copy.Bit(82) ? BeaconSubject::kIm2col : 0) |
                      (loads && copy.Bit(75) ? BeaconSubject::kMulticast : 0);
  Subject subject = {.description = {operation, static_cast<uint8_t>(details), rank},
                     .operand_count = kOffsetsAndRanks + 1};
  subject.operands[kMapAddress] = OperandSource::UniformIn(copy, kSourceA);
  subject.operands[kMapAddress + 1] = OperandSource::UniformIn(copy, kSourceA, 1);
  int next = 0;
  subject.operands[kSharedAddress] = OperandSource::UniformIn(copy, kSourceB, next++);
  if (loads) subject.operands[kMbarrierAddress] = OperandSource::UniformIn(copy, kSourceB, next++);
  for (int i = 0; i < rank; ++i)
    subject.operands[kFirstCoordinate + i] = OperandSource::UniformIn(copy, kSourceB, next++);
  if (loads && copy.form() == 1)
    subject.operands[kOffsetsAndRanks] = OperandSource::UniformIn(copy, kSourceC);
  return subject;
}

}  // namespace

bool IsPartOfPipeline(const MachineInstruction& instruction) {
  // A wait whose result is dropped may have failed, and so orders nothing.
  if (instruction.IsMbarrierWait())
    return instruction.Field(kFirstPredicateResult, 3) != kTruePredicate;
  return instruction.UsesMbarrier() || instruction.IsWgmma() || instruction.IsTensorCopy() ||
         instruction.IsWarpgroupWait();
}

std::optional<Subject> ReadPipelineSubject(const MachineInstruction& instruction) {
  if (instruction.IsWgmma()) return ReadMma(instruction);
  switch (instruction.opcode()) {
    case kWarpgroup:
      return Subject{.description = {Operation::kWarpgroupWait}};
    case kSyncs:
      return instruction.IsMbarrierWait() ? ReadWait(instruction) : ReadUpdate(instruction);
    case kSyncsUniform:
      return ReadInit(instruction);
    case kSyncsCache:
      return ReadInvalidation(instruction);
    case kArrives:
      return ReadArrivalOnCopies(instruction);
    case kUtmaldg:
      return ReadTensorCopy(instruction, Operation::kTensorLoad);
    case kUtmastg:
      return ReadTensorCopy(instruction, Operation::kTensorStore);
    case kUtmaredg:
      return ReadTensorCopy(instruction, Operation::kTensorReduce);
    default:
      return std::nullopt;
  }
}

}  // namespace warpsan
