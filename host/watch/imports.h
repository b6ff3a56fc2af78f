// Sends the program's calls of some functions of the C library to wrappers, by rewriting the tables
// through which its modules import them. The injected library is loaded too late to define them.

#ifndef WARPSAN_HOST_WATCH_IMPORTS_H_
#define WARPSAN_HOST_WATCH_IMPORTS_H_

#include <cstdint>

#include "host/base/range_set.h"

namespace warpsan {

// Returns the function that the wrapper has to call. This takes the loader's lock, so call it while
// the library starts. `name` must last.
void* WrapImport(const char* name, void* wrapper);

template <typename Function>
Function* WrapImport(const char* name, Function* wrapper) {
  return reinterpret_cast<Function*>(WrapImport(name, reinterpret_cast<void*>(wrapper)));
}

// Puts the wrappers in place in each module but this one. For any thread. It costs little unless a
// module has been loaded since.
void RewriteImports();

// From now on, dlsym first rewrites the imports. It is how a program enters a module that it has
// loaded. Call this while the library starts.
void FollowLoadedModules();

// The addresses of the module that holds this one. Empty if there is none.
AddressRange ModuleAround(const void* address);

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_IMPORTS_H_
