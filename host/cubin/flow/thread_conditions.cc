#include "host/cubin/flow/thread_conditions.h"

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "host/cubin/decode/computation.h"
#include "shadow/simt/lanes.h"

namespace warpsan {
namespace {

using enum Opcode;

constexpr int kMaxEvaluated = 16;  // Instructions, for one predicate.

ThreadSet WholeWarpsOf(const ThreadSet& set) {
  std::array<bool, ThreadSet::kIndices / kLanes> warps{};
  for (uint32_t x = 0; x < ThreadSet::kIndices; ++x) warps[x / kLanes] |= set.Contains(x);
  return ThreadsWith([&](uint32_t x) { return warps[x / kLanes]; });
}

std::optional<uint32_t> Compute(const Computation& computation, uint32_t a, uint32_t b,
                                uint32_t c) {
  switch (computation.kind) {
    case Computation::Kind::kMove:
    case Computation::Kind::kAdd:
      return a + b + c;
    case Computation::Kind::kMultiplyAdd:
      return a * b + c;
    case Computation::Kind::kLogic:
      return ApplyLogic(computation.table, a, b, c);
    case Computation::Kind::kShiftRight:
      return static_cast<uint32_t>((uint64_t{c} << 32 | a) >> b);
    default:
      return std::nullopt;
  }
}

class ThreadEvaluator {
 public:
  explicit ThreadEvaluator(DataFlow& flow) : flow_(flow), code_(flow.control().code()) {}

  ThreadSet Where(int reader, Literal literal) {
    const std::optional<int> setter = WriterOf(literal.predicate, reader);
    if (!setter || std::cmp_not_equal(code_[*setter].Field(kFirstPredicateResult, 3),
                                      literal.predicate.index)) {
      return {};
    }
    const MachineInstruction& instruction = code_[*setter];
    switch (static_cast<Opcode>(instruction.Field(0, 9) & ~kUniformDatapath)) {
      case kIsetp:
        return WhereComparison(*setter, literal.truth);
      case kLop3:
        return WhereNotZero(*setter, literal.truth);
      case kVote:
        // Modes 0 and 1 are ALL and ANY: either way some lane has voted for the outcome.
        if (instruction.Field(72, 2) > 1) return {};
        return WholeWarpsOf(WhereSource(*setter, Place::Kind::kPredicate, literal.truth));
      default:
        return {};
    }
  }

 private:
  using Values = std::vector<uint32_t>;  // By threadIdx.x. Empty if they are not known.

  std::optional<int> WriterOf(Place place, int reader) {
    return ++evaluated_ <= kMaxEvaluated ? flow_.OnlyWriterOf(place, reader) : std::nullopt;
  }

  // For the predicate that the instruction reads.
  ThreadSet WhereSource(int index, Place::Kind kind, bool truth) {
    std::optional<Literal> source = LiteralAt(code_[index], kPredicateSource);
    if (!source) return code_[index].Bit(kPredicateSource + 3) != truth ? ThreadSet() : NoThreads();
    source->predicate.kind = kind;
    return Where(index, truth ? *source : !*source);
  }

  ThreadSet WhereComparison(int index, bool truth) {
    const MachineInstruction& compare = code_[index];
    const uint64_t junction = compare.Field(74, 2);  // AND, OR or XOR, with another predicate.
    const bool is_wide = compare.Bit(72) || (compare.architecture() >= 100 && compare.Bit(80));
    if (is_wide || junction > 1) return {};
    const auto [first, second] = ComparedBy(compare);
    const Values a = Evaluate(first, index);
    const Values b = a.empty() ? Values() : Evaluate(second, index);
    const uint32_t sign = compare.Bit(73) ? 1U << 31 : 0;
    const ThreadSet own = b.empty() ? ThreadSet() : ThreadsWith([&](uint32_t x) {
      const int outcome = (a[x] ^ sign) < (b[x] ^ sign) ? 0 : a[x] == b[x] ? 1 : 2;
      return compare.Bit(76 + outcome) == truth;
    });
    const ThreadSet other = WhereSource(
        index, compare.HasUniformGuard() ? Place::Kind::kUniformPredicate : Place::Kind::kPredicate,
        truth);
    return (junction == 0) == truth ? own & other : own | other;
  }

  // LOP3 can set a predicate to whether its result is not zero.
  ThreadSet WhereNotZero(int index, bool truth) {
    const MachineInstruction& logic = code_[index];
    if (logic.Field(kPredicateSource, 4) != (kTruePredicate | 8) || logic.Bit(80)) return {};
    const Values result =
        ResultOf(index, Place::Register(static_cast<int>(logic.Field(kDestination, 8))));
    return result.empty() ? ThreadSet()
                          : ThreadsWith([&](uint32_t x) { return (result[x] != 0) == truth; });
  }

  Values Evaluate(const Source& source, int reader) {
    Values values;
    if (source.constant) values.assign(ThreadSet::kIndices, *source.constant);
    if (const std::optional<int> writer =
            source.place ? WriterOf(*source.place, reader) : std::nullopt) {
      values = ResultOf(*writer, *source.place);
    }
    for (uint32_t& value : values) value = source.negated ? -value : value;
    return values;
  }

  Values ResultOf(int index, Place place) {
    Values values;
    if (code_[index].Reads(SpecialRegister::kThreadIndexX)) {
      for (uint32_t x = 0; x < ThreadSet::kIndices; ++x) values.push_back(x);
      return values;
    }
    const Computation computation = ComputationOf(code_[index], place);
    if (!Compute(computation, 0, 0, 0)) return values;
    std::array<Values, 3> in;
    for (size_t i = 0; i < in.size(); ++i) {
      in[i] = Evaluate(computation.sources[i], index);
      if (in[i].empty()) return values;
    }
    for (uint32_t x = 0; x < ThreadSet::kIndices; ++x) {
      values.push_back(Compute(computation, in[0][x], in[1][x], in[2][x]).value_or(0));
    }
    return values;
  }

  DataFlow& flow_;
  absl::Span<const MachineInstruction> code_;
  int evaluated_ = 0;
};

}  // namespace

ThreadSet ThreadsWhere(DataFlow& flow, int reader, Literal literal) {
  return ThreadEvaluator(flow).Where(reader, literal);
}

}  // namespace warpsan
