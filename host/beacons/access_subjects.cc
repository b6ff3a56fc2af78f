#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "device/beacon_frame.h"
#include "host/beacons/subjects.h"
#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {
namespace {

// An instruction has this bit if a uniform register is among its operands.
constexpr int kHasUniform = 91;

template <typename Form>
Subject NoteOf(Topic topic, Form form, int operand_count) {
  Subject subject = warpsan::NoteOf(topic, std::bit_cast<uint16_t>(form));
  subject.operand_count = operand_count;
  return subject;
}

void AddValue(const MachineInstruction& instruction, int words, Subject& subject) {
  for (int i = 0; i < words; ++i)
    subject.operands[kValue + i] = OperandSource::RegisterIn(instruction, kSourceB, i);
}

Subject ReadConstant(const MachineInstruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const bool is_indexed = opcode == Opcode::kLdc || opcode == Opcode::kUldcIndexed;
  const auto bytes =
      static_cast<uint16_t>(is_indexed || opcode == Opcode::kUldc ? instruction.MovedBytes() : 4);
  Subject subject = NoteOf(Topic::kConstant, bytes, kAddressOffset + 1);
  if (opcode == Opcode::kLdc)
    subject.operands[kLaneAddress] = OperandSource::RegisterIn(instruction, kSourceA);
  if (opcode == Opcode::kUldcIndexed)
    subject.operands[kUniformAddress] = OperandSource::UniformIn(instruction, kSourceA);
  subject.operands[kAddressOffset] = OperandSource::Constant(instruction.Field(38, 16));
  return subject;
}

// Which register after the first has each coordinate, or kAbsent.
constexpr int kAbsent = -1;
using Coordinates = std::array<int, 3>;

Subject ReadImage(const MachineInstruction& instruction, ImageForm form, Coordinates coordinates) {
  constexpr int kHandle = 40;
  Subject subject = NoteOf(Topic::kImage, form, kValue + 4);
  subject.operands[kImageHandle] = OperandSource::UniformIn(instruction, kHandle);
  for (int axis = 0; axis < std::ssize(coordinates); ++axis) {
    if (coordinates[axis] == kAbsent) continue;
    subject.operands[kImageX + axis] =
        OperandSource::RegisterIn(instruction, kSourceA, coordinates[axis]);
  }
  if (form.stores != 0) AddValue(instruction, instruction.MovedWords(), subject);
  return subject;
}

// The shapes are 1D, 2D, 3D, a cube, and layers of 1D and of 2D, which name their layer first.
Subject ReadTexture(const MachineInstruction& fetch) {
  constexpr auto kByShape = std::to_array<std::optional<Coordinates>>(
      {Coordinates{0, kAbsent, kAbsent}, Coordinates{0, 1, kAbsent}, Coordinates{0, 1, 2},
       std::nullopt, Coordinates{1, kAbsent, 0}, Coordinates{1, 2, 0}, std::nullopt, std::nullopt});
  const uint64_t shape = fetch.Field(61, 3);
  const Opcode opcode = fetch.opcode();
  const bool has_offsets_or_split_operands = fetch.Bit(76) || fetch.Bit(60);
  const bool is_known = opcode == Opcode::kTex || opcode == Opcode::kTld ||
                        opcode == Opcode::kTld4 || opcode == Opcode::kTxd;
  const std::optional<Coordinates>& coordinates = kByShape.at(shape);
  if (!is_known || !fetch.Bit(kHasUniform) || has_offsets_or_split_operands || !coordinates)
    return NoteOf(Topic::kUnknownImage);
  return ReadImage(fetch, {.has_integers = opcode == Opcode::kTld, .is_layered = shape >= 4},
                   *coordinates);
}

// The shapes are 1D, a buffer, layers of 1D, 2D, layers of 2D, and 3D.
Subject ReadSurface(const MachineInstruction& access) {
  constexpr auto kByShape = std::to_array<Coordinates>({{0, kAbsent, kAbsent},
                                                        {0, kAbsent, kAbsent},
                                                        {0, kAbsent, 1},
                                                        {0, 1, kAbsent},
                                                        {0, 1, 2},
                                                        {0, 1, 2}});
  const uint64_t shape = access.Field(61, 3);
  const bool stores = access.opcode() == Opcode::kSust;
  const bool counts_bytes = access.Bit(72);
  if ((!stores && access.opcode() != Opcode::kSuld) || !access.Bit(kHasUniform) || !counts_bytes ||
      shape >= kByShape.size() || access.MovedWords() > 4) {
    return NoteOf(Topic::kUnknownImage);
  }
  return ReadImage(access,
                   {.is_surface = 1,
                    .stores = stores,
                    .bytes = static_cast<uint16_t>(access.MovedBytes()),
                    .clamps = access.Field(59, 2) == 1},
                   kByShape.at(shape));
}

Subject ReadMatrixStore(const MachineInstruction& store) {
  const int matrices = store.MovesFourMatrices() ? 4 : 1 << store.Field(72, 1);
  const MatrixForm form = {static_cast<uint16_t>(matrices), store.Bit(78)};
  Subject subject = NoteOf(Topic::kMatrixStore, form, kValue + matrices);
  subject.operands[kLaneAddress] = OperandSource::RegisterIn(store, kSourceA);
  if (store.Bit(kHasUniform))
    subject.operands[kUniformAddress] = OperandSource::UniformIn(store, kSourceC);
  subject.operands[kAddressOffset] = OperandSource::Constant(store.SignedField(40, 24));
  AddValue(store, matrices, subject);
  return subject;
}

// Nothing for an atomic that always changes its word, or that is not of integers.
std::optional<SignalForm> FormOfAtomic(const MachineInstruction& atomic) {
  using enum Opcode;
  const Opcode opcode = atomic.opcode();
  const bool has_result = opcode != kRed && atomic.Field(kDestination, 8) != kZeroRegister;
  const auto update = static_cast<uint16_t>(atomic.Field(87, opcode == kRed ? 3 : 4));
  const uint64_t type = atomic.Field(73, 3);  // u32, s32, u64, s64 and then others.
  const bool may_repeat = update == SignalForm::kMin || update == SignalForm::kMax ||
                          update == SignalForm::kAnd || update == SignalForm::kOr ||
                          update == SignalForm::kExchange;
  if ((opcode != kAtom && opcode != kAtomg && opcode != kRed) || has_result || !may_repeat ||
      type > 3) {
    return std::nullopt;
  }
  return SignalForm{static_cast<uint16_t>(type < 2 ? 4 : 8), update, type % 2 != 0};
}

}  // namespace

