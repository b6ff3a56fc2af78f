// A register's value as a sum of multiples of values that are not looked into, modulo 2^32.

#ifndef WARPSAN_HOST_CUBIN_FLOW_AFFINE_VALUES_H_
#define WARPSAN_HOST_CUBIN_FLOW_AFFINE_VALUES_H_

#include <cstdint>
#include <map>
#include <optional>

#include "host/cubin/decode/computation.h"
#include "host/cubin/flow/conditions.h"
#include "host/cubin/flow/definitions.h"

namespace warpsan {

struct Affine {
  // Adds `factor` times the other.
  Affine& Add(const Affine& other, uint32_t factor = 1);

  friend bool operator==(const Affine&, const Affine&) = default;

  uint32_t constant = 0;
  std::map<Definition, uint32_t> factors;  // None is 0.
};

// For a thread that executes one given instruction, and so passes its guard. The work of one object
// is bounded.
class AffineValues {
 public:
  // `definitions` must outlive this.
  AffineValues(Definitions& definitions, int executed);

  // Nothing if the source is not known.
  std::optional<Affine> ValueOf(const Source& source, int reader);

  // Whether the literal holds there, if the guard tells.
  std::optional<bool> Holds(Literal literal, int reader);
  // Whether the thread, or for a uniform instruction its warp, passes that instruction's guard.
  std::optional<bool> Passes(int index);

  // Where the guard got its value, if there is one.
  const std::optional<Definition>& guard() const { return guard_; }

 private:
  Affine Evaluate(const Definition& value);
  std::optional<Affine> Compute(const Definition& value);
  bool IsThreadsTurn(int index);

  Definitions& definitions_;
  absl::Span<const MachineInstruction> code_;
  std::optional<Definition> guard_;
  bool guard_truth_ = true;
  std::map<Definition, Affine> known_;
  int steps_left_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_AFFINE_VALUES_H_
