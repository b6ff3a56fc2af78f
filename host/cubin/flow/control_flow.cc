// A loop is a strongly connected component. Cutting its outermost back edge and looking again
// gives the loops inside it, also those that share its header or have several entries.

#include "host/cubin/flow/control_flow.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpsan {
namespace {

// Bounds the search to this many visits of each instruction, on average.
constexpr size_t kMaxMeanDepth = 32;

using Edges = absl::InlinedVector<int, 2>;

// Tarjan's algorithm without recursion, over one subset of the nodes at a time.
class ComponentFinder {
 public:
  explicit ComponentFinder(const std::vector<Edges>& successors)
      : successors_(successors), order_(successors.size(), kDone), lowest_(successors.size()) {}

  // Those of more than one node.
  std::vector<Loop> Find(const Loop& nodes) {
    for (const int node : nodes) order_[node] = kUnseen;
    next_order_ = 0;
    for (const int node : nodes) {
      if (order_[node] == kUnseen) Search(node);
    }
    return std::exchange(found_, {});
  }

 private:
  static constexpr int kUnseen = -1;
  static constexpr int kDone = -2;  // Also every node outside the subset.

  struct Visit {
    int node;
    size_t next_edge;
  };

  void Enter(int node) {
    order_[node] = lowest_[node] = next_order_++;
    open_.push_back(node);
    path_.push_back({node, 0});
  }

  void Search(int root) {
    Enter(root);
    while (!path_.empty()) {
      const int node = path_.back().node;
      if (path_.back().next_edge < successors_[node].size()) {
        const int next = successors_[node][path_.back().next_edge++];
        if (order_[next] == kUnseen) {
          Enter(next);
        } else if (order_[next] != kDone) {
          lowest_[node] = std::min(lowest_[node], order_[next]);
        }
        continue;
      }
      path_.pop_back();
      if (lowest_[node] == order_[node]) {
        Close(node);
      } else {
        lowest_[path_.back().node] = std::min(lowest_[path_.back().node], lowest_[node]);
      }
    }
  }

  void Close(int root) {
    auto first = open_.end();
    do {
      order_[*--first] = kDone;
    } while (*first != root);
    if (open_.end() - first > 1) std::ranges::sort(found_.emplace_back(first, open_.end()));
    open_.erase(first, open_.end());
  }

  const std::vector<Edges>& successors_;
  std::vector<int> order_;
  std::vector<int> lowest_;
  int next_order_ = 0;
  std::vector<int> open_;
  std::vector<Visit> path_;
  std::vector<Loop> found_;
};

// Cuts the last edge into the loop's header: the first instruction that is entered from outside.
void CutBackEdge(const ControlFlow& flow, const Loop& loop, std::vector<Edges>& successors) {
  const auto entered = std::ranges::find_if(loop, [&](int node) {
    return std::ranges::any_of(flow.predecessors(node),
                               [&](int from) { return !Contains(loop, from); });
  });
  const int header = entered == loop.end() ? loop.front() : *entered;
  for (auto from = loop.rbegin(); from != loop.rend(); ++from) {
    Edges& edges = successors[*from];
    if (auto* edge = std::ranges::find(edges, header); edge != edges.end()) {
      edges.erase(edge);
      return;
    }
  }
}

}  // namespace

bool Contains(const Loop& loop, int index) { return std::ranges::binary_search(loop, index); }

ControlFlow::ControlFlow(absl::Span<const MachineInstruction> code, std::vector<int> entries)
    : code_(code),
      entries_(std::move(entries)),
      successors_(code.size()),
      predecessors_(code.size()),
      innermost_loop_(code.size(), -1) {
  AddEdges();
  FindLoops();
}

bool ControlFlow::IsEntry(int index) const { return std::ranges::binary_search(entries_, index); }

std::optional<int> ControlFlow::TargetOf(int index) const {
  const std::optional<int64_t> distance = code_[index].RelativeTarget();
  if (!distance) return std::nullopt;
  const int64_t target = index + 1 + *distance;
  if (target < 0 || std::cmp_greater_equal(target, code_.size())) return std::nullopt;
  return static_cast<int>(target);
}

bool ControlFlow::IsRealCall(int index) const {
  if (!code_[index].IsCall()) return false;
  const std::optional<int> target = TargetOf(index);
  return !target || IsEntry(*target);
}

void ControlFlow::AddEdge(int from, int to) {
  successors_[from].push_back(to);
  predecessors_[to].push_back(from);
}

void ControlFlow::AddEdges() {
  const int size = static_cast<int>(code_.size());
  const auto is_table_jump = [this](int i) {
    return code_[i].opcode() == Opcode::kBrx || code_[i].opcode() == Opcode::kBrxu;
  };
  for (int i = 0; i < size; ++i) {
    const Opcode opcode = code_[i].opcode();
    const bool jumps = opcode == Opcode::kBra || (code_[i].IsCall() && !IsRealCall(i));
    const bool leaves =
        jumps || is_table_jump(i) || opcode == Opcode::kExit || opcode == Opcode::kRet;
    if ((!leaves || code_[i].IsConditional()) && i + 1 < size && !IsEntry(i + 1)) AddEdge(i, i + 1);
    if (const std::optional<int> target = jumps ? TargetOf(i) : std::nullopt) AddEdge(i, *target);
  }
  // Jump tables are not read: code that nothing else reaches is a case of the last one before it.
  for (int i = 0, table_jump = -1; i < size; ++i) {
    if (IsEntry(i)) table_jump = -1;
    if (table_jump >= 0 && predecessors_[i].empty()) AddEdge(table_jump, i);
    if (is_table_jump(i)) table_jump = i;
  }
}

void ControlFlow::FindLoops() {
  std::vector<Edges> successors = successors_;
  ComponentFinder finder(successors);
  Loop everything(code_.size());
  std::iota(everything.begin(), everything.end(), 0);
  loops_ = finder.Find(everything);
  size_t visited = 0;
  // Inner loops are appended, so they come after the loops around them.
  for (size_t i = 0; i < loops_.size(); ++i) {
    for (const int node : loops_[i]) innermost_loop_[node] = static_cast<int>(i);
    visited += loops_[i].size();
    if (visited > kMaxMeanDepth * code_.size()) continue;
    CutBackEdge(*this, loops_[i], successors);
    for (Loop& inner : finder.Find(loops_[i])) loops_.push_back(std::move(inner));
  }
}

const Loop* ControlFlow::LoopAround(int index) const {
  return innermost_loop_[index] < 0 ? nullptr : &loops_[innermost_loop_[index]];
}

std::vector<int> ControlFlow::ExitsOf(const Loop& loop) const {
  std::vector<int> exits;
  for (const int node : loop) {
    const Opcode opcode = code_[node].opcode();
    if (opcode == Opcode::kExit || opcode == Opcode::kRet ||
        std::ranges::any_of(successors_[node], [&](int to) { return !Contains(loop, to); })) {
      exits.push_back(node);
    }
  }
  return exits;
}

}  // namespace warpsan
