// Stands in for libcuda.so.1 with warpsan injected. It has streams, memsets and copies, whose races
// the collector finds with no GPU, and it reports them through the injected library's own code.

#include <cstdint>
#include <cstdlib>
#include <string>

#include "host/inject/link/step_log.h"
#include "host/inject/pinned/host_memory.h"

namespace warpsan {
namespace {

constexpr uint64_t kContext = 1;
constexpr uint64_t kStreams = 2;
constexpr uint64_t kMemory = uint64_t{1} << 40;
constexpr uint64_t kBufferBytes = 4096;

StepLog* step_log = nullptr;
HostMemory* host_memory = nullptr;
std::string last_frames;

}  // namespace

extern "C" {

void FakeStart() {
  CollectorLink* link = CollectorLink::Connect(std::getenv(protocol::kDirectoryVariable));
  const auto options = link->Ask(protocol::Hello{}, "python").As<protocol::Welcome>();
  step_log = new StepLog(*link);
  if (options.host_accesses) host_memory = new HostMemory(*link, *step_log, {});
  std::atexit([] { step_log->Finish(); });
  for (uint64_t stream = 1; stream <= kStreams; ++stream) {
    step_log->Tell(StreamCreated{stream, StreamKind::kNonBlocking, kContext, kContext});
  }
  step_log->Tell(
      protocol::Allocate{kMemory, 64 * kBufferBytes, MemoryKind::kDevice, {}, step_log->Stack()});
}

void FakeFill(int stream, int buffer, int value) {
  step_log->Tell(Transferred{.queue = SyncObject::Stream(stream),
                             .stack = step_log->Stack(),
                             .kind = OperationKind::kMemset,
                             .destination = {kMemory + buffer * kBufferBytes},
                             .width = kBufferBytes,
                             .pattern = static_cast<uint32_t>(value)});
}

void FakeWait(int stream, int other) {
  step_log->Tell(Ordered{SyncObject::Stream(other), SyncObject::Stream(stream)});
}

void FakePin(void* memory, uint64_t bytes) {
  const uint64_t address = IdOf(memory);
  step_log->Tell(protocol::Allocate{address, bytes, MemoryKind::kPinned, {}, step_log->Stack()});
  if (host_memory != nullptr)
    host_memory->watch().AddMemory(address, {address, address + bytes}, false);
}

// Between pinned memory and a buffer of that stream's own.
void FakeCopy(int stream, void* memory, uint64_t bytes, bool downloads) {
  const Region host = {.address = IdOf(memory), .on_host = true};
  const Region device = {.address = kMemory + stream * kMemory, .on_device = true};
  step_log->Tell(Transferred{.queue = SyncObject::Stream(stream),
                             .stack = step_log->Stack(),
                             .source = downloads ? device : host,
                             .destination = downloads ? host : device,
                             .width = bytes});
  step_log->Settle();
}

void FakeSynchronize(int stream) {
  step_log->Tell(Ordered{SyncObject::Stream(stream), SyncObject::Host()});
  step_log->Flush();
  step_log->Settle();
}

// The caller's Python frames, as lines of "FILE:LINE:FUNCTION". It needs no collector.
const char* FakePythonFrames() {
  static const PythonStacks stacks;
  std::string text;
  for (const CapturedFrame& frame : stacks.Capture()) {
    text += frame.path + ":" + std::to_string(frame.position) + ":" + frame.function + "\n";
  }
  return (last_frames = text).c_str();
}

// What the pytest plugin calls. The one context is never current unless it is pushed.
thread_local int pushed_contexts = 0;

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}
int cuDevicePrimaryCtxGetState(int /*device*/, unsigned* /*flags*/, int* active) {
  *active = step_log != nullptr ? 1 : 0;
  return 0;
}
int cuDevicePrimaryCtxRetain(void** /*context*/, int /*device*/) { return 0; }
int cuDevicePrimaryCtxRelease_v2(int /*device*/) { return 0; }
int cuCtxPushCurrent_v2(void* /*context*/) {
  ++pushed_contexts;
  return 0;
}
int cuCtxPopCurrent_v2(void** /*context*/) {
  --pushed_contexts;
  return 0;
}
int cuCtxSynchronize() {
  if (pushed_contexts == 0) return 1;
  step_log->Tell(Ordered{SyncObject::Context(kContext), SyncObject::Host()});
  step_log->Flush();
  return 0;
}
}

}  // namespace warpsan
