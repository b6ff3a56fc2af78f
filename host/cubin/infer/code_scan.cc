#include "host/cubin/infer/code_scan.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/flow/callees.h"
#include "host/cubin/flow/control_flow.h"
#include "host/cubin/flow/data_flow.h"
#include "host/cubin/flow/thread_conditions.h"
#include "host/cubin/infer/group_waits.h"
#include "host/cubin/infer/loop_idioms.h"
#include "host/cubin/infer/mbarriers.h"
#include "host/cubin/infer/poll_delays.h"
#include "host/cubin/infer/signal_roles.h"
#include "host/cubin/infer/speculated_loads.h"
#include "host/cubin/infer/sync_instructions.h"
#include "host/cubin/infer/unrecorded_steps.h"

namespace warpsan {
namespace {

std::set<int> RelocatedIn(const Cubin& cubin, const CubinFunction& function) {
  const ElfFile& elf = cubin.elf();
  std::set<int> indices;
  for (const ElfRelocation& relocation : elf.RelocationsOf(elf.sections()[function.section]))
    indices.insert(static_cast<int>(relocation.offset / kInstructionBytes));
  return indices;
}

using enum Opcode;

void SortDistinct(std::vector<uint32_t>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

void NoteBarrier(DataFlow& flow, int index, CodeFeatures& features) {
  if (flow.control().code()[index].IsBarrierArrive()) {
    features.arrival_barriers |= BarriersOf(flow, index);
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
  features.async_mma |= instruction.IsWgmma();
  features.tensor_copy |= instruction.IsTensorCopy();
  features.unknown_instructions |= instruction.IsUnknown();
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
      features.bulk_copy = true;
      break;
    case kStas:
    case kRedas:
      features.async_store = true;
      break;
    case kUtcatomsws:
    case kUtcshift:
    case kUtccp:
    case kUtcbar:
    case kUtcmma:
    case kSttm:
    case kLdtm:
      features.tensor_memory = true;
      break;
    case kUmemsets:
      features.bulk_fill = true;
      break;
    case kUgetnextworkid:
      features.launch_control = true;
      break;
    default:
      break;
  }
}

// Machine code has no strong shared loads and stores, spells system scope as it does volatile, and
// a hint such as that of __ldcg as it does a relaxed access.
Strength StrengthOf(const MachineInstruction& instruction, const PtxStrengths& ptx,
                    CodeAddress address) {
  if (instruction.access() != AccessKind::kLoad && instruction.access() != AccessKind::kStore)
    return instruction.strength();
  const std::optional<Strength> told = ptx.At(address);
  if (instruction.space() == AddressSpace::kShared) return told.value_or(Strength::kWeak);
  const Strength encoded = instruction.strength();
  const bool is_atomic = encoded == Strength::kVolatile && told == Strength::kDevice;
  return is_atomic || told == Strength::kWeak ? *told : encoded;
}

// Where lanes may have diverged, WARPSYNC.COLLECTIVE and ENDCOLLECTIVE enclose one instruction. For
// a __syncwarp that is a NOP.
void MarkGathering(absl::Span<const MachineInstruction> code, int end,
                   absl::Span<Instruction> instructions) {
  if (end < 2) return;
  const Opcode enclosed = code[end - 1].opcode();
  if (enclosed == kShfl || enclosed == kVote || enclosed == kMatch || enclosed == kRedux) {
    for (Instruction& part : instructions.subspan(end - 2, 3)) part.roles.gathers_lanes = true;
  }
}

void NoteRoles(absl::Span<const MachineInstruction> code,
               absl::Span<const Instruction> instructions, CodeFeatures& features) {
  bool has_seed = false;
  bool retries_swap = false;
  for (size_t i = 0; i < code.size(); ++i) {
    const InstructionTraits traits = instructions[i].traits;
    const Roles roles = instructions[i].roles;
    const bool is_load = code[i].access() == AccessKind::kLoad;
    features.signals |= roles.signals;
    features.observes |= roles.observes;
    if (traits.in_cas_loop) {
      (is_load ? has_seed : retries_swap) = true;
    } else {
      features.waits |= roles.observes && (traits.polled || !is_load);
    }
  }
  // A swap that nothing seeds takes a lock. The others make up an atomic that the GPU lacks.
  features.waits |= retries_swap && !has_seed;
}

void NoteCallee(std::string_view name, CodeFeatures& features) {
  features.device_heap |= name == "malloc" || name == "free" ||
                          name == "__nv_aligned_device_malloc" || name == "__cudaCDP2Malloc" ||
                          name == "__cudaCDP2Free";
  features.device_launch |= name.starts_with("__cudaCDP2Launch") ||
                            name.starts_with("cudaLaunchDevice") || name == "cudaGraphLaunch";
}

// Where the address is computed under a guard, the other lanes of the warp report any address.
ThreadSet InitializersOf(DataFlow& flow, int callback, const Mbarriers::GuardedInit& init) {
  const auto passing = [&](int index) {
    const std::optional<Literal> guard = GuardOf(flow.control().code()[index]);
    return guard ? ThreadsWhere(flow, index, *guard) : ThreadSet();
  };
  const std::vector<int> writers =
      init.address ? flow.WritersOf(*init.address, callback).inside : std::vector<int>();
  const auto last = std::ranges::lower_bound(writers, callback);
  return passing(init.instruction) & (last != writers.begin() ? passing(last[-1]) : ThreadSet());
}

// The threads that the program has make the instruction's access.
Users FindUsers(DataFlow& flow, const Mbarriers& mbarriers, int index, FunctionScan& scan) {
  Instruction& instruction = scan.instructions[index];
  if (flow.control().code()[index].access() == AccessKind::kLoad && !instruction.roles.observes) {
    const LoadUse use = UseOfLoad(flow, index);
    if (use.may_be_dropped) scan.droppable_loads.push_back(index);
    return use.users;
  }
  ThreadSet threads;
  if (instruction.roles.for_warp) threads = RunnersOf(flow, index).threads;
  if (const std::optional<Mbarriers::GuardedInit> init = mbarriers.GuardedInitAt(index)) {
    threads = InitializersOf(flow, index, *init);
    instruction.traits.guessed = IsAll(threads);
  }
  return {{threads, threads, threads, threads}};
}

void AddUsers(DataFlow& flow, const Mbarriers& mbarriers, int index, FunctionScan& scan) {
  const Users users = FindUsers(flow, mbarriers, index, scan);
  if (users == Users()) return;
  if (scan.users.empty() || scan.users.back() != users) scan.users.push_back(users);
  scan.instructions[index].users = scan.users.size() - 1;
}

void NoteUnseen(const MachineInstruction& instruction, CodeFeatures& features) {
  features.unseen_textures |= instruction.FetchesTexture();
  features.unseen_surfaces |= instruction.UsesSurface();
  features.unseen_constants |= instruction.ReadsConstantVariable();
}

FunctionScan Scan(const Cubin& cubin, const CubinFunction& function, bool has_beacons,
                  bool finds_users) {
  FunctionScan scan;
  scan.instructions.resize(function.code.size() / kInstructionBytes);
  const absl::Span<Instruction> instructions = absl::MakeSpan(scan.instructions);
  const int size = static_cast<int>(instructions.size());
  std::vector<int> entries = EntriesOf(function);
  for (const int entry : entries) {
    if (entry < size) instructions[entry].roles.function_entry = true;
  }
  if (!IsKnownArchitecture(cubin.architecture())) {
    scan.features.unknown_architecture = true;
    return scan;
  }

  const std::vector<MachineInstruction> code = Decode(function.code, cubin.architecture());
  const ControlFlow control(code, std::move(entries));
  DataFlow flow(control);
  for (int i = 0; i < size; ++i) {
    InstructionTraits& traits = instructions[i].traits;
    traits.strength =
        StrengthOf(code[i], cubin.ptx_strengths(), {function.section, i * kInstructionBytes});
    traits.hides_value = code[i].opcode() == kStsm && !has_beacons;
    instructions[i].is_read_only = code[i].IsReadOnlyLoad() || code[i].FetchesTexture();
    if (!has_beacons) NoteUnseen(code[i], scan.features);
    if (code[i].IsPartialCopy()) instructions[i].used_bytes = 1;
    if (code[i].opcode() == kEndCollective) MarkGathering(code, i, instructions);
    NoteInstruction(flow, i, scan.features);
  }
  SortDistinct(scan.features.barrier_thread_counts);
  for (const ElfSymbol* callee : function.callees) NoteCallee(callee->name, scan.features);

  const Mbarriers mbarriers(function, code, has_beacons);
  scan.features.mbarrier = mbarriers.used();
  scan.features.hidden_mbarriers = mbarriers.hidden();
  scan.features.lacks_beacons =
      !has_beacons && (mbarriers.used() || scan.features.tensor_copy || scan.features.async_mma);

  Callees callees(cubin, function, control);
  MarkCompareAndSwapLoops(flow, callees, instructions);
  MarkPolls(flow, callees, instructions);
  AssignRoles(flow, instructions);
  MarkGroupWaits(function, control, instructions);
  scan.polls = FindRepeatedPolls(control, instructions);
  const std::set<int> relocated = RelocatedIn(cubin, function);
  scan.checkpoints = EndReadsBeforeDelays(
      control, function.is_kernel, [&](int i) { return has_beacons && !relocated.contains(i); },
      instructions);
  scan.steps = FindUnrecordedSteps(flow, mbarriers, scan.polls, instructions, scan.checkpoints);
  if (!cubin.ptx_strengths().has_ptx()) GuessSharedFlags(code, scan.steps, instructions);
  NoteRoles(code, instructions, scan.features);
  for (int i = 0; i < size && finds_users; ++i) {
    if (code[i].access() != AccessKind::kNone || mbarriers.GuardedInitAt(i))
      AddUsers(flow, mbarriers, i, scan);
  }
  return scan;
}

}  // namespace

void CodeFeatures::Merge(const CodeFeatures& other) {
  if (&other == this) return;
  for (bool CodeFeatures::*flag : {&CodeFeatures::block_fence,
                                   &CodeFeatures::device_fence,
                                   &CodeFeatures::signals,
                                   &CodeFeatures::observes,
                                   &CodeFeatures::waits,
                                   &CodeFeatures::barrier_count_in_register,
                                   &CodeFeatures::mbarrier,
                                   &CodeFeatures::hidden_mbarriers,
                                   &CodeFeatures::cluster,
                                   &CodeFeatures::async_copy,
                                   &CodeFeatures::bulk_copy,
                                   &CodeFeatures::async_store,
                                   &CodeFeatures::tensor_copy,
                                   &CodeFeatures::async_mma,
                                   &CodeFeatures::lacks_beacons,
                                   &CodeFeatures::tensor_memory,
                                   &CodeFeatures::bulk_fill,
                                   &CodeFeatures::launch_control,
                                   &CodeFeatures::unseen_textures,
                                   &CodeFeatures::unseen_surfaces,
                                   &CodeFeatures::unseen_constants,
                                   &CodeFeatures::unknown_instructions,
                                   &CodeFeatures::device_heap,
                                   &CodeFeatures::device_launch,
                                   &CodeFeatures::unknown_architecture}) {
    this->*flag |= other.*flag;
  }
  arrival_barriers |= other.arrival_barriers;
  barrier_thread_counts.insert(barrier_thread_counts.end(), other.barrier_thread_counts.begin(),
                               other.barrier_thread_counts.end());
  SortDistinct(barrier_thread_counts);
}

FunctionScan ScanFunction(const Cubin& cubin, const CubinFunction& function, bool has_beacons) {
  return Scan(cubin, function, has_beacons, /*finds_users=*/true);
}

FunctionScan ScanSynchronization(const Cubin& cubin, const CubinFunction& function,
                                 bool has_beacons) {
  return Scan(cubin, function, has_beacons, /*finds_users=*/false);
}

}  // namespace warpsan
