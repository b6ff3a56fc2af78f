// Follows graphs from their instantiation through each launch, node by node.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_HOOKS_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_HOOKS_H_

#include <memory>
#include <mutex>
#include <unordered_map>

#include "host/inject/driver/call_hooks.h"
#include "host/inject/launches/executable_graph.h"
#include "host/inject/launches/tracker.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/order_hooks.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// For any thread, but as in CUDA, for one at a time with each graph.
class GraphHooks {
 public:
  GraphHooks(const CudaApi& api, StepLog& log, StreamTable& streams, Tracker& tracker,
             OrderHooks& order, CallHooks& hooks);

  void OnCallback(Sanitizer_CallbackId id, const void* data);
  // For the callbacks that our own calls cause, and all once the collector is lost.
  void OnUnfollowedNode(const Sanitizer_GraphNodeLaunchData& node);

  // Whether this thread is launching a graph. The callbacks below then belong to its latest node.
  static bool in_replay();
  void EventRecorded(CUevent event);
  void EventAwaited(CUevent event);

  void ContextDestroyed(CUcontext context);

 private:
  struct Graph;
  struct Upload;
  struct Replay;

  void Instantiated();
  CUstream UploadStream();
  Upload MakeUpload(CUgraphExec graph);
  void HookUpdates(CallHooks& hooks);
  std::shared_ptr<Graph> Find(CUgraphExec graph);
  void Begin(const Sanitizer_GraphLaunchData& launch);
  void OnNode(const Sanitizer_GraphNodeLaunchData& data);
  void OnKernelNode(const Sanitizer_LaunchData& data, const ShapeNode* node, bool in_body);
  void OnHostNode(const Sanitizer_GraphNodeLaunchData& data, const ShapeNode* node);
  void Issue(Transferred transfer);

  static thread_local Replay replay_;  // The launch that this thread is making.
  static thread_local Upload* own_upload_;

  const CudaApi api_;
  StepLog& log_;
  StreamTable& streams_;
  Tracker& tracker_;
  OrderHooks& order_;
  std::mutex mutex_;
  std::unordered_map<CUgraphExec, std::shared_ptr<Graph>> graphs_;
  std::unordered_map<CUcontext, CUstream> upload_streams_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_GRAPH_HOOKS_H_
