#include "host/cubin/decode/operands.h"

#include <utility>

namespace warpsan {
namespace {

using enum Opcode;

constexpr int kFirstArgument = 4;  // And the result, in the calling convention.

class OperandReader {
 public:
  explicit OperandReader(const MachineInstruction& instruction) : in_(instruction) {}

  Operands Read() && {
    const auto code = static_cast<uint16_t>(in_.opcode());
    const bool uniform_only =
        in_.architecture() >= 120 && in_.opcode() >= kUviadd && in_.opcode() <= kUi2fp;
    uniform_ = code < 0x100 && in_.HasUniformGuard();
    Predicate(out_.selectors, kGuard, in_.HasUniformGuard());
    if (in_.access() != AccessKind::kNone) {
      Access();
    } else if (uniform_only) {
      UniformArithmetic();
    } else if (!Special()) {
      if (code < 0x100) {
        Arithmetic(static_cast<Opcode>(code & ~kUniformDatapath));
      } else {
        Other();
      }
    }
    return std::move(out_);
  }

 private:
  void Register(Places& places, int field, bool uniform, int count = 1) const {
    const bool few = uniform && in_.architecture() < 100;
    const int zero = few ? 63 : 255;
    const int number = static_cast<int>(in_.Field(field, few ? 6 : 8));
    for (int i = number; i < number + count && i < zero; ++i) {
      places.push_back({uniform ? Place::Kind::kUniformRegister : Place::Kind::kRegister, i});
    }
  }

  void Predicate(Places& places, int field, bool uniform) const {
    const int number = static_cast<int>(in_.Field(field, 3));
    if (number == 7) return;
    places.push_back({uniform ? Place::Kind::kUniformPredicate : Place::Kind::kPredicate, number});
  }

  void Write(int count = 1) { Register(out_.writes, kDestination, uniform_, count); }
  void WritePredicate(int field = kFirstPredicateResult) {
    Predicate(out_.writes, field, uniform_);
  }
  void WritePredicates() {
    WritePredicate();
    WritePredicate(kSecondPredicateResult);
  }
  void ReadPredicate(int field = kPredicateSource) { Predicate(out_.selectors, field, uniform_); }
  void ReadA() { Register(out_.values, kSourceA, uniform_); }

  // Bits 32..63, unless the form makes them an immediate or a constant.
  void ReadFlexible(Places& places) {
    if (in_.form() == 1) Register(places, kSourceB, uniform_);
    if (in_.form() >= 6) Register(places, kSourceB, true);
  }

  void ReadTwo() {
    ReadA();
    ReadFlexible(out_.values);
  }

  // Forms 2, 3 and 7 give bits 32..63 to the third source and move the second to bits 64..71.
  void ReadThree(Places& second) {
    const bool swapped = in_.form() == 2 || in_.form() == 3 || in_.form() == 7;
    ReadA();
    ReadFlexible(swapped ? out_.values : second);
    Register(swapped ? second : out_.values, kSourceC, uniform_);
  }

  void Access() {
    Register(out_.selectors, kSourceA, false);
    // A uniform register is an offset or a base here, unless it holds a global access's descriptor.
    const bool may_add_uniform = in_.space() == AddressSpace::kShared || in_.architecture() < 80;
    if (in_.access() == AccessKind::kLoad) {
      if (in_.Bit(91) && may_add_uniform) Register(out_.selectors, kSourceB, true);
      Write(in_.MovedWords());
      return;
    }
    if (in_.access() == AccessKind::kStore || in_.opcode() == kRed || in_.opcode() == kRedFloat) {
      return;
    }
    const bool result_in_predicate = in_.opcode() == kAtomsCas && in_.form() == 2;
    if (result_in_predicate || in_.space() != AddressSpace::kShared) WritePredicate();
    if (!result_in_predicate) Write(in_.Field(73, 3) == 2 ? 2 : 1);
  }

  void StackWords(Places& places) const {
    if (in_.Field(kSourceA, 8) != kStackPointer) return;
    const int first = static_cast<int>(in_.SignedField(40, 24) / 4);
    for (int i = 0; i < in_.MovedWords(); ++i)
      places.push_back({Place::Kind::kStackWord, first + i});
  }

  // Instructions whose layout their opcode's range does not tell.
  bool Special() {
    switch (in_.opcode()) {
      case kVote:
      case kVoteu:
        ReadPredicate();
        uniform_ = in_.opcode() == kVoteu;
        Write();
        WritePredicate();
        return true;
      case kR2ur:
      case kR2urBeforeSm90:
        WritePredicate();
        [[fallthrough]];
      case kRedux:
        ReadA();
        Register(out_.writes, kDestination, true);
        return true;
      case kS2ur:
        Register(out_.writes, kDestination, true);
        return true;
      case kUldc:
      case kUldcIndexed:
      case kLdcu:
        Register(out_.writes, kDestination, true, in_.MovedWords());
        if (in_.opcode() != kUldc) Register(out_.selectors, kSourceA, true);
        return true;
      case kUflo:
      case kUpopc:
        Write();
        ReadFlexible(out_.values);
        return true;
      case kUiadd3Wide:
        Write(2);
        ReadThree(out_.values);
        return true;
      case kElect:
        WritePredicate();
        Register(out_.writes, kDestination, true);
        return true;
      case kCs2r:
      case kCs2ur:
        Write(in_.Bit(80) ? 2 : 1);
        return true;
      case kLdsm:
        Write(1 << in_.Field(72, 2));
        if (in_.Bit(91)) Register(out_.selectors, kSourceB, true);
        [[fallthrough]];
      case kStsm:
        Register(out_.selectors, kSourceA, false);
        return true;
      case kAcqbulk:
      case kPreexit:
        return true;
      default:
        return false;
    }
  }

