// The checked contexts of one application process, and the draining of their rings.

#ifndef WARPSAN_HOST_COLLECTOR_CONTEXT_SET_H_
#define WARPSAN_HOST_COLLECTOR_CONTEXT_SET_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "host/base/status.h"
#include "host/collector/process_feed.h"
#include "host/gpu/device_ring.h"
#include "host/gpu/gpu.h"
#include "host/report/progress_line.h"

namespace warpsan {

class ContextSet {
 public:
  struct Context {
    Gpu* gpu;
    std::unique_ptr<DeviceRing> ring;
    std::optional<uint32_t> dead_hole;  // A record that a flush has waited for in vain.
    size_t drain_at_launches = 0;
    bool is_idle = false;  // Nothing has been analysed since the last GiveBackMemory.
  };

  // `feed` and `progress` must last while a method runs. `read_messages` passes to `feed` all that
  // the process has announced. It is called in the middle of a drain, so it must not use this set.
  ContextSet(ProcessFeed& feed, ProgressLine& progress, std::function<void()> read_messages);

  void Add(uint64_t id, Context context);

  // Null if that context is not checked.
  const Context* Find(uint64_t id) const;

  bool has_open_launches() const;

  // Drains the rings that need it; with `all`, every ring.
  void DrainRings(bool all);

  // Analyses what warps have claimed by now, and returns the number of records.
  uint64_t FlushRings();

  // Frees the shadow of the contexts that have no launch under way. An idle one has had no records
  // since the last call, so it is not about to need its shadow again.
  enum class Which : uint8_t { kIdle, kAll };
  void GiveBackMemory(Which which);

  // Tells the warps of every context to record no more.
  void StopAll();

  // These analyse what is left.
  void EndContext(uint64_t id);
  void EndAll();

 private:
  // For kFullRing, a drain does nothing unless the ring is full, or half full for a long launch.
  enum class Occasion : uint8_t { kAny, kFullRing, kLast };

  // These return the number of records analysed. After a failure the context has stopped.
  absl::StatusOr<uint32_t> Drain(uint64_t id, Context& context, Occasion occasion);
  absl::StatusOr<uint64_t> Flush(uint64_t id, Context& context);
  template <typename Step>
  uint64_t ForEachBusyContext(Step step);

  ProcessFeed& feed_;
  ProgressLine& progress_;
  std::function<void()> read_messages_;
  std::map<uint64_t, Context> contexts_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_CONTEXT_SET_H_
