// What is known of one instantiated graph, and which of its nodes each callback of a launch is for.
//
// A callback names its node by a handle that changes once the program destroys or updates the
// original graph. But the callbacks always come in one order, which an upload shows beforehand.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_EXECUTABLE_GRAPH_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_EXECUTABLE_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "host/events/steps.h"
#include "host/inject/launches/graph_shape.h"

namespace warpsan {

class ExecutableGraph {
 public:
  struct Callback {
    CUgraphNode handle;
    CUgraphNodeType type;
  };

  struct Visit {
    const ShapeNode* node;  // Null in the body of a conditional node, which is then the `queue`.
    SyncObject queue;
  };

  // `upload` holds the callbacks of one.
  ExecutableGraph(uint64_t id, std::vector<ShapeNode> nodes, std::span<const Callback> upload);

  // False if its nodes cannot be told apart.
  bool is_followed() const { return !calls_.empty(); }

  // Its NodeAdded and EdgeAdded, if it is followed.
  std::vector<HostStep> Describe() const;

  // Nothing if that callback is not the one that was expected.
  std::optional<Visit> VisitOf(size_t position, CUgraphNodeType type) const;

  // By its handle in the original graph. Null if there is none.
  ShapeNode* Find(CUgraphNode handle);

  // Takes over the transfers of a graph with the same nodes: for the contents of `child`, or for
  // all if that is null.
  void Update(CUgraphNode child, std::span<const ShapeNode> nodes);

 private:
  struct Call {
    CUgraphNodeType type;
    uint32_t node;
    bool in_body;
  };

  uint64_t id_;
  std::vector<ShapeNode> nodes_;
  std::unordered_map<CUgraphNode, uint32_t> indices_;
  std::vector<uint32_t> ranks_;
  std::vector<Call> calls_;
};

// The copy that a memcpy node makes. Its callback has no offsets, and nothing at all if an end is
// in host memory, so it serves only to confirm what the node's parameters say.
Transferred TransferOf(const ShapeNode* node, const Sanitizer_MemcpyData& callback);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_EXECUTABLE_GRAPH_H_
