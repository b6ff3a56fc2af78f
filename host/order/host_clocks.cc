#include "host/order/host_clocks.h"

#include <ranges>
#include <utility>

namespace warpsan {
namespace {

void LearnInCopy(HostClocks::Clock& clock, const OrderClock& past) {
  if (clock->Knows(past)) return;
  auto copy = std::make_shared<OrderClock>(*clock);
  copy->Learn(past);
  clock = std::move(copy);
}

}  // namespace

void HostClocks::Learn(const OrderClock& past) {
  LearnInCopy(merged_, past);
  LearnInCopy(implicit_, past);
  LearnInCopy(threads_.at(running_), past);
  FindCommon();
}

void HostClocks::LearnImplicitly(const OrderClock& past) { LearnInCopy(implicit_, past); }

// A thread whose start was not seen may know anything.
void HostClocks::On(const ThreadChanged& step) {
  if (running_ == 0) threads_.clear();
  running_ = step.thread;
  threads_.try_emplace(running_, merged_);
}

void HostClocks::On(const ThreadMet& step) {
  if (step.thread == running_) return;
  if (!step.joins) {
    threads_[step.thread] = of_this_thread();
  } else if (const auto joined = threads_.extract(step.thread)) {
    Learn(*joined.mapped());
  }
}

void HostClocks::FindCommon() {
  if (!has_several_threads()) {
    common_ = of_this_thread();
    return;
  }
  OrderClock common;
  for (uint32_t timeline = 0; timeline < merged_->size(); ++timeline) {
    HostMoment least = (*merged_)[timeline];
    for (const Clock& clock : std::views::values(threads_))
      least = std::min(least, (*clock)[timeline]);
    common.Learn({timeline, least});
  }
  LearnInCopy(common_, common);
}

}  // namespace warpsan
