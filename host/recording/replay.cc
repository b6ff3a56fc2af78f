#include "host/recording/replay.h"

#include <map>

#include "host/check/process_check.h"
#include "host/engine/cpu_processor.h"
#include "host/engine/host_ring.h"
#include "host/recording/record_codec.h"

namespace warpsan {
namespace {

constexpr uint32_t kRingCapacity = 1 << 16;
constexpr size_t kFirstPoolBytes = size_t{4} << 20;

class Replayer {
 public:
  Replayer(size_t memory_limit, const WorkspaceSizes& sizes, const Switches& switches,
           Findings& findings)
      : memory_limit_(memory_limit), sizes_(sizes), switches_(switches), findings_(findings) {}
  ~Replayer() {
    for (auto& [source, process] : processes_) process.End();
  }

  absl::StatusOr<int> Run(RecordingReader& reader) {
    return reader.ForEachEntry([this](const Entry& entry) {
      const auto* run = std::get_if<RecordRun>(&entry.content);
      return run != nullptr ? Analyze(ProcessOf(entry), *run)
                            : ProcessOf(entry).Handle(std::get<Event>(entry.content));
    });
  }

 private:
  ProcessCheck& ProcessOf(const Entry& entry) {
    const auto make_workspace = [this](uint64_t /*context*/) {
      return Workspace::Create(MakeCpuProcessor(memory_limit_), sizes_, switches_);
    };
    return processes_.try_emplace(entry.source, entry.process, make_workspace, findings_)
        .first->second;
  }

  absl::Status Analyze(ProcessCheck& process, const RecordRun& run) {
    const auto drain = [&]() -> absl::Status {
      const absl::StatusOr<Analysis> analysis = process.Analyze(run.context, ring_.Pending());
      if (analysis.ok()) ring_.Release(analysis->end);
      return analysis.status();
    };
    for (RecordDecoder decoder(run.bytes); !decoder.done();) {
      WARPSAN_ASSIGN_OR_RETURN(const WarpEvent event, decoder.Next());
      while (!ring_.Append(event)) WARPSAN_RETURN_IF_ERROR(drain());
    }
    return drain();
  }

  size_t memory_limit_;
  WorkspaceSizes sizes_;
  Switches switches_;
  Findings& findings_;
  HostRing ring_{kRingCapacity};  // Empty between runs, so all contexts share it.
  std::map<uint64_t, ProcessCheck> processes_;
};

}  // namespace

absl::StatusOr<int> Replay(RecordingReader& reader, size_t memory_limit, Findings& findings,
                           WorkspaceSizes sizes, const Switches& switches) {
  sizes.first_pool_bytes = kFirstPoolBytes;
  return Replayer(memory_limit, sizes, switches, findings).Run(reader);
}

}  // namespace warpsan
