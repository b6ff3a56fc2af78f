#include "host/cubin/infer/speculated_loads.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "host/cubin/flow/thread_conditions.h"

namespace warpsan {
namespace {

using enum Opcode;

// The compiler speculates only a few cheap instructions after a load.
constexpr size_t kMaxDerivedValues = 6;
constexpr size_t kMaxUseSteps = 2048;

constexpr uint64_t kNegated = 8;
constexpr uint64_t kNever = kTruePredicate | kNegated;

// Follows one word of a loaded value, and what is computed from it, to the selects that drop it.
class UseSearch {
 public:
  // Whether it ends at every select, or goes on past those that may keep the value in any thread.
  enum class Stop : uint8_t { kAtAnySelect, kAtKnownSelect };

  UseSearch(DataFlow& flow, Stop stop) : flow_(flow), code_(flow.control().code()), stop_(stop) {}

  // Nothing if some use passes no such select, or if there is no use.
  std::optional<ThreadSet> Run(int load, Place word) {
    PassOn(load, word.index, GuardOf(load) ^ kNegated);
    while (!pending_.empty()) {
      const auto [index, number, absent] = pending_.back();
      pending_.pop_back();
      if (seen_.size() > kMaxUseSteps || !Visit(index, number, absent)) return std::nullopt;
    }
    return users_;
  }

  bool is_exact() const { return is_exact_; }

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
    // Operands lists only the lower half of a wide source.
    const bool may_be_wide = !IsArithmetic(index) || flow_.operands(index).writes.size() > 1;
    if (number % 2 != 0 && may_be_wide && Reads(index, number - 1)) return true;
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

  // The value is kept where the predicate operand at `field` is `truth`. False if the search has to
  // go on past that.
  bool AddUsers(int index, int field, bool truth) {
    const std::optional<Literal> literal = LiteralAt(code_[index], field);
    if (!literal) return false;
    const ThreadSet threads = ThreadsWhere(flow_, index, truth ? *literal : !*literal);
    if (IsAll(threads) && stop_ == Stop::kAtKnownSelect) return false;
    const ThreadSet others =
        IsAll(threads) ? threads : ThreadsWhere(flow_, index, truth ? !*literal : *literal);
    is_exact_ &= (threads & others) == NoThreads();
    users_ = users_.value_or(threads) | threads;
    return true;
  }

  bool IsSelectedFrom(int index, int number) {
    const MachineInstruction& select = code_[index];
    if ((select.opcode() != kSel && select.opcode() != kFsel) ||
        std::ranges::count(flow_.operands(index).values, Place::Register(number)) != 1) {
      return false;
    }
    const bool is_first = static_cast<int>(select.Field(kSourceA, 8)) == number;
    return AddUsers(index, kPredicateSource, is_first);
  }

  // False if any thread may use the value.
  bool Visit(int index, int number, uint64_t absent) {
    const uint64_t guard = GuardOf(index);
    if (guard != absent && Reads(index, number)) {
      if (!IsArithmetic(index)) return false;
      // Under the guard of its own load, nothing is dropped.
      const bool may_skip = guard != (absent ^ kNegated);
      if (!IsSelectedFrom(index, number) && !(may_skip && AddUsers(index, kGuard, true))) {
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
  Stop stop_;
  std::vector<Step> pending_;
  absl::flat_hash_set<Step> seen_;
  size_t derived_values_ = 0;
  std::optional<ThreadSet> users_;
  bool is_exact_ = true;
};

}  // namespace

LoadUse UseOfLoad(DataFlow& flow, int load) {
  using enum UseSearch::Stop;
  LoadUse use;
  const Places& words = flow.operands(load).writes;
  for (size_t i = 0; i < words.size() && i < std::size(use.users.of_word); ++i) {
    UseSearch search(flow, kAtAnySelect);
    std::optional<ThreadSet> users = search.Run(load, words[i]);
    if (users && !search.is_exact()) {
      use.may_be_dropped = true;
      users = UseSearch(flow, kAtKnownSelect).Run(load, words[i]);
    }
    use.users.of_word[i] = users.value_or(ThreadSet());
  }
  return use;
}

}  // namespace warpsan
