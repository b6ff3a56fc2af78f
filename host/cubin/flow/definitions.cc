// A pass in reverse postorder assumes that no loop changes the place: a block starts with the value
// that its earlier predecessors agree on. A block whose back edge then brings another value gets
// one of its own, and the pass is repeated.

#include "host/cubin/flow/definitions.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace warpsan {
namespace {

constexpr size_t kBaseVisits = 1 << 20;
constexpr size_t kVisitsPerInstruction = 64;
constexpr int kMaxPasses = 16;

}  // namespace

Definitions::Definitions(DataFlow& flow)
    : flow_(flow),
      first_callee_(static_cast<int>(control().code().size())),
      steps_left_(kBaseVisits + kVisitsPerInstruction * control().code().size()) {
  FindBlocks();
  OrderBlocks();
  FindWriters();
}

void Definitions::FindBlocks() {
  for (int i = 0; std::cmp_less(i, control().code().size()); ++i) {
    const absl::Span<const int> before = control().predecessors(i);
    if (i == 0 || control().IsEntry(i) || before.size() != 1 || before.front() != i - 1 ||
        control().successors(i - 1).size() != 1) {
      block_starts_.push_back(i);
    }
    block_of_.push_back(static_cast<int>(block_starts_.size()) - 1);
  }
}

int Definitions::EndOf(int block) const {
  return block + 1 < std::ssize(block_starts_) ? block_starts_[block + 1]
                                               : static_cast<int>(block_of_.size());
}

void Definitions::OrderBlocks() {
  is_reachable_.resize(block_starts_.size());
  std::vector<std::pair<int, size_t>> path;  // Each block with its next edge.
  for (int root = 0; root < std::ssize(block_starts_); ++root) {
    if (is_reachable_[root] || !control().IsEntry(block_starts_[root])) continue;
    is_reachable_[root] = true;
    for (path.emplace_back(root, 0); !path.empty();) {
      const absl::Span<const int> next = control().successors(EndOf(path.back().first) - 1);
      if (path.back().second == next.size()) {
        order_.push_back(path.back().first);
        path.pop_back();
      } else if (const int block = block_of_[next[path.back().second++]]; !is_reachable_[block]) {
        is_reachable_[block] = true;
        path.emplace_back(block, 0);
      }
    }
  }
  std::ranges::reverse(order_);
}

void Definitions::FindWriters() {
  for (int i = 0; i < std::ssize(block_of_); ++i) {
    for (const Place place : flow_.operands(i).writes) histories_[place].writers.push_back(i);
    if (const std::optional<int> callee = control().TargetOf(i);
        callee && control().IsRealCall(i)) {
      calls_.push_back(i);
      first_callee_ = std::min(first_callee_, *callee);
    }
  }
}

Definition Definitions::InBlock(Place place, const History& history, int block, int end) const {
  int last = -1;
  const auto consider = [&](const std::vector<int>& writers) {
    const auto after = std::ranges::lower_bound(writers, end);
    if (after != writers.begin()) last = std::max(last, after[-1]);
  };
  consider(history.writers);
  // A callee in this section keeps to no convention.
  if (!history.writers.empty() && history.writers.back() >= first_callee_) consider(calls_);
  if (last >= block_starts_[block]) return {place, last, true};
  if (history.at_block_start.empty()) return {place, block_starts_[block], false};
  return history.at_block_start[block];
}

bool Definitions::Propagate(Place place, History& history, std::vector<bool>& merges) const {
  std::vector<bool> passed(block_starts_.size());
  const auto agree = [&](int block, std::optional<Definition>& common) {
    return std::ranges::all_of(control().predecessors(block_starts_[block]), [&](int from) {
      if (!passed[block_of_[from]]) return true;
      const Definition value = InBlock(place, history, block_of_[from], from + 1);
      return std::exchange(common, value).value_or(value) == value;
    });
  };
  for (const int block : order_) {
    const Definition own = {place, block_starts_[block], false};
    std::optional<Definition> common;
    const bool inherits = !merges[block] && !control().IsEntry(own.index) && agree(block, common);
    history.at_block_start[block] = inherits ? common.value_or(own) : own;
    passed[block] = true;
  }
  bool holds = true;
  for (const int block : order_) {
    std::optional<Definition> common = history.at_block_start[block];
    if (*common == Definition{place, block_starts_[block], false} || agree(block, common)) continue;
    merges[block] = true;
    holds = false;
  }
  return holds;
}

const Definitions::History& Definitions::HistoryOf(Place place) {
  History& history = histories_[place];
  const size_t cost = block_starts_.size();
  if (!history.at_block_start.empty() || steps_left_ < kMaxPasses * cost) return history;
  const auto start_apart = [&] {
    history.at_block_start.clear();
    for (const int start : block_starts_) history.at_block_start.push_back({place, start, false});
  };
  start_apart();
  std::vector<bool> merges(block_starts_.size());
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    steps_left_ -= cost;
    if (Propagate(place, history, merges)) return history;
  }
  start_apart();
  return history;
}

Definition Definitions::Before(Place place, int index) {
  return InBlock(place, HistoryOf(place), block_of_[index], index);
}

Definition Definitions::After(Place place, int index) {
  return InBlock(place, HistoryOf(place), block_of_[index], index + 1);
}

}  // namespace warpsan
