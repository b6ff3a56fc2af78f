#include "host/inject/graph_hooks.h"

#include <utility>

#include "host/inject/relaxed_capture.h"
#include "host/inject/transfers.h"

namespace warpsan {
namespace {

// The launch that this thread is making.
struct Replay {
  bool active = false;
  const ExecutableGraph* shape = nullptr;  // Null once its nodes cannot be told apart.
  bool announced = false;
  bool for_device = false;
  Party stream;
  uint64_t stack = 0;
  size_t position = 0;
  Party queue;  // Of the latest node.
};

thread_local Replay replay;
thread_local Sanitizer_GraphExecData created;
thread_local std::vector<ExecutableGraph::Callback>* own_upload = nullptr;

template <typename Data>
const Data& As(const void* data) {
  return *static_cast<const Data*>(data);
}

}  // namespace

GraphHooks::GraphHooks(const CudaApi& api, CollectorLink& link, StepLog& log, Tracker& tracker,
                       OrderHooks& order, CallHooks& hooks)
    : api_(api), link_(link), log_(log), tracker_(tracker), order_(order) {
  hooks.OnSuccess(
      {WARPSAN_ID(cuGraphInstantiate), WARPSAN_ID(cuGraphInstantiate_v2),
       WARPSAN_ID(cuGraphInstantiateWithFlags), WARPSAN_ASYNC_IDS(cuGraphInstantiateWithParams)},
      [this](const DriverCall& /*call*/) { Instantiated(); });
  HookUpdates(hooks);
}

void GraphHooks::HookUpdates(CallHooks& hooks) {
  const auto update = [this](CUgraphExec executable, CUgraphNode child, CUgraph graph) {
    if (const auto known = Find(executable)) known->shape.Update(child, ReadShape(api_, graph));
  };
  const auto change = [this](CUgraphExec executable, CUgraphNode handle, auto how) {
    const auto known = Find(executable);
    if (ShapeNode* node = known != nullptr ? known->shape.Find(handle) : nullptr) how(*node);
  };
  // The arguments of both start alike.
  hooks.OnSuccess({WARPSAN_ID(cuGraphExecUpdate), WARPSAN_ID(cuGraphExecUpdate_v2)},
                  [=](const DriverCall& call) {
                    const auto& arguments = call.As<cuGraphExecUpdate_v2_params>();
                    update(arguments.hGraphExec, nullptr, arguments.hGraph);
                  });
  hooks.OnSuccess({WARPSAN_ID(cuGraphExecChildGraphNodeSetParams)}, [=](const DriverCall& call) {
    const auto& [executable, node, child] = call.As<cuGraphExecChildGraphNodeSetParams_params>();
    update(executable, node, child);
  });
  hooks.OnSuccess({WARPSAN_ID(cuGraphExecMemcpyNodeSetParams)}, [=](const DriverCall& call) {
    const auto& set = call.As<cuGraphExecMemcpyNodeSetParams_params>();
    change(set.hGraphExec, set.hNode, [&](ShapeNode& node) { node.copy = *set.copyParams; });
  });
  hooks.OnSuccess({WARPSAN_ID(cuGraphExecNodeSetParams)}, [=](const DriverCall& call) {
    const auto& set = call.As<cuGraphExecNodeSetParams_params>();
    const CUgraphNodeParams& parameters = *set.nodeParams;
    if (parameters.type == CU_GRAPH_NODE_TYPE_GRAPH) {
      update(set.hGraphExec, set.hNode, parameters.graph.graph);
    } else if (parameters.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      change(set.hGraphExec, set.hNode,
             [&](ShapeNode& node) { node.copy = parameters.memcpy.copyParams; });
    }
  });
  hooks.OnSuccess({WARPSAN_ID(cuGraphNodeSetEnabled)}, [=](const DriverCall& call) {
    const auto& set = call.As<cuGraphNodeSetEnabled_params>();
    change(set.hGraphExec, set.hNode, [&](ShapeNode& node) { node.enabled = set.isEnabled != 0; });
  });
}

std::shared_ptr<GraphHooks::Graph> GraphHooks::Find(CUgraphExec graph) {
  const std::scoped_lock lock(mutex_);
  const auto found = graphs_.find(graph);
  return found != graphs_.end() ? found->second : nullptr;
}

// A failure leaves the result empty.
std::vector<ExecutableGraph::Callback> GraphHooks::Upload(CUgraphExec graph) {
  const RelaxedCapture relaxed(api_);
  CUstream stream = nullptr;
  if (api_.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS) return {};
  std::vector<ExecutableGraph::Callback> callbacks;
  own_upload = &callbacks;
  if (api_.cuGraphUpload(graph, stream) != CUDA_SUCCESS) callbacks.clear();
  own_upload = nullptr;
  WARPSAN_CALL(api_, cuStreamDestroy, stream);
  return callbacks;
}

void GraphHooks::Instantiated() {
  const Sanitizer_GraphExecData data = std::exchange(created, {});
  if (data.graphExec == nullptr) return;
  const auto graph = std::make_shared<Graph>(
      Graph{{IdOf(data.graphExec), ReadShape(api_, data.graph), Upload(data.graphExec)},
            data.isDeviceLaunch != 0});
  for (const HostStep& step : graph->shape.Describe()) log_.Tell(step);
  const std::scoped_lock lock(mutex_);
  graphs_[data.graphExec] = graph;
}

void GraphHooks::OnCallback(Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED) {
    created = As<Sanitizer_GraphExecData>(data);
  } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
    const CUgraphExec graph = As<Sanitizer_GraphExecData>(data).graphExec;
    log_.Tell(Destroyed{Party::Node(IdOf(graph), 0)});
    const std::scoped_lock lock(mutex_);
    graphs_.erase(graph);
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN) {
    Begin(As<Sanitizer_GraphLaunchData>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    OnNode(As<Sanitizer_GraphNodeLaunchData>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END && std::exchange(replay, {}).announced) {
    log_.Tell(ReplayEnded{IdOf(As<Sanitizer_GraphLaunchData>(data).graphExec)});
  }
}

void GraphHooks::Begin(const Sanitizer_GraphLaunchData& launch) {
  replay = {};
  if (launch.isGraphUpload != 0) return;
  const std::shared_ptr<Graph> graph = Find(launch.graphExec);
  const bool followed = graph != nullptr && graph->shape.is_followed();
  replay = {.active = true,
            .shape = followed ? &graph->shape : nullptr,
            .announced = followed,
            .for_device = graph != nullptr && graph->for_device,
            .stream = log_.StreamOf(launch.stream, launch.hStream),
            .stack = log_.Stack()};
  if (followed) log_.Tell(ReplayBegan{IdOf(launch.graphExec), replay.stream.id});
}

bool GraphHooks::in_replay() { return replay.active; }

void GraphHooks::OnUnfollowedNode(const Sanitizer_GraphNodeLaunchData& node) {
  if (own_upload != nullptr) own_upload->push_back({node.node, node.nodeType});
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) tracker_.LeaveUnrecorded(node.launchData);
}

