// What the calls in one code section do. With -G even atomicCAS and __nanosleep are calls.

#ifndef WARPSAN_HOST_CUBIN_FLOW_CALLEES_H_
#define WARPSAN_HOST_CUBIN_FLOW_CALLEES_H_

#include <map>
#include <optional>

#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/control_flow.h"

namespace warpsan {

// Whether the instruction may change memory that other threads see, or wait at a barrier.
bool StoresOrWaits(const MachineInstruction& instruction);

struct CallEffects {
  bool stores_or_waits = true;
  // Set if the callee is atomicCAS or a thin wrapper, with the expected value as second argument.
  std::optional<Strength> compare_and_swap;
};

class Callees {
 public:
  // The arguments must outlive this.
  Callees(const Cubin& cubin, const CubinFunction& caller, const ControlFlow& flow);

  // For a real call. Of an unknown callee the worst is assumed.
  CallEffects EffectsAt(int index);

 private:
  CallEffects EffectsOf(const CubinFunction& function, int depth);
  CallEffects EffectsOfEmbedded(int entry) const;

  const Cubin& cubin_;
  const ControlFlow& flow_;
  std::map<uint64_t, const CubinFunction*> by_offset_;
  std::map<const CubinFunction*, CallEffects> known_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_CALLEES_H_