std::optional<Subject> ReadAccessSubject(const MachineInstruction& instruction) {
  if (instruction.ReadsConstantVariable()) return ReadConstant(instruction);
  if (instruction.FetchesTexture()) return ReadTexture(instruction);
  if (instruction.UsesSurface()) return ReadSurface(instruction);
  if (instruction.opcode() == Opcode::kStsm) return ReadMatrixStore(instruction);
  return std::nullopt;
}

std::optional<Subject> ReadSignalSubject(const MachineInstruction& instruction) {
  const AccessKind access = instruction.access();
  if (access == AccessKind::kNone || instruction.space() == AddressSpace::kShared ||
      instruction.strength() == Strength::kWeak) {
    return std::nullopt;
  }
  // The patch reads the word, which may have an effect on a device's register.
  const bool is_mmio = instruction.Field(77, 4) == 8 || instruction.Field(77, 4) == 12;
  // Its uniform register is a descriptor, and no part of the address.
  const bool has_plain_address = instruction.Bit(access == AccessKind::kStore ? 76 : 71);
  std::optional<SignalForm> form;
  if (access == AccessKind::kAtomic) form = FormOfAtomic(instruction);
  if (access == AccessKind::kStore && instruction.MovedBytes() <= 8)
    form = SignalForm{static_cast<uint16_t>(instruction.MovedBytes()), SignalForm::kExchange};
  if (!form.has_value() || is_mmio || !has_plain_address) return std::nullopt;
  Subject subject = NoteOf(Topic::kSignal, *form, kUpperValue + 1);
  subject.operands[kLaneAddress] = OperandSource::RegisterIn(instruction, kSourceA);
  subject.operands[kUpperAddress] = OperandSource::RegisterIn(instruction, kSourceA, 1);
  subject.operands[kAddressOffset] = OperandSource::Constant(instruction.SignedField(40, 24));
  AddValue(instruction, form->bytes == 8 ? 2 : 1, subject);
  return subject;
}

}  // namespace warpsan
