// From a record's pc to what the machine code says of its instruction.

#ifndef WARPSAN_SHADOW_TRACE_CODE_MAP_H_
#define WARPSAN_SHADOW_TRACE_CODE_MAP_H_

#include <cstdint>

#include "shadow/trace/index_sets.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

// Where one function was loaded.
struct CodeRange {
  uint32_t pc;  // As CompactPc gives it.
  uint32_t instructions;
  CodeIndex first;
};

struct CodeMap {
  // The function of the launch that holds `pc`, or null.
  WARPSAN_HD const CodeRange* RangeOf(const LaunchDescription& launch, uint32_t pc) const {
    if (launch.range_count == 0) return nullptr;
    const CodeRange* range = ranges + launch.first_range;
    for (uint32_t count = launch.range_count; count > 1; count -= count / 2) {
      if (range[count / 2].pc <= pc) range += count / 2;
    }
    return pc - range->pc < range->instructions ? range : nullptr;
  }

  WARPSAN_HD CodeIndex Find(const LaunchDescription& launch, uint32_t pc) const {
    const CodeRange* range = RangeOf(launch, pc);
    return range != nullptr ? range->first + (pc - range->pc) : kNoCode;
  }

  WARPSAN_HD Roles RolesOf(CodeIndex code) const {
    return code != kNoCode ? instructions[code].roles : Roles{};
  }

  // A bit for each byte of an access that the source asks for in that thread.
  WARPSAN_HD uint16_t BytesUsedBy(CodeIndex code, uint32_t thread_x) const {
    const uint32_t entry = instructions[code].users;
    uint16_t bytes = 0xFFFF;
    for (int word = 0; entry != Instruction::kAllUsers && word < 4; ++word) {
      if (!users[entry].of_word[word].Contains(thread_x)) bytes &= ~(15 << 4 * word);
    }
    return bytes;
  }

  // The function of the launch's own that the instruction at `pc` calls, or kNoCode. A relative
  // call's target is given as an offset in the caller's code.
  WARPSAN_HD CodeIndex CalleeOf(const LaunchDescription& launch, uint32_t pc,
                                uint32_t target) const {
    const CodeRange* caller = RangeOf(launch, pc);
    if (caller == nullptr) return kNoCode;
    const CodeIndex callee =
        target < caller->instructions ? caller->first + target : Find(launch, target);
    return callee != kNoCode && instructions[callee].roles.function_entry ? callee : kNoCode;
  }

  const CodeRange* ranges;
  const Instruction* instructions;  // By CodeIndex.
  const UnrecordedStep* steps;
  const Users* users;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_CODE_MAP_H_
