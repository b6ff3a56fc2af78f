// Where the analysis runs: a GPU, or the CPU. A processor has memory and runs the steps of
// shadow/run/steps.h. Everything else is the Engine's, and so is the same on both.

#ifndef WARPSAN_HOST_ENGINE_PROCESSOR_H_
#define WARPSAN_HOST_ENGINE_PROCESSOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "host/base/status.h"
#include "shadow/run/pass.h"
#include "shadow/trace/plan.h"

namespace warpsan {

// Memory of a processor that grows without moving.
class Buffer {
 public:
  virtual ~Buffer() = default;

  virtual char* data() const = 0;

  // Makes it at least `bytes` long; the new part is zero. ResourceExhausted at the memory limit.
  virtual absl::Status Grow(size_t bytes) = 0;

  // Gives back what it has grown by since it had `kept_bytes`, and zeroes the rest.
  virtual absl::Status Clear(size_t kept_bytes) = 0;
};

// Gets the name of each step, once that is under way.
using StepListener = std::function<void(const char*)>;

// Operations take effect in order, and may still be under way until a Read or a Wait returns.
class Processor {
 public:
  virtual ~Processor() = default;

  // An empty buffer that can grow to `max_bytes`.
  virtual absl::StatusOr<std::unique_ptr<Buffer>> Reserve(size_t max_bytes) = 0;

  // By how much the buffers may still grow, together.
  virtual size_t AvailableBytes() const = 0;

  virtual absl::Status Write(void* target, const void* source, size_t bytes) = 0;
  virtual absl::Status Read(void* target, const void* source, size_t bytes) = 0;
  virtual absl::Status Zero(void* target, size_t bytes) = 0;
  virtual absl::Status Wait() = 0;

  virtual absl::Status Sweep(const Pass& pass) = 0;

  // Runs PrepareBatch. It sets pass.sieve and the batch's keys and indices, which stay valid until
  // the next call.
  virtual absl::Status Prepare(Pass& pass, const StepListener& listener) = 0;
  virtual absl::Status RunWorkers(const Pass& pass, Variant variant) = 0;
  virtual absl::Status ReadFootprints(const Pass& pass) = 0;
  virtual absl::Status ReviewAllMarks(const Pass& pass) = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_PROCESSOR_H_
