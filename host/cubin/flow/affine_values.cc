#include "host/cubin/flow/affine_values.h"

#include <array>
#include <bit>

namespace warpsan {
namespace {

using Inputs = std::array<Affine, 3>;

constexpr int kMaxSteps = 256;
constexpr uint32_t kAll = ~uint32_t{0};

// The block's rank in its cluster is read anew for many an address.
constexpr Definition kRank = {{Place::Kind::kRegister, kZeroRegister}, 0, false};

// Masks are followed where they change only low bits that the variable part does not reach.
std::optional<Affine> Logic(uint8_t table, const Inputs& in) {
  Affine result;
  uint32_t reached = 0;
  for (const Affine& input : in) {
    if (input.factors.empty()) continue;
    if (reached != 0) return std::nullopt;
    result.factors = input.factors;
    for (const auto& [value, factor] : input.factors) reached |= kAll << std::countr_zero(factor);
  }
  const auto apply = [&](uint32_t variable) {
    const auto bits = [&](int i) { return in[i].factors.empty() ? in[i].constant : variable; };
    return ApplyLogic(table, bits(0), bits(1), bits(2));
  };
  if ((apply(0) & reached) != 0 || (apply(kAll) & reached) != reached) return std::nullopt;
  result.constant = ApplyLogic(table, in[0].constant, in[1].constant, in[2].constant);
  return result;
}

}  // namespace

Affine& Affine::Add(const Affine& other, uint32_t factor) {
  constant += factor * other.constant;
  for (const auto& [value, its_factor] : other.factors) {
    factors[value] += factor * its_factor;
    if (factors[value] == 0) factors.erase(value);
  }
  return *this;
}

AffineValues::AffineValues(Definitions& definitions, int executed)
    : definitions_(definitions), code_(definitions.control().code()), steps_left_(kMaxSteps) {
  if (const std::optional<Literal> guard = GuardOf(code_[executed])) {
    guard_ = definitions.Before(guard->predicate, executed);
    guard_truth_ = guard->truth;
  }
}

std::optional<bool> AffineValues::Holds(Literal literal, int reader) {
  const Definition value = definitions_.Before(literal.predicate, reader);
  if (value == guard_) return literal.truth == guard_truth_;
  const MachineInstruction& vote = code_[value.index];
  if (!value.is_written || vote.opcode() != Opcode::kVoteu || vote.guarded()) return std::nullopt;
  const std::optional<Literal> voted = LiteralAt(vote, kPredicateSource);
  if (!voted || definitions_.Before(voted->predicate, value.index) != guard_) return std::nullopt;
  // One vote for decides VOTEU.ANY, which is mode 1, and one against VOTEU.ALL, which is mode 0.
  const bool is_for = voted->truth == guard_truth_;
  if (vote.Field(72, 2) != (is_for ? 1 : 0)) return std::nullopt;
  return literal.truth == is_for;
}

std::optional<bool> AffineValues::Passes(int index) {
  const std::optional<Literal> guard = GuardOf(code_[index]);
  return guard ? Holds(*guard, index) : !code_[index].IsNeverExecuted();
}

// Where lanes may differ in the operands of a uniform instruction, a loop elects each in turn from
// those that are left, and moves its operands to uniform registers.
bool AffineValues::IsThreadsTurn(int index) {
  const std::optional<Literal> guard = GuardOf(code_[index]);
  if (code_[index].opcode() != Opcode::kR2ur || !guard || !guard->truth) return false;
  const Definition value = definitions_.Before(guard->predicate, index);
  const MachineInstruction& election = code_[value.index];
  return value.is_written && election.opcode() == Opcode::kElect && election.guarded();
}

std::optional<Affine> AffineValues::ValueOf(const Source& source, int reader) {
  if (source.constant) return Affine{*source.constant};
  if (!source.place) return std::nullopt;
  return Affine().Add(Evaluate(definitions_.Before(*source.place, reader)),
                      source.negated ? kAll : 1);
}

Affine AffineValues::Evaluate(const Definition& value) {
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  std::optional<Affine> result;
  if (value.is_written && steps_left_ > 0) {
    --steps_left_;
    result = Compute(value);
  }
  return known_[value] = result.value_or(Affine{0, {{value, 1}}});
}

std::optional<Affine> AffineValues::Compute(const Definition& value) {
  const std::optional<bool> passes = IsThreadsTurn(value.index) ? true : Passes(value.index);
  if (!passes) return std::nullopt;
  if (!*passes) return Evaluate(definitions_.Before(value.place, value.index));
  if (code_[value.index].Reads(SpecialRegister::kRank)) return Affine{0, {{kRank, 1}}};

  using enum Computation::Kind;
  const auto [kind, sources, table] = ComputationOf(code_[value.index], value.place);
  if (kind != kMove && kind != kAdd && kind != kMultiplyAdd && kind != kLogic) return std::nullopt;
  Inputs in;
  for (size_t i = 0; i < in.size(); ++i) {
    const std::optional<Affine> input = ValueOf(sources[i], value.index);
    if (!input) return std::nullopt;
    in[i] = *input;
  }
  if (kind == kLogic) return Logic(table, in);
  auto& [a, b, c] = in;
  if (kind != kMultiplyAdd) return c.Add(a).Add(b);
  if (b.factors.empty()) return c.Add(a, b.constant);
  if (a.factors.empty()) return c.Add(b, a.constant);
  return std::nullopt;
}

}  // namespace warpsan
