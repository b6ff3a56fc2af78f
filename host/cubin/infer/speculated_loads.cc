#include "host/cubin/infer/speculated_loads.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "host/cubin/flow/conditions.h"

namespace warpsan {
namespace {

using enum Opcode;

// The compiler speculates only a few cheap instructions after a load.
constexpr size_t kMaxDerivedValues = 6;
constexpr size_t kMaxUseSteps = 2048;

constexpr uint64_t kNegated = 8;
constexpr uint64_t kNever = kTruePredicate | kNegated;

// Follows a loaded value, and what is computed from it, to the selects that drop it.
class UseSearch {
 public:
  explicit UseSearch(DataFlow& flow) : flow_(flow), code_(flow.control().code()) {}

  ThreadSet Run(int load) && {
    Follow(load);
    while (!pending_.empty()) {
      const auto [index, number, absent] = pending_.back();
      pending_.pop_back();
      if (seen_.size() > kMaxUseSteps || !Visit(index, number, absent)) return {};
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

  // The threads for which the predicate operand at `field` has the value `truth`.
  std::optional<ThreadSet> ThreadsWith(int index, int field, bool truth) {
    const std::optional<Literal> literal = LiteralAt(code_[index], field);
    return literal ? ThreadsWhere(flow_, index, truth ? *literal : !*literal) : std::nullopt;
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
    return AddUsers(ThreadsWith(index, kPredicateSource, is_first));
  }

  // False if any thread may use the value.
  bool Visit(int index, int number, uint64_t absent) {
    const uint64_t guard = GuardOf(index);
    if (guard != absent && Reads(index, number)) {
      if (!IsArithmetic(index)) return false;
      if (!IsSelectedFrom(index, number) && !AddUsers(ThreadsWith(index, kGuard, true))) {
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
