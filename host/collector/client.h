// One connected application process: answers its messages, and says when its rings are drained.

#ifndef WARPSAN_HOST_COLLECTOR_CLIENT_H_
#define WARPSAN_HOST_COLLECTOR_CLIENT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "host/base/posix.h"
#include "host/collector/beacon_cache.h"
#include "host/collector/context_set.h"
#include "host/collector/gpu_set.h"
#include "host/collector/process_feed.h"
#include "host/collector/selection.h"
#include "host/protocol/channel.h"
#include "host/report/findings.h"
#include "host/report/printer.h"
#include "host/report/progress_line.h"
#include "host/steering/steered_run.h"

namespace warpsan {

// What all clients share. It outlives them.
struct CollectorServices {
  GpuSet& gpus;
  Findings& findings;
  Printer& printer;
  ProgressLine& progress;
  const Selection& selection;
  Switches switches;
  RecordingWriter* recording;  // May be null.
  SteeredRun& steered;
  BeaconCache& beacons;
};

class Client {
 public:
  // `give_back_memory` calls GiveBackMemory on every client.
  Client(protocol::Channel channel, uint64_t source, int root_process,
         const CollectorServices& services, std::function<void()> give_back_memory);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  int fd() const { return channel_.fd(); }
  bool connected() const { return connected_; }

  // Whether a kernel may be running, and so may fill its ring at any moment.
  bool has_open_launches() const { return contexts_.has_open_launches(); }

  // Handles what has arrived, and drains the rings that need it; with `all`, every ring.
  void Serve(bool all);

  // Frees the shadow of its contexts that have no launch under way.
  void GiveBackMemory() { contexts_.GiveBackMemory(ContextSet::Which::kAll); }

  // Analyses what is left and accounts for the open launches.
  void Close();

 private:
  void ReadMessages();
  void Handle(protocol::Message message);
  void AnswerDeferred(const protocol::Message& request);
  void MakeRoom(uint64_t bytes);
  void ExplainFailure(const protocol::AllocationFailed& allocation);
  void Greet(const protocol::Message& message);
  void QueryModule(const protocol::Message& message);
  absl::Status Attach(const protocol::Message& message);
  absl::StatusOr<std::shared_ptr<Module>> UseModule(uint64_t id);
  void QueryVariables(const protocol::Message& message);
  absl::Status AnnounceImage(const protocol::Message& message);
  void QueryKernel(const protocol::Message& message);
  absl::StatusOr<KernelLoaded> ReadKernel(const protocol::Message& message);

  protocol::Channel channel_;
  CollectorServices services_;
  std::function<void()> give_back_memory_;
  bool is_root_;
  bool greeted_ = false;
  bool explained_failure_ = false;
  bool connected_ = true;
  std::optional<protocol::Message> deferred_;  // A request; it waits until no drain is under way.
  std::map<uint64_t, ModuleLoaded> unused_modules_;  // Cubins that no launch has needed yet.
  ContextSet contexts_;
  ProcessFeed feed_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_CLIENT_H_
