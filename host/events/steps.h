// What a program does on the host that orders its work on the GPU, or that touches memory without a
// kernel. These are plain values, so the injected library sends them as they are.

#ifndef WARPSAN_HOST_EVENTS_STEPS_H_
#define WARPSAN_HOST_EVENTS_STEPS_H_

#include <cstdint>
#include <variant>

#include "host/base/range_set.h"
#include "host/events/enums.h"

namespace warpsan {

// Something that has a past: the operations that are sure to be complete before it goes on.
struct SyncObject {
  enum class Kind : uint8_t {
    kNobody,
    kHost,  // All of its threads, as what orders those cannot be seen.
    kStream,
    kNode,  // Of the graph `id`, in the replay that has begun.
    kEvent,
    kContext,
    kEverything,    // All that has been issued, for a wait whose signal cannot be followed.
    kHostFunction,  // It may or may not wake other host threads, or wait for them.
  };

  static constexpr SyncObject Host() { return {Kind::kHost}; }
  static constexpr SyncObject HostFunction() { return {Kind::kHostFunction}; }
  static constexpr SyncObject Everything() { return {Kind::kEverything}; }
  static constexpr SyncObject Stream(uint64_t id) { return {Kind::kStream, id}; }
  static constexpr SyncObject Node(uint64_t graph, uint32_t node) {
    return {Kind::kNode, graph, node};
  }
  static constexpr SyncObject Event(uint64_t id) { return {Kind::kEvent, id}; }
  static constexpr SyncObject Context(uint64_t id) { return {Kind::kContext, id}; }

  bool exists() const { return kind != Kind::kNobody; }

  Kind kind = Kind::kNobody;
  uint64_t id = 0;
  uint32_t node = 0;
};

struct StreamCreated {
  uint64_t stream = 0;
  StreamKind kind = StreamKind::kBlocking;
  uint64_t context = 0;
  uint64_t root_context = 0;  // The same, unless that is a green context.
};

// `later` waits for the past of `earlier`. An event forgets what it had recorded before.
struct Ordered {
  enum class Kind : uint8_t {
    kFull,
    kImplicit,  // Today's driver makes the host wait here, but CUDA does not promise it.
    // For an event that a stream's latest kernel records before it is complete.
    kAtTrigger,  // A dependency wait that follows the event is for the whole kernel.
    kAtStart,
  };

  static constexpr Ordered Implicitly(SyncObject earlier) {
    return {earlier, SyncObject::Host(), Kind::kImplicit};
  }

  SyncObject earlier;
  SyncObject later;
  Kind kind = Kind::kFull;
};

// A host thread is about to wait for the past of `earlier`. That orders nothing yet.
struct WaitBegan {
  SyncObject earlier;
};

// A stream, an event, a context with its streams, or any node with its whole graph.
struct Destroyed {
  SyncObject object;
};

// A graph is told of once, when it is instantiated, with its child graphs spliced in. Its nodes
// count from 0 in an order that follows the edges.
struct NodeAdded {
  static constexpr uint32_t kNoParent = ~uint32_t{0};

  uint64_t graph = 0;
  uint32_t parent = kNoParent;  // The node that starts the child graph which holds it.
  uint32_t number = 0;          // Its index in cudaGraphGetNodes.
};

struct EdgeAdded {
  uint64_t graph = 0;
  uint32_t from = 0;
  uint32_t to = 0;
  bool programmatic = false;
  bool at_start = false;  // `to` may start once the blocks of `from` have.
};

// Between the two, the nodes issue their operations in order.
struct ReplayBegan {
  uint64_t graph = 0;
  uint64_t stream = 0;
};
struct ReplayEnded {
  uint64_t graph = 0;
};

// One end of a transfer. Its address is 0 if there is none, or if it is a CUDA array whose layout
// is not known.
struct Region {
  uint64_t address = 0;
  uint64_t pitch = 0;
  uint64_t slice_pitch = 0;
  // Where the call says that it is, if it does.
  bool on_device = false;
  bool on_host = false;
};

// From the first byte of its first row to the end of its last.
inline AddressRange ExtentOf(const Region& region, uint64_t width, uint64_t height,
                             uint64_t depth) {
  if (width == 0 || height == 0 || depth == 0) return {};
  return {region.address,
          region.address + (depth - 1) * region.slice_pitch + (height - 1) * region.pitch + width};
}

// A copy, a memset, a write-value or a wait-value.
struct Transferred {
  SyncObject queue;  // A stream or a node.
  uint64_t stack = 0;
  OperationKind kind = OperationKind::kCopy;
  Region source;
  Region destination;
  uint64_t width = 0;  // In bytes.
  uint64_t height = 1;
  uint64_t depth = 1;
  uint32_t pattern = 0;      // Of a memset, repeated to fill the word.
  bool synchronous = false;  // By its name. Whether it blocks depends on the memory.
  bool hidden = false;       // What it touches cannot be told.
};

// The host has used pinned or managed memory that an operation may be using too.
struct HostAccessed {
  uint64_t stack = 0;
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool writes = false;
  bool is_vague = false;  // It stands for any number of accesses to some of those bytes.
};

// These two come only if threads are told apart. The later steps are those of this thread.
struct ThreadChanged {
  uint64_t thread = 0;
};

// The running thread starts another, or has joined one.
struct ThreadMet {
  uint64_t thread = 0;
  bool joins = false;
};

using HostStep =
    std::variant<StreamCreated, Ordered, WaitBegan, Destroyed, NodeAdded, EdgeAdded, ReplayBegan,
                 ReplayEnded, Transferred, HostAccessed, ThreadChanged, ThreadMet>;

}  // namespace warpsan

#endif  // WARPSAN_HOST_EVENTS_STEPS_H_
