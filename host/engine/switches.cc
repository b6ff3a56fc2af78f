#include "host/engine/switches.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"

namespace warpsan {

void StepTimers::Lap(std::string_view step) {
  auto timer = std::ranges::find(timers_, step, &Timer::step);
  if (timer == timers_.end()) timer = timers_.insert(timer, {step});
  const Clock::time_point now = Clock::now();
  timer->total += now - std::exchange(lap_start_, now);
  ++timer->calls;
}

void StepTimers::Print(std::ostream& out) const {
  for (const auto& [step, total, calls] : timers_) {
    out << "warpsan: timer: " << step
        << absl::StrFormat(" %.3f ms in %d calls\n", total.count(), calls);
  }
}

}  // namespace warpsan
