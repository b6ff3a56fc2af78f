// What the dynamic loader has mapped into this process.
//
// A thread inside dlopen holds the loader's main lock while it runs constructors, and these may
// wait for a lock of the driver that our caller holds. So nothing here takes that lock, as dladdr
// would.

#ifndef WARPSAN_HOST_STACKS_LOADED_MODULES_H_
#define WARPSAN_HOST_STACKS_LOADED_MODULES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "host/stacks/host_stack.h"

namespace warpsan {

// Rises whenever a library is unloaded, after which another may take its addresses.
uint64_t CountUnloads();

// The addresses must be on the calling thread's stack, which keeps their modules loaded.
std::vector<CapturedFrame> LocateInModules(std::span<const uintptr_t> return_addresses);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_LOADED_MODULES_H_
