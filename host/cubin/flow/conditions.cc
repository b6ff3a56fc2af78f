#include "host/cubin/flow/conditions.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "host/cubin/flow/thread_conditions.h"

namespace warpsan {
namespace {

using enum Opcode;

constexpr int kMaxDistance = 128;

// A bit each for less, equal and greater.
enum class Comparison : uint8_t { kLess = 1, kEqual, kAtMost, kGreater, kUnequal, kAtLeast };

// What an ISETP says when it gives some result.
struct Test {
  Comparison comparison;
  std::vector<int> sources;       // The writers of its registers.
  std::optional<uint32_t> bound;  // The constant that the one source is compared with.
};

const MachineInstruction& At(DataFlow& flow, int index) { return flow.control().code()[index]; }

std::optional<int> WriterOfOnlySource(DataFlow& flow, int reader) {
  const Places& values = flow.operands(reader).values;
  return values.size() == 1 ? flow.OnlyWriterOf(values.front(), reader) : std::nullopt;
}

// The instruction whose first result is the literal's predicate.
std::optional<int> SetterOf(DataFlow& flow, int reader, Literal literal) {
  const std::optional<int> writer = flow.OnlyWriterOf(literal.predicate, reader);
  if (!writer || At(flow, *writer).Field(kPredicateSource, 3) != kTruePredicate ||
      std::cmp_not_equal(At(flow, *writer).Field(kFirstPredicateResult, 3),
                         literal.predicate.index)) {
    return std::nullopt;
  }
  return writer;
}

std::optional<Test> TestOf(DataFlow& flow, int reader, Literal literal) {
  const std::optional<int> setter = SetterOf(flow, reader, literal);
  if (!setter) return std::nullopt;
  const MachineInstruction& compare = At(flow, *setter);
  const bool is_isetp = (compare.Field(0, 9) & ~kUniformDatapath) == static_cast<uint64_t>(kIsetp);
  // Not the upper half of a wide comparison, and joined by AND to a true predicate.
  if (!is_isetp || compare.Bit(72) || compare.Field(74, 2) != 0 ||
      compare.Bit(kPredicateSource + 3)) {
    return std::nullopt;
  }
  uint64_t outcomes = compare.Field(76, 3) ^ (literal.truth ? 0 : 7);
  Test test;
  for (const Place source : flow.operands(*setter).values) {
    const std::optional<int> writer = flow.OnlyWriterOf(source, *setter);
    if (!writer) return std::nullopt;
    test.sources.push_back(*writer);
  }
  if (compare.form() == 4) {
    test.bound = compare.Field(kSourceB, 32);
  } else if (test.sources.size() == 1 && (compare.form() == 1 || compare.form() == 6)) {
    test.bound = 0;
    const bool zero_is_first = compare.Field(kSourceA, 8) == kZeroRegister;
    if (zero_is_first) outcomes = (outcomes & 2) | outcomes >> 2 | (outcomes & 1) << 2;
  }
  if (test.sources.empty()) return std::nullopt;
  test.comparison = static_cast<Comparison>(outcomes);
  return test;
}

std::optional<BlockSet> BlocksWhere(DataFlow& flow, const Test& test) {
  using enum Comparison;
  constexpr uint32_t kLast = (1U << 31) - 1;  // So signed and unsigned comparisons agree.
  if (!test.bound || *test.bound >= kLast ||
      !At(flow, test.sources.front()).Reads(SpecialRegister::kBlockIndexX)) {
    return std::nullopt;
  }
  const uint32_t bound = *test.bound;
  switch (test.comparison) {
    case kLess:
      return BlockSet{0, bound - 1};
    case kAtMost:
      return BlockSet{0, bound};
    case kEqual:
      return BlockSet{bound, bound};
    case kUnequal:
      return BlockSet{bound + 1, bound - 1};
    case kGreater:
      return BlockSet{bound + 1, kLast};
    case kAtLeast:
      return BlockSet{bound, kLast};
  }
  return std::nullopt;
}

bool IsVote(const MachineInstruction& instruction) {
  return instruction.opcode() == kVote || instruction.opcode() == kVoteu;
}

bool IsFullVote(DataFlow& flow, const Test& test) {
  return test.comparison == Comparison::kEqual && test.bound == ~uint32_t{0} &&
         IsVote(At(flow, test.sources.front()));
}

bool NamesOneLane(DataFlow& flow, const Test& test) {
  return test.comparison == Comparison::kEqual && test.bound.has_value() &&
         At(flow, test.sources.front()).Reads(SpecialRegister::kLane);
}

// The lane's number equals the highest bit of a vote.
bool IsElection(DataFlow& flow, const Test& test) {
  const auto is_lane = [&](int index) { return At(flow, index).Reads(SpecialRegister::kLane); };
  const auto is_highest_voter = [&](int index) {
    if (At(flow, index).opcode() != kFlo && At(flow, index).opcode() != kUflo) return false;
    const std::optional<int> vote = WriterOfOnlySource(flow, index);
    return vote && IsVote(At(flow, *vote));
  };
  return test.comparison == Comparison::kEqual && std::ranges::any_of(test.sources, is_lane) &&
         std::ranges::any_of(test.sources, is_highest_voter);
}

}  // namespace

std::optional<Literal> LiteralAt(const MachineInstruction& instruction, int field) {
  const uint64_t number = instruction.Field(field, 3);
  if (number == kTruePredicate) return std::nullopt;
  return Literal{{Place::Kind::kPredicate, static_cast<int>(number)}, !instruction.Bit(field + 3)};
}

std::optional<Literal> GuardOf(const MachineInstruction& instruction) {
  std::optional<Literal> guard = LiteralAt(instruction, kGuard);
  if (guard && instruction.HasUniformGuard())
    guard->predicate.kind = Place::Kind::kUniformPredicate;
  return guard;
}

std::optional<Literal> LiteralOfEdge(const ControlFlow& control, int from, int to) {
  const MachineInstruction& jump = control.code()[from];
  const bool is_branch = jump.opcode() == kBra;
  if ((!is_branch && jump.opcode() != kExit) || control.TargetOf(from) == from + 1) {
    return std::nullopt;
  }
  std::optional<Literal> literal = LiteralAt(jump, kGuard);
  bool decides_alone = jump.Field(kPredicateSource, 4) == kTruePredicate;
  if (is_branch && jump.form() == 2 && !jump.guarded()) {  // BRA.U
    literal = LiteralAt(jump, kSourceA);
    if (literal) literal->predicate.kind = Place::Kind::kUniformPredicate;
  } else if (is_branch) {
    decides_alone &= jump.form() == 4 && jump.Field(32, 2) == 0;
  }
  if (!literal || to != from + 1) return literal;
  return decides_alone ? std::optional(!*literal) : std::nullopt;
}

Runners RunnersOf(DataFlow& flow, int index) {
  Runners runners;
  bool names_one_lane = false;
  const auto add = [&](int reader, std::optional<Literal> literal) {
    if (!literal) return;
    runners.threads = runners.threads & ThreadsWhere(flow, reader, *literal);
    const std::optional<Test> test = TestOf(flow, reader, *literal);
    if (!test) return;
    if (runners.blocks.is_all()) runners.blocks = BlocksWhere(flow, *test).value_or(BlockSet());
    runners.is_whole_warp |= names_one_lane && IsFullVote(flow, *test);
    runners.is_elected |= runners.is_whole_warp || IsElection(flow, *test);
    names_one_lane |= NamesOneLane(flow, *test);
  };
  const ControlFlow& control = flow.control();
  add(index, GuardOf(At(flow, index)));
  for (int i = 0; i < kMaxDistance && control.predecessors(index).size() == 1; ++i) {
    const int before = control.predecessors(index).front();
    add(before, LiteralOfEdge(control, before, index));
    index = before;
  }
  return runners;
}

}  // namespace warpsan
