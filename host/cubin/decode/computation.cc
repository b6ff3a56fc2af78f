#include "host/cubin/decode/computation.h"

namespace warpsan {
namespace {

using enum Opcode;
using enum Computation::Kind;

constexpr int kNegatesA = 72;
constexpr int kNegatesB = 63;
constexpr int kNegatesC = 75;
constexpr int kTakesCarry = 74;
constexpr int kTakesHighWord = 80;

constexpr Source kZero = {.constant = 0};

class ComputationReader {
 public:
  ComputationReader(const MachineInstruction& instruction, int word)
      : in_(instruction), uniform_(instruction.HasUniformGuard()), word_(word) {}

  Computation Read() const {
    if (in_.opcode() == kCs2r && in_.Field(72, 8) == kZeroRegister) return {kMove};
    if (word_ != 0) return {};
    if (in_.opcode() == kUiadd3Wide) return Add();
    if (in_.opcode() == kR2ur) return {kMove, {A(), kZero, kZero}};
    if (in_.opcode() == kUviadd && uniform_) return AddTwo();
    switch (static_cast<Opcode>(in_.Field(0, 9) & ~kUniformDatapath)) {
      case kMov:
        return IsSwapped() ? Computation() : Computation{kMove, {B(), kZero, kZero}};
      case kIadd3:
        return in_.Bit(kTakesCarry) ? Computation() : Add();
      case kViadd:
        return AddTwo();
      case kIadd:
        return in_.architecture() >= 110 ? AddTwo() : HalfMove();
      case kHfma2:
        return HalfMove();
      case kImad:
      case kImadWide:
        return in_.Bit(kTakesCarry) ? Computation()
                                    : Computation{kMultiplyAdd, {A(), B(), C(true)}};
      case kLea:
        return ShiftAdd();
      case kLop3:
        return {kLogic, {A(), B(), C()}, static_cast<uint8_t>(in_.Field(72, 8))};
      case kSgxt:
        return ZeroExtend();
      case kShf:
        return Shift();
      default:
        return {};
    }
  }

  std::array<Source, 2> Compared() const { return {A(), IsSwapped() ? Source() : B()}; }

 private:
  // Forms 2, 3 and 7 give bits 32..63 to the third source and move the second to bits 64..71.
  bool IsSwapped() const { return in_.form() == 2 || in_.form() == 3 || in_.form() == 7; }

  Source Register(int field, bool uniform, bool negated) const {
    const int bits = uniform && in_.architecture() < 100 ? 6 : 8;
    const int number = static_cast<int>(in_.Field(field, bits));
    if (number == (1 << bits) - 1) return kZero;
    return {
        .place = Place{uniform ? Place::Kind::kUniformRegister : Place::Kind::kRegister, number},
        .negated = negated};
  }

  Source Flexible(bool signs) const {
    const int form = in_.form();
    if (form == 2 || form == 4) return Source::Constant(in_.Field(32, 32));
    if (form != 1 && form < 6) return {};
    return Register(kSourceB, uniform_ || form >= 6, signs && in_.Bit(kNegatesB));
  }
  Source Last(bool signs) const {
    return Register(kSourceC, uniform_, signs && in_.Bit(kNegatesC));
  }

  // `signs` if the instruction can negate its sources.
  Source A(bool signs = false) const {
    return Register(kSourceA, uniform_, signs && in_.Bit(kNegatesA));
  }
  Source B(bool signs = false) const { return IsSwapped() ? Last(signs) : Flexible(signs); }
  Source C(bool signs = false) const { return IsSwapped() ? Flexible(signs) : Last(signs); }

  Computation Add() const { return {kAdd, {A(true), B(true), C(true)}}; }

  Computation AddTwo() const {
    if (in_.Field(73, 3) != 0 || IsSwapped()) return {};
    return {kAdd, {A(true), B(true), kZero}};
  }

  // An immediate that is added to 0 * 0.
  Computation HalfMove() const {
    if (in_.form() != 2 || A().constant != 0U || B().constant != 0U) return {};
    return {kMove, {C(), kZero, kZero}};
  }

  Computation ShiftAdd() const {
    if (in_.Bit(kTakesHighWord) || in_.Bit(kTakesCarry)) return {};
    const Source addend = IsSwapped() ? B() : B(true);
    return {kMultiplyAdd, {A(true), Source::Constant(1U << in_.Field(75, 5)), addend}};
  }

  Computation ZeroExtend() const {
    const uint32_t bits = B().constant.value_or(32);
    if (in_.Bit(73) || bits >= 32) return {};
    return {kLogic, {A(), Source::Constant((1U << bits) - 1), kZero}, kLogicAnd};
  }

  Computation Shift() const {
    const uint32_t count = B().constant.value_or(64);
    const bool wraps = in_.Bit(75);
    if (count > 32 || (count == 32 && wraps)) return {};
    const bool is_left = !in_.Bit(76);
    const bool is_signed = !in_.Bit(73);
    if (!in_.Bit(kTakesHighWord)) {
      if (is_left) return {kMultiplyAdd, {A(), Source::Constant(uint64_t{1} << count), kZero}};
      return {kShiftRight, {A(), B(), C()}};
    }
    if (is_left) return {kShiftRight, {A(), Source::Constant(32 - count), C()}};
    return {kShiftRight, {C(), B(), is_signed ? Source() : kZero}};
  }

  const MachineInstruction& in_;
  bool uniform_;
  int word_;
};

}  // namespace

Computation ComputationOf(const MachineInstruction& instruction, Place result) {
  const bool is_register =
      result.kind == Place::Kind::kRegister || result.kind == Place::Kind::kUniformRegister;
  const int word = result.index - static_cast<int>(instruction.Field(kDestination, 8));
  if (!is_register || word < 0 || word > 1) return {};
  return ComputationReader(instruction, word).Read();
}

std::array<Source, 2> ComparedBy(const MachineInstruction& instruction) {
  return ComputationReader(instruction, 0).Compared();
}

uint32_t ApplyLogic(uint8_t table, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

}  // namespace warpsan
