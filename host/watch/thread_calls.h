// Numbers the program's threads, and tells when one starts or joins another.

#ifndef WARPSAN_HOST_WATCH_THREAD_CALLS_H_
#define WARPSAN_HOST_WATCH_THREAD_CALLS_H_

#include <cstdint>
#include <functional>

#include "host/base/range_set.h"
#include "host/events/steps.h"

namespace warpsan {

// From 1, and never used again.
uint64_t ThisThreadsNumber();

// Call it once, while the library starts. `tell` runs in the thread that starts or joins. Threads
// that the code in `ignored` starts are left out.
void WrapThreadCalls(std::function<void(const ThreadMet&)> tell, AddressRange ignored);

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_THREAD_CALLS_H_
