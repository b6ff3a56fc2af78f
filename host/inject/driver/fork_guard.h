// Keeps the Sanitizer API out of a child that the application forks.
//
// The API's exit handlers take no notice of which process they run in. In a child they use the
// parent's context, and hang or break it. They cannot be taken off the list,
// and the application's own must still run, so in the child all of the API's code becomes returns.

#ifndef WARPSAN_HOST_INJECT_DRIVER_FORK_GUARD_H_
#define WARPSAN_HOST_INJECT_DRIVER_FORK_GUARD_H_

namespace warpsan {

// `function` is one of the library's. Call it once, after the library has set itself up. Throws
// CheckError.
void DisableLibraryInChildren(const void* function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_FORK_GUARD_H_
