#include "host/cubin/code_scan.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "host/cubin/callees.h"
#include "host/cubin/control_flow.h"
#include "host/cubin/data_flow.h"
#include "host/cubin/loop_idioms.h"
#include "host/cubin/machine_instruction.h"
#include "host/cubin/speculated_loads.h"

namespace warpsan {
namespace {

using enum Opcode;

void SortDistinct(std::vector<uint32_t>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// With -G every EXIT follows a MEMBAR.SC.VC, which is there for the debugger.
bool IsDebuggersFence(absl::Span<const MachineInstruction> code, int index) {
  if (code[index].fence_scope() != FenceScope::kVirtualChannel) return false;
  for (const MachineInstruction& next : code.subspan(index + 1, 4)) {
    if (next.opcode() != kErrbar) return next.opcode() == kExit;
  }
  return false;
}

// A barrier that may be reached divergently takes even a constant count from a register.
std::optional<uint32_t> ThreadCountOf(DataFlow& flow, int index) {
  const MachineInstruction& barrier = flow.control().code()[index];
  if (!barrier.HasBarrierCountInRegister()) return barrier.barrier_thread_count();
  const Place count = Place::Register(static_cast<int>(barrier.Field(32, 8)));
  if (!barrier.PacksBarrierIndexAndCount()) return flow.ConstantIn(count, index);

  // LOP3 packed, count << 16, 0xf, index, 0xf8 gives `count << 16 | (0xf & index)`.
  const Writers writers = flow.WritersOf(count, index);
  if (writers.outside || writers.inside.size() != 1) return std::nullopt;
  const MachineInstruction& pack = flow.control().code()[writers.inside.front()];
  if (pack.opcode() != kLop3 || pack.form() != 4 || pack.Field(32, 32) != 0xf ||
      pack.Field(72, 8) != 0xf8) {
    return std::nullopt;
  }
  const std::optional<uint32_t> shifted =
      flow.ConstantIn(Place::Register(static_cast<int>(pack.Field(24, 8))), writers.inside.front());
  return shifted ? std::optional(*shifted >> 16) : std::nullopt;
}

void NoteBarrier(DataFlow& flow, int index, CodeFeatures& features) {
  if (flow.control().code()[index].IsBarrierArrive()) {
    features.barrier_arrive = true;
    return;
  }
  const std::optional<uint32_t> count = ThreadCountOf(flow, index);
  if (!count) {
    features.barrier_count_in_register = true;
  } else if (*count != 0) {
    features.barrier_thread_counts.push_back(*count);
  }
}

void NoteInstruction(DataFlow& flow, int index, CodeFeatures& features) {
  const absl::Span<const MachineInstruction> code = flow.control().code();
  const MachineInstruction& instruction = code[index];
  features.mbarrier |= instruction.UsesMbarrier();
  features.surface_write |= instruction.WritesSurface();
  switch (instruction.opcode()) {
    case kMembar:
      if (instruction.fence_scope() == FenceScope::kBlock) {
        features.block_fence = true;
      } else if (!IsDebuggersFence(code, index)) {
        features.device_fence = true;
      }
      break;
    case kBar:
      NoteBarrier(flow, index, features);
      break;
    case kUcgabar:
      features.cluster = true;
      break;
    case kLdgsts:
      features.async_copy = true;
      break;
    case kUblkcp:
    case kUblkred:
    case kUtmaldg:
    case kUtmastg:
    case kUtmaredg:
    case kStas:
    case kRedas:
      features.bulk_copy = true;
      break;
    case kHgmma:
    case kIgmma:
    case kBgmma:
    case kQgmma:
    case kUtcmma:
    case kUtccp:
      features.async_mma = true;
      break;
    default:
      break;
  }
}

// Machine code has no strong shared loads and stores, and spells system scope as it does volatile.
Strength StrengthOf(const MachineInstruction& instruction, const PtxStrengths& ptx,
                    CodeAddress address) {
  if (instruction.opcode() == kLds || instruction.opcode() == kSts) return ptx.At(address);
  const Strength encoded = instruction.strength();
  const bool is_atomic = encoded == Strength::kVolatile && ptx.At(address) == Strength::kDevice;
  return is_atomic ? Strength::kDevice : encoded;
}

// Where lanes may have diverged, WARPSYNC.COLLECTIVE and ENDCOLLECTIVE enclose one instruction. For
// a __syncwarp that is a NOP.
void MarkGathering(absl::Span<const MachineInstruction> code, int end,
                   absl::Span<InstructionTraits> traits) {
  if (end < 2) return;
  const Opcode enclosed = code[end - 1].opcode();
  if (enclosed == kShfl || enclosed == kVote || enclosed == kMatch || enclosed == kRedux) {
    for (InstructionTraits& part : traits.subspan(end - 2, 3)) part.gathers_lanes = true;
  }
}

void NoteCallee(std::string_view name, CodeFeatures& features) {
  features.device_heap |= name == "malloc" || name == "free" ||
                          name == "__nv_aligned_device_malloc" || name == "__cudaCDP2Malloc" ||
                          name == "__cudaCDP2Free";
  features.device_launch |= name.starts_with("__cudaCDP2Launch") ||
                            name.starts_with("cudaLaunchDevice") || name == "cudaGraphLaunch";
}

}  // namespace

void CodeFeatures::Merge(const CodeFeatures& other) {
  if (&other == this) return;
  for (bool CodeFeatures::*flag :
       {&CodeFeatures::block_fence, &CodeFeatures::device_fence, &CodeFeatures::barrier_arrive,
        &CodeFeatures::barrier_count_in_register, &CodeFeatures::mbarrier, &CodeFeatures::cluster,
        &CodeFeatures::polls_shared_memory, &CodeFeatures::async_copy, &CodeFeatures::bulk_copy,
        &CodeFeatures::async_mma, &CodeFeatures::surface_write, &CodeFeatures::device_heap,
        &CodeFeatures::device_launch, &CodeFeatures::unknown_architecture}) {
    this->*flag |= other.*flag;
  }
  barrier_thread_counts.insert(barrier_thread_counts.end(), other.barrier_thread_counts.begin(),
                               other.barrier_thread_counts.end());
  SortDistinct(barrier_thread_counts);
}

FunctionScan ScanFunction(const Cubin& cubin, const CubinFunction& function) {
  FunctionScan scan;
  scan.traits.resize(function.code.size() / kInstructionBytes);
  const int size = static_cast<int>(scan.traits.size());
  std::vector<int> entries = {0};
  for (const CodeSymbol& symbol : function.embedded) {
    entries.push_back(static_cast<int>(symbol.offset / kInstructionBytes));
  }
  for (const int entry : entries) {
    if (entry < size) scan.traits[entry].function_entry = true;
  }
  if (!IsKnownArchitecture(cubin.architecture())) {
    scan.features.unknown_architecture = true;
    return scan;
  }

  const std::vector<MachineInstruction> code = Decode(function.code, cubin.architecture());
  const ControlFlow control(code, std::move(entries));
  DataFlow flow(control);
  for (int i = 0; i < size; ++i) {
    scan.traits[i].strength =
        StrengthOf(code[i], cubin.ptx_strengths(), {function.section, i * kInstructionBytes});
    scan.traits[i].hides_value = code[i].opcode() == kStsm;
    if (code[i].opcode() == kEndCollective) MarkGathering(code, i, absl::MakeSpan(scan.traits));
    NoteInstruction(flow, i, scan.features);
  }
  SortDistinct(scan.features.barrier_thread_counts);
  for (const ElfSymbol* callee : function.callees) NoteCallee(callee->name, scan.features);

  Callees callees(cubin, function, control);
  MarkCompareAndSwapLoops(flow, callees, absl::MakeSpan(scan.traits));
  MarkPolls(flow, callees, absl::MakeSpan(scan.traits));
  for (int i = 0; i < size; ++i) {
    scan.features.polls_shared_memory |=
        scan.traits[i].polled && code[i].space() != AddressSpace::kGlobal;
    if (code[i].access() != AccessKind::kLoad || scan.traits[i].strength != Strength::kWeak)
      continue;
    if (const ThreadSet users = UsersOfLoad(flow, i); !users.is_all()) {
      scan.speculated_loads[i] = users;
    }
  }
  return scan;
}

}  // namespace warpsan
