#include "host/inject/launches/graph_hooks.h"

#include <algorithm>
#include <map>
#include <utility>

#include "host/inject/driver/relaxed_capture.h"
#include "host/inject/streams/transfers.h"

namespace warpsan {
namespace {

thread_local Sanitizer_GraphExecData created;

// The driver numbers a graph's kernels closely in each context, and alike in every replay.
struct GridIds {
  bool Contains(uint64_t id) const { return id >= first && id < end; }
  uint32_t size() const { return end > first ? end - first : 0; }

  uint64_t first = ~uint64_t{0};
  uint64_t end = 0;
};

}  // namespace

struct GraphHooks::Upload {
  std::vector<ExecutableGraph::Callback> callbacks;
  std::map<CUcontext, GridIds> grids;
};

struct GraphHooks::Graph {
  ExecutableGraph shape;
  std::map<CUcontext, GridIds> grids;
  std::optional<Gap> refusal;  // Its kernels share their callback data, so this holds for them all.
};

struct GraphHooks::Replay {
  Graph* graph = nullptr;  // Null if there is no launch.
  bool has_edges = false;  // False once its nodes cannot be told apart.
  SyncObject stream;
  uint64_t stack = 0;
  uint32_t first_tag = 0;
  size_t position = 0;
  bool records = false;  // Some node so far does.
  SyncObject queue;      // Of the latest node.
};

thread_local GraphHooks::Replay GraphHooks::replay_;
thread_local GraphHooks::Upload* GraphHooks::own_upload_ = nullptr;

GraphHooks::GraphHooks(const CudaApi& api, StepLog& log, StreamTable& streams, Tracker& tracker,
                       OrderHooks& order, CallHooks& hooks)
    : api_(api), log_(log), streams_(streams), tracker_(tracker), order_(order) {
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
    } else if (parameters.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP) {
      change(set.hGraphExec, set.hNode, [&](ShapeNode& node) {
        node.values = ValueOperations({parameters.memOp.paramArray, parameters.memOp.count});
      });
    }
  });
  hooks.OnSuccess({WARPSAN_ID(cuGraphExecBatchMemOpNodeSetParams)}, [=](const DriverCall& call) {
    const auto& set = call.As<cuGraphExecBatchMemOpNodeSetParams_params>();
    change(set.hGraphExec, set.hNode, [&](ShapeNode& node) {
      node.values = ValueOperations({set.nodeParams->paramArray, set.nodeParams->count});
    });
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

// Graphs that are uploaded to one stream share the memory of their allocation nodes.
CUstream GraphHooks::UploadStream() {
  const CUcontext context = streams_.CurrentContext();
  std::unique_lock lock(mutex_);
  if (const auto known = upload_streams_.find(context); known != upload_streams_.end()) {
    return known->second;
  }
  lock.unlock();
  CUstream stream = nullptr;
  WARPSAN_CALL(api_, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  lock.lock();
  return upload_streams_[context] = stream;
}

void GraphHooks::ContextDestroyed(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  upload_streams_.erase(context);
}

GraphHooks::Upload GraphHooks::MakeUpload(CUgraphExec graph) {
  const RelaxedCapture relaxed(api_);
  CUstream stream = UploadStream();
  Upload upload;
  own_upload_ = &upload;
  const CUresult result = api_.cuGraphUpload(graph, stream);
  own_upload_ = nullptr;
  api_.Check(result, "cuGraphUpload");
  return upload;
}

void GraphHooks::Instantiated() {
  const Sanitizer_GraphExecData data = std::exchange(created, {});
  if (data.graphExec == nullptr) return;
  const uint64_t id = IdOf(data.graphExec);
  // A reset destroys graphs without a callback.
  log_.Tell(Destroyed{SyncObject::Node(id, 0)});
  // It stays like this if a step below fails.
  const auto graph = std::make_shared<Graph>(Graph{{id, {}, {}}, {}, Gap::kToolFailed});
  {
    const std::scoped_lock lock(mutex_);
    graphs_[data.graphExec] = graph;
  }
  const Upload upload = MakeUpload(data.graphExec);
  for (const auto& [context, ids] : upload.grids) tracker_.Attach(context);
  *graph = {{id, ReadShape(api_, data.graph), upload.callbacks}, upload.grids};
  if (data.isDeviceLaunch != 0 || data.containsDeviceGraphLaunches != 0) {
    graph->refusal = Gap::kDeviceGraph;
  }
  for (const HostStep& step : graph->shape.Describe()) log_.Tell(step);
}

void GraphHooks::OnCallback(Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_CREATED) {
    created = As<Sanitizer_GraphExecData>(data);
  } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
    const CUgraphExec graph = As<Sanitizer_GraphExecData>(data).graphExec;
    log_.Tell(Destroyed{SyncObject::Node(IdOf(graph), 0)});
    const std::scoped_lock lock(mutex_);
    graphs_.erase(graph);
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN) {
    Begin(As<Sanitizer_GraphLaunchData>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    OnNode(As<Sanitizer_GraphNodeLaunchData>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END) {
    const Graph* graph = std::exchange(replay_, {}).graph;
    if (graph == nullptr || !graph->shape.is_followed()) return;
    log_.Tell(ReplayEnded{IdOf(As<Sanitizer_GraphLaunchData>(data).graphExec)});
  }
}

void GraphHooks::Begin(const Sanitizer_GraphLaunchData& launch) {
  replay_ = {};
  if (launch.isGraphUpload != 0) return;
  const std::shared_ptr<Graph> graph = Find(launch.graphExec);
  if (graph == nullptr) throw CheckError("a graph was instantiated unseen");
  uint32_t tags = 0;  // Each context has its own.
  for (const auto& [context, ids] : graph->grids) tags = std::max(tags, ids.size());
  replay_ = {.graph = graph.get(),
             .has_edges = graph->shape.is_followed(),
             .stream = streams_.StreamOf(launch.stream, launch.hStream),
             .stack = log_.Stack(),
             .first_tag = tracker_.ReserveTags(tags)};
  if (replay_.has_edges) log_.Tell(ReplayBegan{IdOf(launch.graphExec), replay_.stream.id});
}

bool GraphHooks::in_replay() { return replay_.graph != nullptr; }

void GraphHooks::OnUnfollowedNode(const Sanitizer_GraphNodeLaunchData& node) {
  if (own_upload_ != nullptr) own_upload_->callbacks.push_back({node.node, node.nodeType});
  if (node.nodeType != CU_GRAPH_NODE_TYPE_KERNEL) return;
  tracker_.LeaveUnrecorded(node.launchData);
  if (own_upload_ == nullptr) return;
  GridIds& grids = own_upload_->grids[node.launchData.context];
  grids = {std::min(grids.first, node.launchData.gridId),
           std::max(grids.end, node.launchData.gridId + 1)};
}

void GraphHooks::OnNode(const Sanitizer_GraphNodeLaunchData& data) {
  if (!in_replay()) return OnUnfollowedNode(data);
  std::optional<ExecutableGraph::Visit> visit;
  if (replay_.has_edges) visit = replay_.graph->shape.VisitOf(replay_.position++, data.nodeType);
  replay_.queue = visit.has_value() ? visit->queue : replay_.stream;
  if (!visit.has_value()) {
    // Without its edges, it counts as following everything, and as not compared.
    replay_.has_edges = false;
    log_.Tell(Ordered{SyncObject::Everything(), replay_.queue});
    Issue({.hidden = true});
  }
  const ShapeNode* node = visit.has_value() ? visit->node : nullptr;
  const bool in_body = visit.has_value() && node == nullptr;
  if (node != nullptr && !node->enabled) return;
  if (data.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) {
    OnKernelNode(data.launchData, node, in_body);
  } else if (!in_body) {
    OnHostNode(data, node);
  } else if (data.nodeType != CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    Issue({.hidden = true});
  }
}

void GraphHooks::OnKernelNode(const Sanitizer_LaunchData& data, const ShapeNode* node,
                              bool in_body) {
  Graph& graph = *replay_.graph;
  const GridIds& ids = graph.grids[data.context];
  const Tracker::Issue issue = {
      .queue = replay_.queue,
      .stack = replay_.stack,
      .tag = static_cast<uint32_t>(replay_.first_tag + data.gridId - ids.first),
      .mixes_clusters = node != nullptr && node->mixes_clusters,
      .follows_recorded = replay_.records};
  if (in_body) {
    tracker_.Launching(data, issue, Gap::kConditionalNode);
    return;
  }
  if (!ids.Contains(data.gridId)) graph.refusal = Gap::kToolFailed;
  const std::optional<Gap> refusal = tracker_.Launching(data, issue, graph.refusal);
  replay_.records |= !refusal.has_value();
  if (refusal == Gap::kFiltered) return;
  graph.refusal = refusal == Gap::kDeviceLaunch ? Gap::kDeviceGraph : refusal;
}

// Any node but a kernel.
void GraphHooks::OnHostNode(const Sanitizer_GraphNodeLaunchData& data, const ShapeNode* node) {
  switch (data.nodeType) {
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return Issue(TransferOf(node, data.memcpyData));
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return Issue(TransferOf(data.memsetData));
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      log_.Tell(protocol::Allocate{data.memAllocData.address, data.memAllocData.size,
                                   MemoryKind::kPool, replay_.queue, replay_.stack});
      return;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return log_.Tell(Freed{data.memFreeAddress, replay_.queue, replay_.stack});
    case CU_GRAPH_NODE_TYPE_HOST:
      log_.Tell(Ordered{replay_.queue, SyncObject::HostFunction()});
      return log_.Tell(Ordered{SyncObject::HostFunction(), replay_.queue});
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      if (node != nullptr && node->values.has_value()) {
        for (const Transferred& transfer : *node->values) Issue(transfer);
        return;
      }
      // It may wait for anything, and signal to anyone.
      log_.Tell(Ordered{SyncObject::Everything(), replay_.queue});
      log_.Tell(Ordered{replay_.queue, SyncObject::Host()});
      return Issue({.hidden = true});
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return log_.Tell(Ordered{SyncObject::Everything(), replay_.queue});
    default:
      return;
  }
}

void GraphHooks::Issue(Transferred transfer) {
  transfer.queue = replay_.queue;
  transfer.stack = replay_.stack;
  transfer.synchronous = false;
  log_.Tell(transfer);
}

void GraphHooks::EventRecorded(CUevent event) {
  if (replay_.queue.exists()) log_.Tell(Ordered{replay_.queue, SyncObject::Event(IdOf(event))});
}

void GraphHooks::EventAwaited(CUevent event) {
  if (replay_.queue.exists()) log_.Tell(Ordered{order_.AwaitedBy(event), replay_.queue});
}

}  // namespace warpsan
