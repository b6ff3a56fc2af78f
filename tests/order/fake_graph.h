// Stands in for the driver's graphs. A handle is the address of one of these structs.

#ifndef WARPSAN_TESTS_ORDER_FAKE_GRAPH_H_
#define WARPSAN_TESTS_ORDER_FAKE_GRAPH_H_

#include <cstddef>
#include <deque>
#include <vector>

#include "host/inject/launches/graph_shape.h"

namespace warpsan {

struct FakeGraph {
  struct Node {
    CUgraphNodeType type;
    CUdeviceptr destination = 0;  // Of a copy of 8 bytes.
    FakeGraph* child = nullptr;
  };
  struct Edge {
    size_t from;
    size_t to;
    unsigned char port = CU_GRAPH_KERNEL_NODE_PORT_DEFAULT;
  };

  CUgraphNode HandleOf(size_t node) { return reinterpret_cast<CUgraphNode>(&nodes.at(node)); }

  // By ReadShape. Asking a child graph's node that has no child is an error of the driver.
  std::vector<ShapeNode> Read();

  std::deque<Node> nodes;
  std::vector<Edge> edges;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ORDER_FAKE_GRAPH_H_
