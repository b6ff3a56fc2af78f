// The functions that a host ELF file defines and imports. Names point into the Elf.

#ifndef WARPSAN_HOST_STACKS_ELF_SYMBOLS_H_
#define WARPSAN_HOST_STACKS_ELF_SYMBOLS_H_

#include <libelf.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/stacks/range_index.h"

namespace warpsan {

using FunctionIndex = RangeIndex<const char*>;

// From the symbol table and the dynamic one.
FunctionIndex ReadFunctions(Elf* elf);

// Where the function is defined, and the slots that the loader fills with its address.
std::vector<uint64_t> FindDefinitionsAndSlots(Elf* elf, std::string_view name);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_ELF_SYMBOLS_H_
