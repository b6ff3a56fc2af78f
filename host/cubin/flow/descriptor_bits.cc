// Collects the values that the words are made of. All start as not reached, and are evaluated again
// whenever an input changes. They can only lose bits, so that ends, and a loop keeps the bits that
// none of its turns changes.

#include "host/cubin/flow/descriptor_bits.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "host/cubin/decode/computation.h"

namespace warpsan {
namespace {

using InputBits = std::array<KnownBits, 3>;

constexpr uint32_t kAllBits = ~uint32_t{0};
constexpr uint32_t kUpperHalf = 0xFFFF0000;
constexpr size_t kMaxAlternatives = 256;
constexpr size_t kBaseEdges = 1 << 14;
constexpr size_t kEdgesPerInstruction = 8;

KnownBits Constant(uint32_t value, bool assumed = false) { return {kAllBits, value, assumed}; }
bool IsConstant(KnownBits bits) { return bits.known == kAllBits; }
bool IsSign(KnownBits bits) {
  return bits.is_sign || (IsConstant(bits) && (bits.value == 0 || bits.value == kAllBits));
}
bool AnyAssumed(const InputBits& in) { return in[0].assumed || in[1].assumed || in[2].assumed; }

// What is shifted or multiplied is no descriptor yet. A constant is then one's upper word.
KnownBits Proven(KnownBits bits) { return bits.assumed && !IsConstant(bits) ? KnownBits() : bits; }

KnownBits Meet(KnownBits a, KnownBits b) {
  const uint32_t known = a.known & b.known & ~(a.value ^ b.value);
  return {known, a.value & known, a.assumed || b.assumed,
          known != kAllBits && IsSign(a) && IsSign(b)};
}

KnownBits Negate(KnownBits bits) {
  if (IsConstant(bits)) return Constant(-bits.value, bits.assumed);
  return bits.Field(16, 16) == 0U ? KnownBits{kUpperHalf, 0, true} : KnownBits();
}

KnownBits Add(const InputBits& in) {
  uint32_t sum = 0;
  uint32_t upper = 0;
  int terms = 0;
  KnownBits last = Constant(0);
  bool is_constant = true;
  bool has_unknown = false;
  for (const KnownBits term : in) {
    if (IsConstant(term) && term.value == 0) continue;
    ++terms;
    last = term;
    sum += term.value;
    is_constant &= IsConstant(term);
    has_unknown |= !term.Field(16, 16);
    // A constant's lower half may be a step back.
    upper += IsConstant(term) ? (term.value + 0x8000) & kUpperHalf
                              : term.Field(16, 16).value_or(0) << 16;
  }
  if (terms <= 1) return last;
  // Constants too may seem to carry, on a path that no run takes.
  if (is_constant && (upper == 0 || (sum & kUpperHalf) == upper)) {
    return Constant(sum, AnyAssumed(in));
  }
  return has_unknown && upper == 0 ? KnownBits() : KnownBits{kUpperHalf, upper, true};
}

KnownBits Multiply(KnownBits a, KnownBits b) {
  if (!IsConstant(b)) std::swap(a, b);
  if (!IsConstant(b)) return {};
  if (IsConstant(a) || b.value == 0) return Constant(a.value * b.value, a.assumed || b.assumed);
  if (b.value == 1) return a;
  if (!std::has_single_bit(b.value)) return {};
  a = Proven(a);
  return {a.known * b.value | (b.value - 1), a.value * b.value, b.assumed};
}

// A bit is known if all that the inputs' bits may be agree on it.
KnownBits Logic(uint8_t table, const InputBits& in) {
  uint32_t always = kAllBits;
  uint32_t ever = 0;
  for (int guess = 0; guess < 8; ++guess) {
    const auto guessed = [&](int i) {
      return (guess >> i & 1) != 0 ? in[i].value | ~in[i].known : in[i].value;
    };
    const uint32_t result = ApplyLogic(table, guessed(0), guessed(1), guessed(2));
    always &= result;
    ever |= result;
  }
  return {always | ~ever, always, AnyAssumed(in)};
}

uint64_t Join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

KnownBits ShiftRight(KnownBits low, KnownBits count, KnownBits high) {
  if (!IsConstant(count) || count.value > 32) return {};
  return {static_cast<uint32_t>(Join(low.known, high.known) >> count.value),
          static_cast<uint32_t>(Join(low.value, high.value) >> count.value),
          low.assumed || high.assumed};
}

KnownBits Permute(const InputBits& in) {
  constexpr uint32_t kSignsOnly = 0x8888;
  const auto& [low, selector, high] = in;
  if (!IsConstant(selector) || (selector.value & kSignsOnly) != 0) return {};
  KnownBits result = {.assumed = AnyAssumed(in)};
  for (int byte = 0; byte < 4; ++byte) {
    const uint32_t from = 8 * (selector.value >> 4 * byte & 7);
    result.known |= (Join(low.known, high.known) >> from & 0xFF) << 8 * byte;
    result.value |= (Join(low.value, high.value) >> from & 0xFF) << 8 * byte;
  }
  return result;
}

// An offset's sign and the carry cancel out, which must leave one term.
KnownBits UpperWord(const InputBits& in) {
  KnownBits result = Constant(0);
  int terms = 0;
  for (const KnownBits term : in) {
    if (IsSign(term)) continue;
    result = term;
    ++terms;
  }
  return terms > 1 ? KnownBits() : KnownBits{result.known, result.value, true};
}

KnownBits Compute(const Computation& computation, const InputBits& in) {
  using enum Computation::Kind;
  switch (computation.kind) {
    case kMove:
      return in[0];
    case kSelect:
      return Meet(in[0], in[1]);
    case kAdd:
      return Add(in);
    case kMultiplyAdd:
      return Add({Multiply(in[0], in[1]), in[2], Constant(0)});
    case kLogic:
      return Logic(computation.table, in);
    case kShiftRight:
      return ShiftRight(Proven(in[0]), in[1], Proven(in[2]));
    case kSign:
      return {.is_sign = true};
    case kPermute:
      return Permute(in);
    case kUpperWord:
      return UpperWord(in);
    case kUnknown:
      break;
  }
  return {};
}

class Solver {
 public:
  explicit Solver(Definitions& definitions)
      : definitions_(definitions),
        edges_left_(kBaseEdges + kEdgesPerInstruction * definitions.control().code().size()) {}

