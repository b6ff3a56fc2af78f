#include "host/inject/launches/graph_shape.h"

#include <unordered_map>
#include <utility>

#include "host/inject/streams/transfers.h"

namespace warpsan {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its graphs.
void Splice(const CudaApi& api, CUgraph graph, uint32_t parent, std::vector<ShapeNode>& nodes) {
  size_t count = 0;
  WARPSAN_CALL(api, cuGraphGetNodes, graph, nullptr, &count);
  std::vector<CUgraphNode> handles(count);
  if (count != 0) WARPSAN_CALL(api, cuGraphGetNodes, graph, handles.data(), &count);

  std::unordered_map<CUgraphNode, std::pair<uint32_t, uint32_t>> starts_and_ends;
  for (uint32_t number = 0; number < count; ++number) {
    const auto start = static_cast<uint32_t>(nodes.size());
    ShapeNode node = {.handle = handles[number], .parent = parent, .number = number};
    WARPSAN_CALL(api, cuGraphNodeGetType, node.handle, &node.type);
    if (parent != NodeAdded::kNoParent) node.edges.push_back({parent, false});
    if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      WARPSAN_CALL(api, cuGraphMemcpyNodeGetParams, node.handle, &node.copy.emplace());
    }
    if (node.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) {
      CUDA_BATCH_MEM_OP_NODE_PARAMS batch{};
      WARPSAN_CALL(api, cuGraphBatchMemOpNodeGetParams, node.handle, &batch);
      node.values = ValueOperations({batch.paramArray, batch.count});
    }
    if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) {
      // A GPU that lacks the attribute refuses the question.
      CUlaunchAttributeValue preferred{};
      api.cuGraphKernelNodeGetAttribute(
          node.handle, CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION, &preferred);
      node.mixes_clusters = MixesClusters(preferred);
    }
    nodes.push_back(node);
    if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      WARPSAN_CALL(api, cuGraphChildGraphNodeGetGraph, node.handle, &child);
      Splice(api, child, start, nodes);
      ShapeNode end = {.parent = parent, .number = number};
      for (uint32_t inner = start; inner < nodes.size(); ++inner)
        end.edges.push_back({inner, false});
      nodes.push_back(std::move(end));
    }
    starts_and_ends[node.handle] = {start, nodes.size() - 1};
  }

  WARPSAN_CALL(api, cuGraphGetEdges, graph, nullptr, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> data(count);
  if (count != 0)
    WARPSAN_CALL(api, cuGraphGetEdges, graph, from.data(), to.data(), data.data(), &count);
  for (size_t i = 0; i < count; ++i) {
    nodes[starts_and_ends.at(to[i]).first].edges.push_back(
        {starts_and_ends.at(from[i]).second,
         data[i].from_port == CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
         data[i].from_port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER});
  }
}

}  // namespace

bool MixesClusters(const CUlaunchAttributeValue& preferred) {
  const auto [x, y, z] = preferred.preferredClusterDim;
  return x > 1 || y > 1 || z > 1;
}

std::vector<ShapeNode> ReadShape(const CudaApi& api, CUgraph graph) {
  std::vector<ShapeNode> nodes;
  Splice(api, graph, NodeAdded::kNoParent, nodes);
  return nodes;
}

std::optional<std::vector<uint32_t>> RankNodes(std::span<const ShapeNode> nodes,
                                               std::span<const uint32_t> called) {
  constexpr uint32_t kUnranked = ~uint32_t{0};
  std::vector<uint32_t> ranks(nodes.size(), kUnranked);
  std::vector<size_t> edges_followed(nodes.size());
  uint32_t next = 0;
  const auto rank = [&](uint32_t last) {
    for (std::vector<uint32_t> path = {last}; ranks[last] == kUnranked;) {
      const uint32_t node = path.back();
      if (edges_followed[node] == nodes[node].edges.size()) {
        ranks[node] = next++;
        path.pop_back();
      } else if (const uint32_t from = nodes[node].edges[edges_followed[node]++].from;
                 ranks[from] == kUnranked) {
        path.push_back(from);
      }
    }
  };
  for (const uint32_t node : called) {
    if (ranks[node] != kUnranked) return std::nullopt;
    rank(node);
  }
  for (uint32_t node = 0; node < nodes.size(); ++node) rank(node);
  return ranks;
}

}  // namespace warpsan
