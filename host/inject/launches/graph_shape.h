// The nodes and edges of a graph, with its child graphs spliced in.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_SHAPE_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_SHAPE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/events/steps.h"
#include "host/inject/driver/cuda_api.h"

namespace warpsan {

struct ShapeNode {
  struct Edge {
    uint32_t from;
    bool programmatic = false;
    bool at_start = false;
  };

  CUgraphNode handle = nullptr;  // Null for the end of a child graph.
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  uint32_t parent = NodeAdded::kNoParent;
  uint32_t number = 0;
  std::vector<Edge> edges;
  std::optional<CUDA_MEMCPY3D> copy;               // Of a memcpy node, if it is known.
  std::optional<std::vector<Transferred>> values;  // Likewise, of a batch of value operations.
  bool enabled = true;
  bool mixes_clusters = false;
};

// Whether a preferred size lets some of a launch's clusters be larger than others.
bool MixesClusters(const CUlaunchAttributeValue& preferred);

// In the driver's order. A child graph's node is followed by its contents, and then by its end.
// Throws CheckError.
std::vector<ShapeNode> ReadShape(const CudaApi& api, CUgraph graph);

// Gives each node its place in an order that follows the edges and has the nodes `called` as they
// are there. Nothing if there is no such order.
std::optional<std::vector<uint32_t>> RankNodes(std::span<const ShapeNode> nodes,
                                               std::span<const uint32_t> called);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_SHAPE_H_
