// The analysis's tables in a processor's memory, and the running of one pass over them.

#ifndef WARPSAN_HOST_ENGINE_WORKSPACE_H_
#define WARPSAN_HOST_ENGINE_WORKSPACE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "host/base/status.h"
#include "host/engine/processor.h"
#include "host/engine/site_footprint.h"
#include "shadow/pass.h"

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
  uint32_t sync_events = 1 << 22;
  uint32_t releases = 1 << 21;
  uint32_t suspects = 1 << 18;

  ShortLaunch short_launch = {.blocks = 1024, .records = 1 << 20};

  // The two parts of a ReadAllowance. By default, the first suits the memory that there is.
  std::optional<size_t> read_shadow_bytes;
  uint32_t least_marked_regions = 16;
  Optimizations optimizations;
};

struct PassResult {
  PassStatus pass;
  BatchStatus batch;
  uint64_t log_length;
  size_t shadow_bytes;  // What was in use of the pool.
  std::vector<Hazard> hazards;
  std::vector<Hazard> suspects;
  // Of the launches that finished and want one. None if they did not fit in memory.
  std::optional<Footprints> footprints;
};

class Workspace {
 public:
  static absl::StatusOr<std::unique_ptr<Workspace>> Create(std::unique_ptr<Processor> processor,
                                                           const WorkspaceSizes& sizes);

  Optimizations optimizations() const { return sizes_.optimizations; }

  // Each returns the index of the first element that it added.
  absl::StatusOr<CodeIndex> AddInstructions(std::span<const Instruction> instructions);
  absl::StatusOr<uint32_t> AddRanges(std::span<const CodeRange> ranges);
  absl::StatusOr<uint32_t> AddSteps(std::span<const SilentStep> steps);
  absl::StatusOr<uint32_t> AddOperands(std::span<const AsyncOperand> operands);

  // The next pass starts on `batch`, which is not empty. Keys of blocks lie below `key_limit`.
  absl::Status StartBatch(const Batch& batch, uint64_t key_limit, bool tracks_signals);

  // `launches`, in order of tag, are updated in place.
  absl::StatusOr<PassResult> RunPass(std::span<LaunchState> launches);

  // Adds so much to the pool, but no more than it has or the limit leaves. False if that is
  // nothing.
  absl::StatusOr<bool> GrowPool(size_t wanted_bytes);

  // For the rest of the batch. Many workers can fill the list of suspects before any has finished
  // its record. False if one is left.
  bool UseFewerWorkers();

  absl::StatusOr<CalledSite> Split(Site site);

  // The events from `first` up to `end`, which are among the latest log_capacity().
  absl::StatusOr<std::vector<SyncEvent>> ReadLog(uint64_t first, uint64_t end);
  uint32_t log_capacity() const { return pass_.log.capacity; }

  // Later passes may drop the suspects with this SuspectList::PairKey.
  absl::Status Convict(uint64_t key);

 private:
  // What goes to the processor and back in each pass, followed by the launches.
  struct alignas(LaunchState) Control {
    PassStatus pass;
    BatchStatus batch;
    AtomicWord log_length;
  };

  struct Table {
    template <typename T>
    T* As() const {
      return reinterpret_cast<T*>(buffer->data());
    }

    std::unique_ptr<Buffer> buffer;
    uint32_t count = 0;
  };

  Workspace(std::unique_ptr<Processor> processor, const WorkspaceSizes& sizes)
      : processor_(std::move(processor)), sizes_(sizes) {}

  absl::Status ReserveTables(const WorkspaceSizes& sizes);
  absl::Status AddSignalTables();
  absl::Status GrowPoolTo(size_t bytes);
  template <typename T>
  absl::StatusOr<uint32_t> Append(Table& table, std::span<const T> elements);
  absl::StatusOr<std::vector<Hazard>> TakeHazards();
  absl::StatusOr<std::optional<Footprints>> TakeFootprints(uint64_t units, bool has_marks);

  std::unique_ptr<Processor> processor_;
  WorkspaceSizes sizes_;
  Table control_, instructions_, ranges_, segments_, hash_tables_, pool_, owners_, free_list_;
  Table steps_, operands_, signal_tables_, signal_segments_, pages_, footprints_;
  uint64_t* convictions_ = nullptr;
  AtomicWord log_length_ = 0;
  size_t max_pool_bytes_ = 0;
  Pass pass_{};
  BatchStatus batch_status_{};
  bool batch_is_new_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_WORKSPACE_H_
