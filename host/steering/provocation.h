// Runs a command with the accesses of one race in each order, and compares the runs.

#ifndef WARPSAN_HOST_STEERING_PROVOCATION_H_
#define WARPSAN_HOST_STEERING_PROVOCATION_H_

#include <functional>
#include <string>

#include "device/steering/steering_table.h"
#include "host/base/status.h"
#include "host/report/report.h"

namespace warpsan {

struct HeldRun {
  Meeting meeting{};
  int status = 0;
  std::string output;
};

// Fails for a report that no run can have written.
absl::Status CheckProvokable(const Report& race);

// It runs the command up to six times.
absl::StatusOr<Provocation> Provoke(
    const Report& race, const std::function<absl::StatusOr<HeldRun>(const Steering&)>& run);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STEERING_PROVOCATION_H_
