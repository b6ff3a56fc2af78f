// The analysis's tables in a processor's memory, and the running of one pass over them.

#ifndef WARPSAN_HOST_ENGINE_WORKSPACE_H_
#define WARPSAN_HOST_ENGINE_WORKSPACE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "host/base/status.h"
#include "host/engine/processor.h"
#include "host/engine/site_footprint.h"
#include "host/engine/switches.h"
#include "shadow/order/signals/signal_gate.h"
#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/hazard.h"
#include "shadow/run/pass.h"
#include "shadow/simt/atomics.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/code_map.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// The table sizes are powers of two.
struct WorkspaceSizes {
  size_t first_pool_bytes = size_t{256} << 20;
  uint32_t hazards = 1 << 14;
  uint32_t open_blocks = 1 << 16;
  uint32_t called_sites = 1 << 19;
  size_t first_footprint_bytes = size_t{1} << 20;
  size_t max_footprint_bytes = size_t{256} << 20;

  // These take memory once a launch tracks signals, and shrink if that is short.
  uint32_t sync_events = 1 << 22;  // And as many entries of the CrowdLog.
  uint32_t releases = 1 << 21;
  uint32_t suspects = 1 << 18;

  // Loads are only marked past this much shadow. By default that is most of what there can be.
  std::optional<size_t> read_shadow_bytes;
};

// Of all entries that were ever appended.
struct LogLengths {
  AtomicWord sync;
  AtomicWord crowds;
};

struct PassResult {
  PassStatus pass;
  BatchStatus batch;
  LogLengths logs;
  size_t shadow_bytes;  // What was in use of the pool.
  std::vector<Hazard> hazards;
  std::vector<Hazard> suspects;
  // Of the launches that finished and want one. None if they did not fit in memory.
  std::optional<Footprints> footprints;
};

class Workspace {
 public:
  static absl::StatusOr<std::unique_ptr<Workspace>> Create(std::unique_ptr<Processor> processor,
                                                           const WorkspaceSizes& sizes,
                                                           const Switches& switches = {});

  Optimizations optimizations() const { return switches_.optimizations; }

  // These do nothing unless there are StepTimers.
  void StartTimer() const;
  void Lap(const char* step) const;

  // Each returns the index of the first element that it added.
  absl::StatusOr<CodeIndex> AddInstructions(std::span<const Instruction> instructions);
  absl::StatusOr<uint32_t> AddRanges(std::span<const CodeRange> ranges);
  absl::StatusOr<uint32_t> AddSteps(std::span<const UnrecordedStep> steps);
  absl::StatusOr<uint32_t> AddUsers(std::span<const Users> users);
  // Takes all of that back, and with it every site. No launch is open.
  absl::Status ForgetCode();

  // The next pass starts on `batch`, which is not empty. It makes `launches` ready for it.
  absl::Status StartBatch(const Batch& batch, std::span<LaunchState> launches);

  // `launches`, in order of tag, are updated in place.
  absl::StatusOr<PassResult> RunPass(std::span<LaunchState> launches);

  // Adds so much to the pool, but no more than it has or the limit leaves. False if that is
  // nothing.
  absl::StatusOr<bool> GrowPool(size_t wanted_bytes);

  // Takes the pool back to its first size. No open launch has started.
  absl::Status ShrinkPool();

  // For the rest of the batch. Many workers can fill the list of suspects before any has finished
  // its record. False if one is left.
  bool UseFewerWorkers();

  absl::StatusOr<CalledSite> Split(Site site);

  // Each gives the entries from `first` up to `end`, which are among the latest log_capacity().
  absl::StatusOr<std::vector<SyncEvent>> ReadSyncLog(uint64_t first, uint64_t end) {
    return ReadLog(pass_.signals.log, first, end);
  }
  absl::StatusOr<std::vector<CrowdEntry>> ReadCrowdLog(uint64_t first, uint64_t end) {
    return ReadLog(pass_.signals.crowds, first, end);
  }
  uint32_t log_capacity() const { return pass_.signals.log.capacity; }

  // Later passes may drop the suspects with this SuspectList::PairKey.
  absl::Status AddKnownRace(uint64_t key);

 private:
  // What goes to the processor and back in each pass, followed by the launches.
  struct alignas(LaunchState) Control {
    PassStatus pass;
    BatchStatus batch;
    SignalGate::Fronts fronts;
    LogLengths logs;
  };

  struct Table {
    template <typename T>
    T* As() const {
      return reinterpret_cast<T*>(buffer->data());
    }

    std::unique_ptr<Buffer> buffer;
    uint32_t count = 0;
  };

  Workspace(std::unique_ptr<Processor> processor, const WorkspaceSizes& sizes,
            const Switches& switches)
      : processor_(std::move(processor)), sizes_(sizes), switches_(switches) {}

  template <typename Entry>
  absl::StatusOr<std::vector<Entry>> ReadLog(const SharedLog<Entry>& log, uint64_t first,
                                             uint64_t end) {
    std::vector<Entry> entries(end - first);
    for (size_t done = 0; done < entries.size();) {
      const size_t slot = (first + done) % log.capacity;
      const size_t count = std::min(entries.size() - done, log.capacity - slot);
      WARPSAN_RETURN_IF_ERROR(
          processor_->Read(&entries[done], log.entries + slot, count * sizeof(Entry)));
      done += count;
    }
    return entries;
  }

  absl::Status ReserveTables(const WorkspaceSizes& sizes);
  absl::Status AddSignalTables();
  absl::Status GrowPoolTo(size_t bytes);
  void SetNearlyFull();
  absl::Status RunSteps(bool wants_footprints);
  template <typename T>
  absl::StatusOr<uint32_t> Append(Table& table, std::span<const T> elements);
  absl::StatusOr<std::vector<Hazard>> TakeHazards();
  absl::StatusOr<std::optional<Footprints>> TakeFootprints(uint64_t units, bool has_marks);

  std::unique_ptr<Processor> processor_;
  WorkspaceSizes sizes_;
  Switches switches_;
  Table control_, instructions_, ranges_, tasks_, hash_tables_, pool_, owners_, free_list_;
  Table steps_, users_, signal_tables_, gate_, pages_, footprints_;
  uint64_t* known_races_ = nullptr;
  size_t first_pool_bytes_ = 0;
  size_t max_pool_bytes_ = 0;
  Pass pass_{};
  Control control_copy_{};  // As the last pass left it.
  bool batch_is_new_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_WORKSPACE_H_