  std::vector<KnownBits> Solve(absl::Span<const Definition> words) {
    for (const Definition& word : words) NodeOf(word);
    for (size_t i = 0; i < nodes_.size(); ++i) Expand(static_cast<int>(i));
    // InputBits are mostly found after their users.
    std::set<int, std::greater<>> pending;
    for (int i = 0; i < std::ssize(nodes_); ++i) pending.insert(i);
    while (!pending.empty()) {
      Node& node = nodes_[pending.extract(pending.begin()).value()];
      if (Update(node)) pending.insert(node.users.begin(), node.users.end());
    }
    std::vector<KnownBits> results;
    for (const Definition& word : words) {
      results.push_back(nodes_[NodeOf(word)].bits.value_or(KnownBits()));
    }
    return results;
  }

 private:
  struct Node {
    Definition definition;
    std::optional<Computation> computation;
    std::array<int, 3> inputs{};    // For the sources that have a place.
    std::vector<int> alternatives;  // What it may be in place of the computation's result.
    std::vector<int> users;
    std::optional<KnownBits> bits;
  };

  int NodeOf(const Definition& definition) {
    const auto [entry, is_new] = numbers_.try_emplace(definition, nodes_.size());
    if (is_new) nodes_.push_back({definition});
    return entry->second;
  }

  int Link(int user, const Definition& input) {
    const int number = NodeOf(input);
    nodes_[number].users.push_back(user);
    return number;
  }