  // P2R and R2P move the predicates that a mask names.
  void MaskedPredicates(Places& places) const {
    const Place::Kind kind = uniform_ ? Place::Kind::kUniformPredicate : Place::Kind::kPredicate;
    for (int i = 0; i < 7; ++i) {
      if (in_.Bit(kSourceB + i)) places.push_back({kind, i});
    }
  }

  void Arithmetic(Opcode opcode) {
    const bool has_wide_integers = in_.architecture() >= 120 || in_.architecture() == 110;
    switch (opcode) {
      case kMov:
        Write(has_wide_integers && (in_.form() == 2 || in_.Bit(80)) ? 2 : 1);
        return ReadFlexible(out_.values);
      case kIabs:
      case kI2fp:
        Write();
        return ReadFlexible(out_.values);
      case kP2r:
        Write();
        ReadA();
        return MaskedPredicates(out_.values);
      case kR2p:
        ReadA();
        return MaskedPredicates(out_.writes);
      case kIsetp:
        if (in_.Bit(72)) ReadPredicate(68);  // .EX
        [[fallthrough]];
      case kFsetp:
      case kDsetp:
      case kHsetp2:
        WritePredicates();
        ReadPredicate();
        return ReadTwo();
      case kPlop3:
        WritePredicates();
        ReadPredicate();
        ReadPredicate(77);
        return Predicate(out_.selectors, 68, uniform_ || in_.Bit(67));
      case kSel:
        if (has_wide_integers && in_.form() == 3) {  // SEL.64 of two registers.
          Write(2);
          ReadPredicate();
          ReadA();
          return Register(out_.values, kSourceB, uniform_);
        }
        [[fallthrough]];
      case kFsel:
      case kFmnmx:
      case kImnmx:
      case kVimnmx:
        Write();
        ReadPredicate();
        return ReadTwo();
      case kIadd:
        if (!has_wide_integers) break;
        Write(in_.Bit(73) ? 2 : 1);
        WritePredicate();
        ReadPredicate();
        return ReadTwo();
      case kSgxt:
      case kBmsk:
      case kFmul:
      case kFadd:
      case kHadd2:
      case kHmul2:
      case kViadd:
        Write();
        return ReadTwo();
      case kDadd:
      case kDmul:
        Write(2);
        ReadTwo();
        if (opcode == kDadd && in_.form() == 1) {  // Its second source lies where a third would.
          out_.values.clear();
          ReadA();
          Register(out_.values, kSourceC, false);
        }
        return;
      case kIadd3:
        WritePredicate(kSecondPredicateResult);
        ReadPredicate(77);
        [[fallthrough]];
      case kLea:
      case kLop3:
      case kImad:
      case kImadWide:
      case kImadHigh:
        WritePredicate();
        ReadPredicate();
        break;
      default:
        break;
    }
    Write(opcode == kImadWide || opcode == kDfma ? 2 : 1);
    ReadThree(opcode == kShf || opcode == kPrmt ? out_.selectors : out_.values);
  }

  // The uniform instructions whose opcode is not their ordinary twin's plus kUniformDatapath.
  void UniformArithmetic() {
    switch (in_.opcode()) {
      case kUviadd:
      case kUfmul:
        return Arithmetic(kFmul);
      case kUvimnmx:
      case kUfmnmx:
      case kUfsel:
      case kUfset:
        return Arithmetic(kFsel);
      case kUfsetp:
        return Arithmetic(kFsetp);
      case kUfadd:
        if (in_.form() != 1) return Arithmetic(kFadd);
        Write();
        ReadA();
        return Register(out_.values, kSourceC, true);
      case kUi2ip:
      case kUffma:
      case kUf2ip:
        Write();
        return ReadThree(out_.values);
      default:  // UIABS and conversions.
        return Arithmetic(kIabs);
    }
  }

  void Other() {
    const Opcode opcode = in_.opcode();
    switch (opcode) {
      case kFchk:
      case kQspc:
        WritePredicate();
        return ReadA();
      case kSyncs:
        return in_.mbarrier_update() == MbarrierUpdate::kNone ? WritePredicate() : Write(2);
      case kB2r:
        if (in_.Bit(78)) WritePredicate();  // The result of a barrier that votes.
        [[fallthrough]];
      case kS2r:
      case kLepc:
      case kBmovToRegister:
        return Write();
      case kLdc:
        Write(in_.MovedWords());
        return Register(out_.selectors, kSourceA, false);
      case kLdl:
        Write(in_.MovedWords());
        Register(out_.selectors, kSourceA, false);
        return StackWords(out_.values);
      case kStl:
        StackWords(out_.writes);
        return Register(out_.values, kSourceB, false);
      case kShfl:
      case kMatch:
        Write();
        WritePredicate();
        return ReadA();
      case kBra:
        if (in_.form() == 2) Predicate(out_.selectors, kSourceA, true);
        [[fallthrough]];
      case kExit:
      case kRet:
      case kCallRel:
        return ReadPredicate();
      case kCallAbs:
        // Only these calls keep to the convention. How many arguments there are is not known.
        out_.writes = {Place::Register(kFirstArgument), Place::Register(kFirstArgument + 1)};
        out_.values = {Place::Register(kFirstArgument)};
        out_.selectors.push_back(Place::Register(kFirstArgument + 1));
        return;
      default:
        if (opcode < kFlo || opcode >= kNop) return;
        // Conversions and bit counts. Which of the wide conversions give two words is not decoded.
        Write();
        ReadFlexible(out_.values);
    }
  }

  const MachineInstruction& in_;
  bool uniform_ = false;
  Operands out_;
};

}  // namespace

Operands OperandsOf(const MachineInstruction& instruction) {
  return OperandReader(instruction).Read();
}

}  // namespace warpsan
