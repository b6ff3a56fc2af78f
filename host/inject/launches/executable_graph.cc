#include "host/inject/launches/executable_graph.h"

#include <algorithm>
#include <utility>

#include "host/inject/streams/transfers.h"

namespace warpsan {

ExecutableGraph::ExecutableGraph(uint64_t id, std::vector<ShapeNode> nodes,
                                 std::span<const Callback> upload)
    : id_(id), nodes_(std::move(nodes)) {
  for (uint32_t index = 0; index < nodes_.size(); ++index) {
    if (nodes_[index].handle != nullptr) indices_[nodes_[index].handle] = index;
  }
  std::vector<Call> calls;
  std::vector<uint32_t> called;
  std::optional<uint32_t> conditional;
  for (const auto& [handle, type] : upload) {
    if (const auto known = indices_.find(handle); known != indices_.end()) {
      if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) conditional = known->second;
      calls.push_back({type, known->second, false});
      called.push_back(known->second);
    } else if (conditional.has_value()) {
      calls.push_back({type, *conditional, true});
    } else {
      return;
    }
  }
  if (std::optional<std::vector<uint32_t>> ranks = RankNodes(nodes_, called)) {
    ranks_ = *std::move(ranks);
    calls_ = std::move(calls);
  }
}

std::vector<HostStep> ExecutableGraph::Describe() const {
  if (!is_followed()) return {};
  std::vector<HostStep> steps(nodes_.size());
  for (uint32_t index = 0; index < nodes_.size(); ++index) {
    const ShapeNode& node = nodes_[index];
    const bool is_nested = node.parent != NodeAdded::kNoParent;
    steps[ranks_[index]] =
        NodeAdded{id_, is_nested ? ranks_[node.parent] : node.parent, node.number};
    for (const auto& [from, programmatic, at_start] : node.edges) {
      steps.emplace_back(EdgeAdded{id_, ranks_[from], ranks_[index], programmatic, at_start});
    }
  }
  return steps;
}

std::optional<ExecutableGraph::Visit> ExecutableGraph::VisitOf(size_t position,
                                                               CUgraphNodeType type) const {
  if (position >= calls_.size() || calls_[position].type != type) return std::nullopt;
  const Call& call = calls_[position];
  return Visit{call.in_body ? nullptr : &nodes_[call.node],
               SyncObject::Node(id_, ranks_[call.node])};
}

ShapeNode* ExecutableGraph::Find(CUgraphNode handle) {
  const auto found = indices_.find(handle);
  return found != indices_.end() ? &nodes_[found->second] : nullptr;
}

void ExecutableGraph::Update(CUgraphNode child, std::span<const ShapeNode> nodes) {
  const auto found = indices_.find(child);
  const size_t first = found != indices_.end() ? found->second + 1 : 0;
  const std::span<ShapeNode> old =
      std::span(nodes_).subspan(first, std::min(nodes.size(), nodes_.size() - first));
  // The driver pairs nodes by their edges, which need not be the order of their making.
  const auto pairs_with = [&](const ShapeNode& a, const ShapeNode& b) {
    const size_t to_parent =
        child != nullptr && b.parent == NodeAdded::kNoParent && b.handle ? 1 : 0;
    return a.type == b.type &&
           std::ranges::equal(
               std::span(a.edges).subspan(std::min(to_parent, a.edges.size())), b.edges,
               [&](const auto& x, const auto& y) { return x.from == y.from + first; });
  };
  const bool paired =
      (child == nullptr || first != 0) && std::ranges::equal(old, nodes, pairs_with);
  const ShapeNode unknown;
  const std::span<ShapeNode> changed = paired ? old : nodes_;
  for (size_t i = 0; i < changed.size(); ++i) {
    const ShapeNode& source = paired ? nodes[i] : unknown;
    changed[i].copy = source.copy;
    changed[i].values = source.values;
    changed[i].mixes_clusters |= source.mixes_clusters;
  }
}

Transferred TransferOf(const ShapeNode* node, const Sanitizer_MemcpyData& callback) {
  if (node == nullptr || !node->copy.has_value()) return {.hidden = true};
  const Transferred transfer = TransferOf(*node->copy);
  const CUDA_MEMCPY3D& copy = *node->copy;
  const auto agrees = [](uint64_t seen, const Region& region, CUmemorytype type, CUdeviceptr base) {
    return type == CU_MEMORYTYPE_ARRAY || seen == region.address || seen == base;
  };
  const bool confirmed =
      callback.size == 0 ||
      (callback.size == transfer.width * transfer.height * transfer.depth &&
       agrees(callback.srcAddress, transfer.source, copy.srcMemoryType, copy.srcDevice) &&
       agrees(callback.dstAddress, transfer.destination, copy.dstMemoryType, copy.dstDevice));
  return confirmed ? transfer : Transferred{.hidden = true};
}

}  // namespace warpsan
