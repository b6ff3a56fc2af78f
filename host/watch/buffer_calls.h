// Wraps the C library's functions that hand a buffer to the kernel. On a protected page the kernel
// raises no signal, but fails the call. So the wrappers open the buffer, and note the access.

#ifndef WARPSAN_HOST_WATCH_BUFFER_CALLS_H_
#define WARPSAN_HOST_WATCH_BUFFER_CALLS_H_

namespace warpsan {

// Call it once, while the library starts. The wrappers need an AccessWatch.
void WrapBufferCalls();

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_BUFFER_CALLS_H_
