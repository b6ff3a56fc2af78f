// Passes one live process's events and records to its check, and to the recording if there is one.

#ifndef WARPSAN_HOST_COLLECTOR_PROCESS_FEED_H_
#define WARPSAN_HOST_COLLECTOR_PROCESS_FEED_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/base/status.h"
#include "host/check/process_check.h"
#include "host/engine/host_ring.h"
#include "host/events/events.h"
#include "host/gpu/device_ring.h"
#include "host/recording/recording_file.h"

namespace warpsan {

class ProcessFeed {
 public:
  // `recording` may be null. It and `findings` outlive the feed.
  ProcessFeed(uint64_t source, int process, Findings& findings, RecordingWriter* recording);

  ProcessCheck& check() { return check_; }
  const ProcessCheck& check() const { return check_; }

  // An event that fails becomes a failure of the check, and the result is false.
  bool Emit(Event event);
  void EmitStack(uint64_t stack, std::vector<CapturedFrame> captured);
  void Fail(const absl::Status& status);

  bool StartContext(uint64_t context, std::unique_ptr<Workspace> workspace);

  // Analyses a batch of `ring`, and releases what it took.
  absl::StatusOr<Analysis> Consume(uint64_t context, DeviceRing& ring, const Batch& batch);

 private:
  void Keep(Entry entry);
  absl::Status Record(uint64_t context, const DeviceRing& ring, const Batch& batch,
                      RingPosition end);

  uint64_t source_;
  int process_;
  Findings& findings_;
  RecordingWriter* recording_;
  std::unique_ptr<Workspace> next_workspace_;
  ProcessCheck check_;
  std::unique_ptr<HostRing> mirror_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_PROCESS_FEED_H_
