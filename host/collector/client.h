// One connected application process: answers its messages and drains the rings of its contexts.

#ifndef WARPSAN_HOST_COLLECTOR_CLIENT_H_
#define WARPSAN_HOST_COLLECTOR_CLIENT_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "host/base/posix.h"
#include "host/collector/gpu_set.h"
#include "host/collector/process_feed.h"
#include "host/collector/selection.h"
#include "host/gpu/device_ring.h"
#include "host/protocol/channel.h"
#include "host/report/findings.h"
#include "host/report/printer.h"
#include "host/report/progress_line.h"

namespace warpsan {

// What all clients share. It outlives them.
struct CollectorServices {
  GpuSet& gpus;
  Findings& findings;
  Printer& printer;
  ProgressLine& progress;
  const Selection& selection;
  RecordingWriter* recording;  // May be null.
};

class Client {
 public:
  Client(UniqueFd socket, uint64_t source, int root_process, const CollectorServices& services);

  int fd() const { return channel_.fd(); }
  bool connected() const { return connected_; }

  // Whether a kernel may be running, and so may fill its ring at any moment.
  bool has_open_launches() const;

  // Handles what has arrived, and drains the rings that need it; with `all`, every ring.
  void Serve(bool all);

  // Analyses what is left and accounts for the open launches.
  void Close();

 private:
  struct Context {
    Gpu* gpu;
    Mapping<RingSignals> signals;
    std::unique_ptr<DeviceRing> ring;
    std::optional<uint32_t> dead_hole;  // A record that a flush has waited for in vain.
    size_t drain_at_launches = 0;
    // While one launch fills the ring again and again, it counts as full with this much room left.
    // The kernel then goes on in the time slices that it has during the analysis.
    uint32_t headroom = 0;
  };

  void ReadMessages();
  void Handle(protocol::Message message);
  void AnswerDeferred(const protocol::Message& request);
  void Greet(const protocol::Message& message);
  void QueryModule(const protocol::Message& message);
  absl::Status Attach(const protocol::Message& message);
  absl::StatusOr<Module*> UseModule(uint64_t id);
  void QueryVariables(const protocol::Message& message);
  void QueryKernel(const protocol::Message& message);
  absl::StatusOr<KernelLoaded> ReadKernel(const protocol::Message& message);

  // For kFullRing, a drain does nothing unless the ring is.
  enum class Occasion : uint8_t { kAny, kFullRing, kLast };

  // These return the number of records analysed. After a failure the context has stopped.
  absl::StatusOr<uint32_t> Drain(uint64_t id, Context& context, Occasion occasion);
  absl::StatusOr<uint64_t> Flush(uint64_t id, Context& context);
  template <typename Step>
  uint64_t ForEachBusyContext(Step step);
  void EndContext(uint64_t id);

  protocol::Channel channel_;
  CollectorServices services_;
  bool is_root_;
  bool connected_ = true;
  std::optional<protocol::Message> deferred_;  // A request; it waits until no drain is under way.
  std::map<uint64_t, std::string> unused_modules_;  // Cubins that no launch has needed yet.
  std::map<uint64_t, Context> contexts_;
  ProcessFeed feed_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_CLIENT_H_
