// Where the indirect branches of a switch lead, by the list that the compiler leaves in .nv.info.

#ifndef WARPSAN_HOST_CUBIN_FLOW_JUMP_TABLES_H_
#define WARPSAN_HOST_CUBIN_FLOW_JUMP_TABLES_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

// The targets of each branch. All are indices of the function's instructions.
using JumpTables = absl::flat_hash_map<int, std::vector<int>>;

// Leaves out a table that is cut short, or that points outside the code.
JumpTables FindJumpTables(const CubinFunction& function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_JUMP_TABLES_H_
