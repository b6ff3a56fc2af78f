#include "host/cubin/speculated_loads.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace warpsan {
namespace {

using enum Opcode;

// The compiler speculates only a few cheap instructions after a load.
constexpr size_t kMaxDerivedValues = 6;
constexpr size_t kMaxSteps = 2048;

constexpr uint64_t kTruePredicate = 7;
constexpr uint64_t kNegated = 8;
constexpr uint64_t kNever = kTruePredicate | kNegated;
constexpr uint64_t kThreadIndexX = 33;
constexpr uint64_t kLogicAnd = 0xC0;

enum class Comparison : uint8_t { kLess = 1, kEqual, kAtMost, kGreater, kUnequal, kAtLeast };

std::optional<int> OnlyWriter(DataFlow& flow, Place place, int reader) {
  const Writers writers = flow.WritersOf(place, reader);
  if (writers.outside || writers.inside.size() != 1) return std::nullopt;
  const int writer = writers.inside.front();
  return flow.control().code()[writer].guarded() ? std::nullopt : std::optional(writer);
}

std::optional<int> WriterOfSourceA(DataFlow& flow, int reader) {
  const auto source = static_cast<int>(flow.control().code()[reader].Field(kSourceA, 8));
  return OnlyWriter(flow, Place::Register(source), reader);
}

// If the instruction computes threadIdx.x modulo 2^n, that n.
std::optional<uint8_t> IndexBitsOf(DataFlow& flow, std::optional<int> index) {
  uint8_t bits = ThreadSet().index_bits;
  if (!index) return std::nullopt;
  if (const MachineInstruction& mask = flow.control().code()[*index]; mask.opcode() == kLop3) {
    const uint64_t modulus = mask.Field(kSourceB, 32) + 1;
    if (mask.form() != 4 || mask.Field(72, 8) != kLogicAnd || !std::has_single_bit(modulus)) {
      return std::nullopt;
    }
    bits = std::min<int>(bits, std::countr_zero(modulus));
    index = WriterOfSourceA(flow, *index);
    if (!index) return std::nullopt;
  }
  const MachineInstruction& read = flow.control().code()[*index];
  const bool is_index = read.opcode() == kS2r && read.Field(72, 8) == kThreadIndexX;
  return is_index ? std::optional(bits) : std::nullopt;
}

// The threads for which `index COMPARISON bound` has the value `truth`, if they are the first ones.
std::optional<ThreadSet> Solve(std::optional<uint8_t> bits, Comparison comparison, uint64_t bound,
                               bool truth) {
  using enum Comparison;
  if (!bits || bound >= ThreadSet().limit) return std::nullopt;
  const auto below = [&](uint64_t limit) { return ThreadSet{static_cast<uint16_t>(limit), *bits}; };
  if (comparison == (truth ? kLess : kAtLeast)) return below(bound);
  if (comparison == (truth ? kAtMost : kGreater)) return below(bound + 1);
  if (comparison == (truth ? kEqual : kUnequal) && bound == 0) return below(1);
  return std::nullopt;
}

// The threads for which the predicate operand at `field` of `reader` has the value `truth`.
std::optional<ThreadSet> ThreadsWhere(DataFlow& flow, int reader, int field, bool truth) {
  const MachineInstruction& user = flow.control().code()[reader];
  const uint64_t predicate = user.Field(field, 3);
  if (predicate == kTruePredicate) return std::nullopt;
  truth ^= user.Bit(field + 3);
  const std::optional<int> writer =
      OnlyWriter(flow, {Place::Kind::kPredicate, static_cast<int>(predicate)}, reader);
  if (!writer) return std::nullopt;

  const MachineInstruction& test = flow.control().code()[*writer];
  if (test.Field(kFirstPredicateResult, 3) != predicate ||
      test.Field(kPredicateSource, 3) != kTruePredicate) {
    return std::nullopt;
  }
  if (test.opcode() == kLop3 && test.Bit(kPredicateSource + 3)) {
    return Solve(IndexBitsOf(flow, writer), Comparison::kUnequal, 0, truth);
  }
  // Not the upper half of a wide comparison, and joined by AND to a true predicate.
  const bool simple = !test.Bit(72) && test.Field(74, 2) == 0 && !test.Bit(kPredicateSource + 3);
  const bool with_zero = test.form() == 1 && test.Field(kSourceB, 8) == kZeroRegister;
  if (test.opcode() != kIsetp || !simple || (test.form() != 4 && !with_zero)) return std::nullopt;
  return Solve(IndexBitsOf(flow, WriterOfSourceA(flow, *writer)),
               static_cast<Comparison>(test.Field(76, 3)), with_zero ? 0 : test.Field(kSourceB, 32),
               truth);
}

// Follows a loaded value, and what is computed from it, to the selects that drop it.
class UseSearch {
 public:
  explicit UseSearch(DataFlow& flow) : flow_(flow), code_(flow.control().code()) {}

