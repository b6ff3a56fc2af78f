// The collector's part in steering one run: it finds the instructions and calls that are meant, and
// keeps what became of the Hold.

#ifndef WARPSAN_HOST_STEERING_STEERED_RUN_H_
#define WARPSAN_HOST_STEERING_STEERED_RUN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "device/steering/steering_table.h"
#include "host/base/posix.h"
#include "host/check/module.h"
#include "host/events/events.h"
#include "host/report/report.h"

namespace warpsan {

class SteeredRun {
 public:
  // `race` is that of the Hold, and outlives this. Null if there is none.
  explicit SteeredRun(const Steering& steering = {}, const Report* race = nullptr)
      : steering_(steering), race_(race) {}

  const Steering& steering() const { return steering_; }

  std::vector<SteeredPoint> PointsOf(Module& module, const CubinFunction& function,
                                     const FunctionAddress& address) const;

  // Both have a bit for each side.
  uint64_t SidesInKernel(const std::string& kernel) const;
  uint64_t SidesFrom(const HostStack& stack) const;

  // With a Hold, only the modules that have its kernels are patched, and the rest run as they do
  // alone. This is to be asked of each module before its kernels.
  bool SelectsModule(const Cubin& cubin);
  bool SelectsKernel(const std::string& kernel) const {
    return race_ == nullptr || kernels_.contains(kernel);
  }

  // `file` is the page of a context's RingSignals.
  void AddPage(const UniqueFd& file);

  bool has_pages() const { return !pages_.empty(); }

  // After the run: that of the context in which the sides got furthest.
  Meeting FindMeeting() const;

 private:
  Steering steering_;
  const Report* race_;
  absl::flat_hash_set<std::string> kernels_;
  std::vector<Mapping<RingSignals>> pages_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STEERING_STEERED_RUN_H_
