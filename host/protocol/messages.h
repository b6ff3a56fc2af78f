// What the injected library and the collector say to each other. Both come from one build, so a
// message is a plain struct, followed by a tail of bytes where its comment names one.
//
// A request is answered by one Reply, or Hello by a Welcome, and the library sends nothing in
// between. Nothing else is answered, so a launch costs the application one write.

#ifndef WARPSAN_HOST_PROTOCOL_MESSAGES_H_
#define WARPSAN_HOST_PROTOCOL_MESSAGES_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "device/image_table.h"
#include "device/steering/steering_table.h"
#include "host/base/dim3.h"
#include "host/events/enums.h"
#include "host/events/events.h"

namespace warpsan::protocol {

// The environment of the application names the collector's private directory, and the Sanitizer
// API's library if one was found.
inline constexpr const char* kDirectoryVariable = "WARPSAN_COLLECTOR";
inline constexpr const char* kSanitizerVariable = "WARPSAN_SANITIZER_LIBRARY";
inline constexpr const char* kSocketName = "socket";

// A page that the collector shares with every process.
struct Heartbeat {
  std::atomic<uint32_t> beats;      // Rises several times a second while the collector is well.
  std::atomic<uint32_t> abandoned;  // Set by a process that stopped waiting for it.
  std::atomic<uint32_t> dismissed;  // Set by the collector: processes are to go on unchecked.
};

// By default the collector may take one part in so many of a GPU's memory.
inline constexpr uint64_t kDefaultShareOfMemory = 4;

using Uuid = std::array<char, 16>;

enum class Type : uint32_t {
  kReply,
  kAccepted,
  kHello,
  kPrepare,
  kAttach,
  kDetach,
  kPlantBeacons,
  kModule,
  kUnload,
  kQueryModule,
  kQuerySelected,
  kQueryVariables,
  kQueryKernel,
  kQueryMemoryInUse,
  kQuerySides,
  kImage,
  kKernel,
  kLaunch,
  kSkip,
  kAllocate,
  kFree,
  kStack,
  kStep,
  kTest,
  kFlush,
  kMakeRoom,
  kAllocationFailed,
  kSkipCall,
  kOmit,
  kFailure,
};

// If it is not `ok`, the collector has reported why.
struct Reply {
  static constexpr Type kType = Type::kReply;
  bool ok = false;
  Gap refusal = Gap::kToolFailed;  // To a QueryKernel that is not ok.
  bool launches_open = false;      // To Flush and QueryMemoryInUse.
  uint64_t value = 0;
};

// From the collector, as soon as a process has connected, with the file of the Heartbeat.
struct Accepted {
  static constexpr Type kType = Type::kAccepted;
};

// The first request, answered by a Welcome. Tail: the program's names, with a zero byte between.
struct Hello {
  static constexpr Type kType = Type::kHello;
};

// What the options say is to be checked.
struct Welcome {
  static constexpr Type kType = Type::kReply;
  bool selected = false;
  bool filters_kernels = false;
  bool host_accesses = false;
  bool host_threads = false;
  uint64_t launch_skip = 0;
  uint64_t launch_count = 0;  // 0 for no limit.
  uint64_t memory_limit = 0;  // For each GPU; 0 for the default.
  Steering steering;
};

// A context is being created on this GPU, so the collector may as well start on its own.
struct Prepare {
  static constexpr Type kType = Type::kPrepare;
  Uuid gpu;
};

// Request, with the file of the RingSignals. The reply has the ring's handle, and its size as
// value.
struct Attach {
  static constexpr Type kType = Type::kAttach;
  uint64_t context;
  Uuid gpu;
  uint64_t signals_address;
};

// Request: the context is gone.
struct Detach {
  static constexpr Type kType = Type::kDetach;
  uint64_t context;
};

// Request. Tail: code that is about to be loaded. The reply's tail is what to load instead, if any.
struct PlantBeacons {
  static constexpr Type kType = Type::kPlantBeacons;
};

// Tail: the cubin, as it was before any beacons.
struct Module {
  static constexpr Type kType = Type::kModule;
  uint64_t module;
  bool has_beacons;
};

struct Unload {
  static constexpr Type kType = Type::kUnload;
  uint64_t module;
};

// Request, right after the Module. The reply is ok if the filters select any of its kernels.
struct QueryModule {
  static constexpr Type kType = Type::kQueryModule;
  uint64_t module;
};

// Request. Tail: a kernel's name. The reply is ok if the filters select it.
struct QuerySelected {
  static constexpr Type kType = Type::kQuerySelected;
};

// Request. The reply's tail names the module's variables, each followed by a zero byte. Its value
// says how many of them, from the first, are in constant memory.
struct QueryVariables {
  static constexpr Type kType = Type::kQueryVariables;
  uint64_t module;
};

// Request. Tail: the kernel's name. The reply's tail names the functions whose addresses are
// needed, each followed by a zero byte. Its value is 1 if the kernel may wait for another.
struct QueryKernel {
  static constexpr Type kType = Type::kQueryKernel;
  uint64_t module;
};

// Request. Tail: a uint64_t for each of those functions, 0 if it is not loaded; then the name.
// The reply's value has a bit for each side of the Hold that is in this kernel.
struct Kernel {
  static constexpr Type kType = Type::kKernel;
  uint64_t context;
  uint64_t module;
  uint64_t kernel;
  uint32_t functions;
};

// Request. The reply's tail is a MemoryInUse.
struct QueryMemoryInUse {
  static constexpr Type kType = Type::kQueryMemoryInUse;
};

// Request. The reply's value has a bit for each side of the Hold that was made from this stack.
struct QuerySides {
  static constexpr Type kType = Type::kQuerySides;
  uint64_t stack;
};

// Request: a texture object or a surface object has been made.
struct ImageCreated {
  static constexpr Type kType = Type::kImage;
  uint64_t context;
  Image image;
};

// Sent before the launch is submitted.
struct Launch {
  static constexpr Type kType = Type::kLaunch;
  Launched event;
};

// Tail: the kernel's name.
struct Skip {
  static constexpr Type kType = Type::kSkip;
  Gap reason;
  uint64_t number;
  Dim3 grid;
  Dim3 block;
  SyncObject queue;
};

// Tail: a variable's name.
struct Allocate {
  static constexpr Type kType = Type::kAllocate;
  uint64_t address;
  uint64_t size;
  MemoryKind kind;
  SyncObject queue;
  uint64_t stack;
};

struct Free {
  static constexpr Type kType = Type::kFree;
  Freed event;
};

// Tail: the stack, as a StackTable encodes it.
struct Stack {
  static constexpr Type kType = Type::kStack;
  uint64_t stack;
};

struct StepTaken {
  static constexpr Type kType = Type::kStep;
  HostStep event;
};

// Tail: the name of the test that is now running, or nothing.
struct Test {
  static constexpr Type kType = Type::kTest;
};

// Request: analyse and print what has been recorded by now. The value is how many records that was.
struct Flush {
  static constexpr Type kType = Type::kFlush;
};

// Request: the process is about to take so much GPU memory. If that is not free, the collector
// gives back what it can.
struct MakeRoom {
  static constexpr Type kType = Type::kMakeRoom;
  uint64_t bytes;
};

// Request: it got no GPU memory. The answer comes once the collector has said if it is the cause.
struct AllocationFailed {
  static constexpr Type kType = Type::kAllocationFailed;
  uint64_t bytes;
  uint64_t free_bytes;
};

// Tail: the name of a call that is not followed.
struct SkipCall {
  static constexpr Type kType = Type::kSkipCall;
};

// Tail: the call that leaves this gap.
struct Omit {
  static constexpr Type kType = Type::kOmit;
  Gap reason;
};

// Tail: what went wrong.
struct Failure {
  static constexpr Type kType = Type::kFailure;
};

}  // namespace warpsan::protocol

#endif  // WARPSAN_HOST_PROTOCOL_MESSAGES_H_
