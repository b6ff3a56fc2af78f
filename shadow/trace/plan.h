// How one launch is analysed. The host derives this once, and every stage only reads it.

#ifndef WARPSAN_SHADOW_TRACE_PLAN_H_
#define WARPSAN_SHADOW_TRACE_PLAN_H_

#include <array>
#include <cstdint>

#include "shadow/trace/optimizations.h"
#include "shadow/trace/protocols.h"

namespace warpsan {

// Which workers take a launch, by what can order its accesses. Each follows all that those before
// it do, and is compiled on its own, so a simple kernel pays for nothing that it lacks.
enum class Variant : uint8_t { kBarriers, kSignals, kPipelines };
inline constexpr std::array kVariants = {Variant::kBarriers, Variant::kSignals,
                                         Variant::kPipelines};

// Calls a function template with the variant as its argument.
template <typename Function>
auto WithVariant(Variant variant, Function function) {
  if (variant == Variant::kBarriers) return function.template operator()<Variant::kBarriers>();
  if (variant == Variant::kSignals) return function.template operator()<Variant::kSignals>();
  return function.template operator()<Variant::kPipelines>();
}

struct Plan {
  static Plan For(const Protocols& protocols, Optimizations allowed) {
    using enum Optimization;
    const Variant variant = protocols.pipelined()     ? Variant::kPipelines
                            : protocols.track_signals ? Variant::kSignals
                                                      : Variant::kBarriers;
    const bool has_epochs =
        variant != Variant::kPipelines || (protocols.has_only_groups() && allowed.Has(kGroupSieve));
    if (variant != Variant::kSignals) allowed.Disable(kMuting);
    // Only a worker's witnesses come in order with the allocations.
    if (protocols.reuses_heap) allowed.Disable(kInsertion);
    // Blocks that order each other have to be analysed in that order.
    if (!has_epochs || protocols.order_blocks) allowed.Disable(kDeferral);
    // So have those whose accesses may conflict, and only the global sieve can rule that out.
    if (variant != Variant::kBarriers && !allowed.Has(kGlobalSieve)) allowed.Disable(kDeferral);
    if (variant == Variant::kPipelines || protocols.order_blocks) allowed.Disable(kEarlyDrain);
    return {variant, has_epochs, allowed};
  }

  WARPSAN_HD bool follows_signals() const { return variant != Variant::kBarriers; }
  WARPSAN_HD bool Uses(Optimization one) const { return optimizations.Has(one); }

  Variant variant = Variant::kBarriers;
  bool is_sifted =
      false;  // The sieve can tell its barrier epochs, and so looks at all its records.
  Optimizations optimizations;  // Those that are switched on and suit it.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_PLAN_H_