  ThreadSet Run(int load) && {
    Follow(load);
    while (!pending_.empty()) {
      const auto [index, number, absent] = pending_.back();
      pending_.pop_back();
      if (seen_.size() > kMaxSteps || !Visit(index, number, absent)) return {};
    }
    return users_.value_or(ThreadSet());
  }

 private:
  // An instruction, a register that holds the value before it, and a guard under which it does not.
  using Step = std::tuple<int, int, uint64_t>;

  uint64_t GuardOf(int index) const { return code_[index].Field(kGuard, 4); }

  bool Writes(int index, Place place) {
    return std::ranges::count(flow_.operands(index).writes, place) != 0;
  }

  void PassOn(int index, int number, uint64_t absent) {
    if (Writes(index, {Place::Kind::kPredicate, static_cast<int>(absent & ~kNegated)})) {
      absent = kNever;
    }
    for (const int next : flow_.control().successors(index)) {
      if (seen_.emplace(next, number, absent).second) pending_.emplace_back(next, number, absent);
    }
  }

  void Follow(int writer) {
    for (const Place result : flow_.operands(writer).writes) {
      PassOn(writer, result.index, GuardOf(writer) ^ kNegated);
    }
  }

  bool Reads(int index, int number) {
    const MachineInstruction& instruction = code_[index];
    const auto lists = [&](const Places& places) {
      return std::ranges::count(places, Place::Register(number)) != 0;
    };
    if (lists(flow_.operands(index).values) || lists(flow_.operands(index).selectors)) return true;
    if (instruction.IsCall() || instruction.opcode() == kRet) return true;
    // Operands lists no data that goes to memory. An atomic's takes at most four registers.
    const AccessKind access = instruction.access();
    const uint64_t words = access == AccessKind::kStore ? instruction.MovedWords() : 4;
    const auto sends = [&](int field) { return number - instruction.Field(field, 8) < words; };
    return access != AccessKind::kNone && access != AccessKind::kLoad &&
           (sends(kSourceB) || (access == AccessKind::kCompareAndSwap && sends(kSourceC)));
  }

  bool IsArithmetic(int index) {
    return static_cast<uint16_t>(code_[index].opcode()) < kUniformDatapath &&
           std::ranges::all_of(flow_.operands(index).writes,
                               [](Place place) { return place.kind == Place::Kind::kRegister; });
  }

  // False if `threads` is unknown, or cannot be joined to the users so far.
  bool AddUsers(std::optional<ThreadSet> threads) {
    if (!threads || (users_ && users_->index_bits != threads->index_bits)) return false;
    if (!users_ || users_->limit < threads->limit) users_ = threads;
    return true;
  }

  bool IsSelectedFrom(int index, int number) {
    const MachineInstruction& select = code_[index];
    if ((select.opcode() != kSel && select.opcode() != kFsel) ||
        std::ranges::count(flow_.operands(index).values, Place::Register(number)) != 1) {
      return false;
    }
    const bool is_first = static_cast<int>(select.Field(kSourceA, 8)) == number;
    return AddUsers(ThreadsWhere(flow_, index, kPredicateSource, is_first));
  }

  // False if any thread may use the value.
  bool Visit(int index, int number, uint64_t absent) {
    const uint64_t guard = GuardOf(index);
    if (guard != absent && Reads(index, number)) {
      if (!IsArithmetic(index)) return false;
      if (!IsSelectedFrom(index, number) && !AddUsers(ThreadsWhere(flow_, index, kGuard, true))) {
        if (++derived_values_ > kMaxDerivedValues) return false;
        Follow(index);
      }
    }
    if (!Writes(index, Place::Register(number))) {
      PassOn(index, number, absent);
    } else if (code_[index].guarded() && guard != (absent ^ kNegated)) {
      PassOn(index, number, guard);
    }
    return true;
  }

  DataFlow& flow_;
  absl::Span<const MachineInstruction> code_;
  std::vector<Step> pending_;
  absl::flat_hash_set<Step> seen_;
  size_t derived_values_ = 0;
  std::optional<ThreadSet> users_;
};

}  // namespace

ThreadSet UsersOfLoad(DataFlow& flow, int load) { return UseSearch(flow).Run(load); }

}  // namespace warpsan
