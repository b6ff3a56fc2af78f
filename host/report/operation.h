// How a report names a launch, a copy or the like, and where it was issued.

#ifndef WARPSAN_HOST_REPORT_OPERATION_H_
#define WARPSAN_HOST_REPORT_OPERATION_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/base/dim3.h"
#include "host/report/vocabulary.h"
#include "host/stacks/host_stack.h"

namespace warpsan {

struct ReportedNode {
  uint64_t graph = 0;          // Counts the process's instantiations from 1.
  uint64_t replay = 0;         // Counts that graph's launches from 1.
  std::vector<uint32_t> path;  // Its index among the graph's nodes, and so on down child graphs.
};

struct ReportedQueue {
  bool SharesReplayWith(const ReportedQueue& other) const {
    return node.has_value() && other.node.has_value() && node->graph == other.node->graph &&
           node->replay == other.node->replay;
  }

  StreamKind stream_kind = StreamKind::kLegacy;
  uint64_t stream = 0;   // Created streams count from 1, and so do per-thread ones.
  uint64_t context = 1;  // In the order of their first streams.
  std::optional<ReportedNode> node;
};

// Some lines of a source file.
struct Excerpt {
  int first_line = 0;
  std::vector<std::string> lines;
};

// The frame of a stack at which the user asked for an operation.
struct CallSite {
  HostFrame frame;
  std::optional<std::string> source;  // Its text, if its file can be read.
  Excerpt excerpt;
  // Where two operations have the same frame, one of these tells more.
  std::optional<HostFrame> inner;   // Inside a library: where the two stacks part.
  std::optional<HostFrame> caller;  // Otherwise: the user's next frame, which may hold the loop.
};

struct ReportedLaunch {
  bool is_graph_node() const { return queue.has_value() && queue->node.has_value(); }

  int process = 0;
  uint64_t number = 0;
  Dim3 grid;
  Dim3 block;
  std::optional<ReportedQueue> queue;
  std::shared_ptr<const HostStack> stack;  // May be null.
  std::string test;                        // The pytest test that was running, if any.
  std::optional<CallSite> call_site;
};

// One side of a race between two operations.
struct ReportedOperation {
  OperationKind kind = OperationKind::kKernel;
  std::string kernel;     // Mangled.
  ReportedLaunch launch;  // It has a queue and a stack. Its number and shape are only a kernel's.
  bool or_later = false;  // It may have been a later operation of that place and stream.
};

// "stream 2", or "the legacy default stream"; with its context, unless that is the first.
std::string NameOfStream(const ReportedQueue& queue);

// "node 4", or "node 4.1" in a child graph.
std::string NameOfNode(const ReportedNode& node);

// The kernel's short name, the call's name, or "a memset node".
std::string NameOfOperation(const ReportedOperation& operation);

// "file:line" without the directory, or "module+0x1a0".
std::string ShortLocation(const HostFrame& frame);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_OPERATION_H_
