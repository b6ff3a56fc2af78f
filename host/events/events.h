// What an application process does on the host, as far as the check needs to know. Events come from
// the injected library or from a recording. Ids are unique within the process.

#ifndef WARPSAN_HOST_EVENTS_EVENTS_H_
#define WARPSAN_HOST_EVENTS_EVENTS_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "host/base/dim3.h"
#include "host/events/enums.h"
#include "host/events/steps.h"
#include "host/stacks/host_stack.h"

namespace warpsan {

struct ContextStarted {
  uint64_t context = 0;
};

// No more of its records will come.
struct ContextEnded {
  uint64_t context = 0;
};

// Sent only for a module that has a kernel launched.
struct ModuleLoaded {
  uint64_t module = 0;
  std::string cubin;  // As it was before any beacons.
  bool has_beacons = false;
};

struct ModuleUnloaded {
  uint64_t module = 0;
};

// An access that runs in the detour of its beacon, and has its callback there. Both count
// instructions from the function's start.
struct MovedAccess {
  uint32_t from = 0;
  uint32_t to = 0;
};

struct FunctionAddress {
  std::string name;
  uint64_t pc = 0;
  std::vector<MovedAccess> moved_accesses = {};
};

// Precedes a kernel's first launch.
struct KernelLoaded {
  uint64_t context = 0;
  uint64_t module = 0;
  uint64_t kernel = 0;
  std::string name;                        // Mangled.
  std::vector<FunctionAddress> functions;  // Itself and what it may call.
  bool records_allocations = false;        // Each malloc in it leaves a record.
};

struct Launched {
  uint64_t context = 0;
  uint64_t kernel = 0;
  uint64_t number = 0;  // Counts the process's launches from 1, skipped ones too.
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  uint32_t tag_offset = 0;  // Its records have the LaunchTag of this plus its number.
  SyncObject queue;         // Without one, it is not compared with other operations.
  uint64_t stack = 0;
  bool programmatic = false;    // It may overlap the kernel before it in its stream.
  bool mixes_clusters = false;  // Some of its clusters may be larger than `cluster`.
};

// A launch that runs without recording.
struct LaunchSkipped {
  std::string name;
  Gap reason = Gap::kToolFailed;
  uint64_t number = 0;
  Dim3 grid;
  Dim3 block;
  SyncObject queue;
};

struct Allocated {
  uint64_t address = 0;
  uint64_t size = 0;
  MemoryKind kind = MemoryKind::kUnknown;
  std::string name;  // Of a variable, mangled.
  SyncObject queue;  // If it is stream-ordered.
  uint64_t stack = 0;
};

struct Freed {
  uint64_t address = 0;
  SyncObject queue;  // If it is stream-ordered.
  uint64_t stack = 0;
};

// Precedes the first event that names the stack. A recording has it described, a live run has it
// as captured.
struct StackSeen {
  uint64_t stack = 0;
  HostStack described;
  std::vector<CapturedFrame> captured;
};

// Later operations belong to this test; to none if it is empty.
struct TestChanged {
  std::string name;
};

// A call to the driver that may touch memory, and is not followed.
struct CallSkipped {
  std::string name;
};

// Something that is no launch goes unchecked.
struct Omitted {
  Gap reason = Gap::kOtherProcess;
  std::string subject;
};

// An option left a process out, or it outlived the run.
struct ProcessSkipped {
  bool outlived = false;
};

struct CheckFailed {
  std::string message;
};

using Event = std::variant<ContextStarted, ContextEnded, ModuleLoaded, ModuleUnloaded, KernelLoaded,
                           Launched, LaunchSkipped, Allocated, Freed, StackSeen, HostStep,
                           TestChanged, CallSkipped, Omitted, ProcessSkipped, CheckFailed>;

}  // namespace warpsan

#endif  // WARPSAN_HOST_EVENTS_EVENTS_H_
