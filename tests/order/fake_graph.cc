#include "tests/order/fake_graph.h"

namespace warpsan {
namespace {

FakeGraph& Of(CUgraph graph) { return *reinterpret_cast<FakeGraph*>(graph); }
FakeGraph::Node& Of(CUgraphNode node) { return *reinterpret_cast<FakeGraph::Node*>(node); }

CUresult GetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  for (size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = Of(graph).HandleOf(i);
  *count = Of(graph).nodes.size();
  return CUDA_SUCCESS;
}

CUresult GetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                  size_t* count) {
  for (size_t i = 0; from != nullptr && i < *count; ++i) {
    const FakeGraph::Edge& edge = Of(graph).edges.at(i);
    from[i] = Of(graph).HandleOf(edge.from);
    to[i] = Of(graph).HandleOf(edge.to);
    data[i] = {.from_port = edge.port};
  }
  *count = Of(graph).edges.size();
  return CUDA_SUCCESS;
}

}  // namespace

std::vector<ShapeNode> FakeGraph::Read() {
  CudaApi api{};
  api.cuGraphGetNodes = GetNodes;
  api.cuGraphGetEdges = GetEdges;
  api.cuGetErrorString = [](CUresult /*error*/, const char** /*text*/) { return CUDA_SUCCESS; };
  api.cuGraphNodeGetType = [](CUgraphNode node, CUgraphNodeType* type) {
    *type = Of(node).type;
    return CUDA_SUCCESS;
  };
  api.cuGraphMemcpyNodeGetParams = [](CUgraphNode node, CUDA_MEMCPY3D* copy) {
    *copy = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
             .dstMemoryType = CU_MEMORYTYPE_DEVICE,
             .dstDevice = Of(node).destination,
             .WidthInBytes = 8,
             .Height = 1,
             .Depth = 1};
    return CUDA_SUCCESS;
  };
  api.cuGraphChildGraphNodeGetGraph = [](CUgraphNode node, CUgraph* child) {
    *child = reinterpret_cast<CUgraph>(Of(node).child);
    return *child != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  };
  api.cuGraphKernelNodeGetAttribute = [](CUgraphNode /*node*/, CUkernelNodeAttrID /*id*/,
                                         CUkernelNodeAttrValue* value) {
    *value = {};
    return CUDA_SUCCESS;
  };
  return ReadShape(api, reinterpret_cast<CUgraph>(this));
}

}  // namespace warpsan
