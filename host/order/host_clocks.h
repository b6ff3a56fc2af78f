// What the host has waited for. Its threads count as one, as what orders those cannot be seen. Once
// they are told apart, each has a clock of its own too.

#ifndef WARPSAN_HOST_ORDER_HOST_CLOCKS_H_
#define WARPSAN_HOST_ORDER_HOST_CLOCKS_H_

#include <cstdint>
#include <map>
#include <memory>

#include "host/events/steps.h"
#include "host/order/clock.h"

namespace warpsan {

// Operations share these clocks, so each is a new object whenever it has learnt something. Each
// knows all that the one above it does.
class HostClocks {
 public:
  using Clock = std::shared_ptr<const OrderClock>;

  const Clock& of_every_thread() const { return common_; }
  const Clock& of_this_thread() const { return threads_.at(running_); }
  const Clock& of_any_thread() const { return merged_; }
  // With the waits that today's driver makes, and CUDA does not promise.
  const Clock& implicit() const { return implicit_; }

  bool has_several_threads() const { return threads_.size() > 1; }

  void Learn(const OrderClock& past);
  void LearnImplicitly(const OrderClock& past);

  void On(const ThreadChanged& step);
  void On(const ThreadMet& step);

 private:
  void FindCommon();

  Clock common_ = std::make_shared<OrderClock>();
  Clock merged_ = common_;
  Clock implicit_ = common_;
  uint64_t running_ = 0;  // 0 until threads are told apart.
  std::map<uint64_t, Clock> threads_ = {{0, common_}};
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_HOST_CLOCKS_H_