void GraphHooks::OnNode(const Sanitizer_GraphNodeLaunchData& data) {
  if (!replay.active) return OnUnfollowedNode(data);
  std::optional<ExecutableGraph::Visit> visit;
  if (replay.shape != nullptr) visit = replay.shape->VisitOf(replay.position++, data.nodeType);
  replay.queue = visit.has_value() ? visit->queue : replay.stream;
  if (!visit.has_value()) {
    // Without its edges, it counts as following everything, and as not compared.
    replay.shape = nullptr;
    log_.Tell(Ordered{Party::Everything(), replay.queue});
    Issue({.hidden = true});
  }
  const ShapeNode* node = visit.has_value() ? visit->node : nullptr;
  const bool in_body = visit.has_value() && node == nullptr;
  if (node != nullptr && !node->enabled) return OnUnfollowedNode(data);
  if (data.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) {
    std::optional<Gap> refusal;
    if (in_body) refusal = Gap::kConditionalNode;
    if (replay.for_device) refusal = Gap::kDeviceGraph;
    tracker_.Launching(data.launchData, {replay.queue, replay.stack}, refusal);
  } else if (!in_body) {
    OnHostNode(data, node);
  } else if (data.nodeType != CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    Issue({.hidden = true});
  }
}

// Any node but a kernel.
void GraphHooks::OnHostNode(const Sanitizer_GraphNodeLaunchData& data, const ShapeNode* node) {
  switch (data.nodeType) {
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return Issue(TransferOf(node, data.memcpyData));
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return Issue(TransferOf(data.memsetData));
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      link_.Tell(protocol::Allocate{data.memAllocData.address, data.memAllocData.size,
                                    MemoryKind::kPool, replay.queue, replay.stack});
      return;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      link_.Tell(protocol::Free{{data.memFreeAddress, replay.queue, replay.stack}});
      return;
    case CU_GRAPH_NODE_TYPE_HOST:
      log_.Tell(Ordered{replay.queue, Party::HostFunction()});
      return log_.Tell(Ordered{Party::HostFunction(), replay.queue});
    // What these wait for has no callback.
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return log_.Tell(Ordered{Party::Everything(), replay.queue});
    default:
      return;
  }
}

void GraphHooks::Issue(Transferred transfer) {
  transfer.queue = replay.queue;
  transfer.stack = replay.stack;
  transfer.synchronous = false;
  log_.Tell(transfer);
}

void GraphHooks::EventRecorded(CUevent event) {
  if (replay.queue.exists()) log_.Tell(Ordered{replay.queue, Party::Event(IdOf(event))});
}

void GraphHooks::EventAwaited(CUevent event) {
  if (replay.queue.exists()) log_.Tell(Ordered{order_.AwaitedBy(event), replay.queue});
}

void GraphHooks::ValueWritten(const Sanitizer_BatchMemopData& data) {
  if (!replay.queue.exists()) return;
  Issue(ValueOperation(OperationKind::kWriteValue, data.address,
                       data.type == SANITIZER_BATCH_MEMOP_TYPE_64B ? 8 : 4));
}

}  // namespace warpsan