  void AddAlternative(int user, const Definition& input) {
    const int number = Link(user, input);
    nodes_[user].alternatives.push_back(number);
  }

  // The two values that an exclusive or combines, if the value is one.
  std::optional<std::array<Definition, 2>> XorOf(const Definition& value) {
    constexpr uint8_t kLogicXor = 0x3C;
    const MachineInstruction& writer = definitions_.control().code()[value.index];
    if (!value.is_written || writer.guarded()) return std::nullopt;
    const auto [kind, sources, table] = ComputationOf(writer, value.place);
    const std::optional<Place> a = sources[0].place;
    const std::optional<Place> b = sources[1].place;
    if (kind != Computation::Kind::kLogic || table != kLogicXor || !a || !b) return std::nullopt;
    return std::array{definitions_.Before(*a, value.index), definitions_.Before(*b, value.index)};
  }

  // Unoptimized code swaps two registers by three exclusive ors, which would mix their bits.
  std::optional<Definition> SwappedInto(const Definition& value) {
    const auto outer = XorOf(value);
    for (int i = 0; outer && i < 2; ++i) {
      const auto inner = XorOf((*outer)[i]);
      for (int j = 0; inner && j < 2; ++j) {
        if ((*inner)[j] == (*outer)[1 - i]) return (*inner)[1 - j];
      }
    }
    return std::nullopt;
  }

  void Expand(int number) {
    const auto [place, index, is_written] = nodes_[number].definition;
    const ControlFlow& control = definitions_.control();
    const absl::Span<const int> before = control.predecessors(index);
    const size_t edges = is_written ? 4 : before.size();
    if (edges > std::min(edges_left_, kMaxAlternatives) ||
        (!is_written && control.IsEntry(index))) {
      nodes_[number].computation.emplace();
      return;
    }
    edges_left_ -= edges;
    if (!is_written) {
      for (const int from : before) {
        if (definitions_.IsReachable(from)) AddAlternative(number, definitions_.After(place, from));
      }
      return;
    }
    if (const std::optional<Definition> swapped = SwappedInto(nodes_[number].definition)) {
      return AddAlternative(number, *swapped);
    }
    const Computation computation = ComputationOf(control.code()[index], place);
    nodes_[number].computation = computation;
    for (size_t i = 0; i < computation.sources.size(); ++i) {
      if (const std::optional<Place> source = computation.sources[i].place) {
        const int input = Link(number, definitions_.Before(*source, index));
        nodes_[number].inputs[i] = input;
      }
    }
    if (control.code()[index].guarded()) AddAlternative(number, definitions_.Before(place, index));
  }

  std::optional<KnownBits> Evaluate(const Node& node) const {
    if (!node.computation) return std::nullopt;
    InputBits in;
    for (size_t i = 0; i < in.size(); ++i) {
      const Source& source = node.computation->sources[i];
      if (source.constant) in[i] = Constant(*source.constant);
      if (!source.place) continue;
      const std::optional<KnownBits>& bits = nodes_[node.inputs[i]].bits;
      if (!bits) return std::nullopt;
      in[i] = source.negated ? Negate(*bits) : *bits;
    }
    return Compute(*node.computation, in);
  }

  // True if it changed.
  bool Update(Node& node) const {
    std::optional<KnownBits> bits = node.bits;
    const auto add = [&](const std::optional<KnownBits>& other) {
      if (other) bits = bits ? Meet(*bits, *other) : *other;
    };
    add(Evaluate(node));
    for (const int alternative : node.alternatives) add(nodes_[alternative].bits);
    return std::exchange(node.bits, bits) != bits;
  }

  Definitions& definitions_;
  std::vector<Node> nodes_;
  std::map<Definition, int> numbers_;
  size_t edges_left_;
};

}  // namespace

std::vector<KnownBits> FindDescriptorBits(Definitions& definitions,
                                          absl::Span<const Definition> words) {
  return Solver(definitions).Solve(words);
}

}  // namespace warpsan
