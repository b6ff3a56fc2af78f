#include "host/inspect/instruction_counts.h"

#include <optional>
#include <utility>
#include <vector>

#include "host/cubin/flow/control_flow.h"
#include "host/cubin/flow/data_flow.h"
#include "host/cubin/infer/sync_instructions.h"

namespace warpsan {
namespace {

using enum Opcode;

std::optional<AccessClass> ClassOf(const MachineInstruction& instruction, Strength strength) {
  const Opcode opcode = instruction.opcode();
  if (opcode == kLdsm || opcode == kStsm) {
    const AccessKind kind = opcode == kLdsm ? AccessKind::kLoad : AccessKind::kStore;
    return AccessClass{AddressSpace::kShared, kind, Strength::kWeak};
  }
  const AccessKind kind = instruction.access();
  if (kind == AccessKind::kNone || instruction.UsesMbarrier()) return std::nullopt;
  return AccessClass{instruction.space(),
                     kind == AccessKind::kCompareAndSwap ? AccessKind::kAtomic : kind, strength};
}

class Counter {
 public:
  Counter(const Cubin& cubin, const CubinFunction& function)
      : function_(function), code_(Decode(function.code, cubin.architecture())) {}

  InstructionCounts Count(const FunctionScan& scan) && {
    for (int i = 0; i < std::ssize(code_); ++i) {
      if (const std::optional<AccessClass> access =
              ClassOf(code_[i], scan.instructions[i].traits.strength)) {
        ++counts_.accesses[*access];
      } else {
        CountOther(i);
      }
    }
    return std::move(counts_);
  }

 private:
  void CountOther(int index) {
    const MachineInstruction& instruction = code_[index];
    switch (instruction.opcode()) {
      case kBar:
        if (instruction.IsBarrierArrive()) {
          ++counts_.barrier_arrives;
        } else {
          ++(IsOfWholeBlock(index) ? counts_.block_barriers : counts_.named_barriers);
        }
        break;
      case kMembar:
        if (instruction.fence_scope() == FenceScope::kBlock) {
          if (!OpensWiderFence(index)) ++counts_.block_fences;
        } else if (!IsDebuggersFence(code_, index)) {
          ++counts_.device_fences;
        }
        break;
      case kFence:
        ++counts_.proxy_fences;
        break;
      case kUtmaldg:
      case kUtmastg:
      case kUtmaredg:
        ++counts_.tensor_copies;
        break;
      case kAcqbulk:
      case kPreexit:
        ++counts_.dependent_launch;
        break;
      default:
        if (instruction.IsAcquire()) ++counts_.acquires;
    }
  }

  // From sm_90 on, the compiler may spell a wider fence with one at block scope in front.
  bool OpensWiderFence(int index) const {
    if (index + 1 == std::ssize(code_)) return false;
    const MachineInstruction& next = code_[index + 1];
    return next.opcode() == kMembar && next.fence_scope() == FenceScope::kDevice &&
           next.Field(kGuard, 4) == code_[index].Field(kGuard, 4);
  }

  // Few functions need their data flow, which costs more than all the counting.
  bool IsOfWholeBlock(int index) {
    if (!code_[index].HasBarrierCountInRegister()) return code_[index].barrier_thread_count() == 0;
    if (!flow_.has_value()) flow_.emplace(control_.emplace(code_, EntriesOf(function_)));
    return ThreadCountOf(*flow_, index) == 0U;
  }

  const CubinFunction& function_;
  std::vector<MachineInstruction> code_;
  std::optional<ControlFlow> control_;
  std::optional<DataFlow> flow_;
  InstructionCounts counts_;
};

}  // namespace

void InstructionCounts::Add(const InstructionCounts& other) {
  for (const auto& [access, count] : other.accesses) accesses[access] += count;
  block_barriers += other.block_barriers;
  named_barriers += other.named_barriers;
  barrier_arrives += other.barrier_arrives;
  block_fences += other.block_fences;
  device_fences += other.device_fences;
  acquires += other.acquires;
  proxy_fences += other.proxy_fences;
  tensor_copies += other.tensor_copies;
  dependent_launch += other.dependent_launch;
}

InstructionCounts CountInstructions(const Cubin& cubin, const CubinFunction& function,
                                    const FunctionScan& scan) {
  return Counter(cubin, function).Count(scan);
}

}  // namespace warpsan
