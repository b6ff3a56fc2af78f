// Shares SIGSEGV and SIGTRAP with the program. Our handler sees each first, and the program's own
// handlers get the rest as they would have. No thread may block the two, as a fault would then end
// the process.

#ifndef WARPSAN_HOST_WATCH_FAULT_SIGNALS_H_
#define WARPSAN_HOST_WATCH_FAULT_SIGNALS_H_

#include <ucontext.h>

#include <csignal>

namespace warpsan {

// Returns whether the signal was ours. It runs with all other signals blocked.
using FaultHandler = bool (*)(int signal, const siginfo_t& info, ucontext_t& context);

// Wraps the functions that set handlers and masks. Call it once, while the library starts.
void PrepareFaultSignals(FaultHandler handler);

// Puts our handler in front, unless it is there. For one thread at a time.
void TakeFaultSignals();

// For a thread that may have blocked them before that was wrapped.
void UnblockFaultSignals();

// The program's stack for signals may be small. So this calls `work` on the stack that the signal
// has interrupted.
void CallOnInterruptedStack(const ucontext_t& context, void (*work)(void*), void* argument);

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_FAULT_SIGNALS_H_
