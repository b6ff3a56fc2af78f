#include "host/watch/fault_signals.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "host/watch/imports.h"

// Calls work(argument) with the stack pointer at `top`. The unwinder can pass through it.
extern "C" void WarpsanCallOnStack(void* argument, void (*work)(void*), uintptr_t top);
asm(R"(
  .pushsection .text
  .hidden WarpsanCallOnStack
  .globl WarpsanCallOnStack
  .type WarpsanCallOnStack, @function
WarpsanCallOnStack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size WarpsanCallOnStack, . - WarpsanCallOnStack
  .popsection
)");

namespace warpsan {
namespace {

using Action = struct sigaction;
using Entry = void (*)(int, siginfo_t*, void*);

// Code that has not been wrapped yet may put its handler in front of ours, and pass signals on to
// ours. We then go in front again by another entry, so that the chain has no loop.
constexpr size_t kEntries = 16;

struct Chain {
  std::array<Action, kEntries> behind;  // The program's handler, for each entry.
  std::atomic<int> front = -1;          // The entry that is installed.
};

std::array<Chain, 2> chains;
FaultHandler own_handler = nullptr;
// A child of vfork has our memory, but handlers of its own.
std::atomic<pid_t> owner = 0;
decltype(&sigaction) real_sigaction = nullptr;
decltype(&signal) real_signal = nullptr;
decltype(&sigprocmask) real_sigprocmask = nullptr;
decltype(&pthread_sigmask) real_pthread_sigmask = nullptr;

Chain& ChainOf(int signal) { return chains[signal == SIGSEGV ? 0 : 1]; }

bool IsTaken(int signal) { return (signal == SIGSEGV || signal == SIGTRAP) && owner == getpid(); }

sigset_t WithoutFaults(sigset_t signals) {
  sigdelset(&signals, SIGSEGV);
  sigdelset(&signals, SIGTRAP);
  return signals;
}

void PassOn(Action& program, int signal, siginfo_t* info, ucontext_t* context) {
  const Action action = program;
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    real_signal(signal, SIG_DFL);
    // A bad access comes again by itself.
    if (was_sent || signal == SIGTRAP) raise(signal);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) program.sa_handler = SIG_DFL;
  sigset_t mask = WithoutFaults(action.sa_mask);
  // The kernel has written only the first word of the context's set.
  for (int other = 1; other < NSIG; ++other) {
    if (sigismember(&context->uc_sigmask, other) == 1) sigaddset(&mask, other);
  }
  real_pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  action.sa_sigaction(signal, info, context);
}

template <size_t kEntry>
void Enter(int signal, siginfo_t* info, void* data) {
  auto* context = static_cast<ucontext_t*>(data);
  const int error = errno;
  const bool was_ours = info != nullptr && own_handler(signal, *info, *context);
  errno = error;
  if (!was_ours && info != nullptr) PassOn(ChainOf(signal).behind[kEntry], signal, info, context);
}

constexpr auto kEntryPoints = []<size_t... kEntry>(std::index_sequence<kEntry...>) {
  return std::array<Entry, kEntries>{Enter<kEntry>...};
}
(std::make_index_sequence<kEntries>());

void Install(int signal, int entry, const Action& program) {
  ChainOf(signal).behind[entry] = program;
  ChainOf(signal).front = entry;
  Action own{};
  own.sa_sigaction = kEntryPoints[entry];
  own.sa_flags = SA_SIGINFO | SA_NODEFER | (program.sa_flags & (SA_ONSTACK | SA_RESTART));
  sigfillset(&own.sa_mask);
  own.sa_mask = WithoutFaults(own.sa_mask);
  real_sigaction(signal, &own, nullptr);
}

void Take(int signal) {
  Action current{};
  real_sigaction(signal, nullptr, &current);
  Chain& chain = ChainOf(signal);
  for (int entry = 0; entry <= chain.front; ++entry) {
    if (current.sa_sigaction != kEntryPoints[entry]) continue;
    // A handler that is put back by signal() has lost its flags.
    if ((current.sa_flags & SA_SIGINFO) == 0) Install(signal, entry, chain.behind[entry]);
    chain.front = entry;
    return;
  }
  Install(signal, std::min<int>(chain.front + 1, kEntries - 1), current);
}

int SetAction(int signal, const Action* action, Action* old) noexcept {
  Action given = action != nullptr ? *action : Action{};
  given.sa_mask = WithoutFaults(given.sa_mask);
  if (!IsTaken(signal)) return real_sigaction(signal, action != nullptr ? &given : nullptr, old);
  Take(signal);
  Chain& chain = ChainOf(signal);
  if (old != nullptr) *old = chain.behind[chain.front];
  if (action != nullptr) Install(signal, chain.front, given);
  return 0;
}

sighandler_t SetHandler(int signal, sighandler_t handler) noexcept {
  if (!IsTaken(signal)) return real_signal(signal, handler);
  Action action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  SetAction(signal, &action, &action);
  return action.sa_handler;
}

template <auto& kReal>
int SetMask(int how, const sigset_t* signals, sigset_t* old) noexcept {
  if (signals == nullptr || how == SIG_UNBLOCK) return kReal(how, signals, old);
  const sigset_t allowed = WithoutFaults(*signals);
  return kReal(how, &allowed, old);
}

}  // namespace

void PrepareFaultSignals(FaultHandler handler) {
  own_handler = handler;
  real_sigaction = WrapImport("sigaction", SetAction);
  real_signal = WrapImport("signal", SetHandler);
  real_sigprocmask = WrapImport("sigprocmask", SetMask<real_sigprocmask>);
  real_pthread_sigmask = WrapImport("pthread_sigmask", SetMask<real_pthread_sigmask>);
  UnblockFaultSignals();
  // The handlers that are there already may block the two while they run.
  for (int signal = 1; signal < NSIG; ++signal) {
    Action action{};
    if (real_sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
        action.sa_handler != SIG_IGN) {
      SetAction(signal, &action, nullptr);
    }
  }
}

void TakeFaultSignals() {
  Take(SIGSEGV);
  Take(SIGTRAP);
  owner = getpid();
}

void UnblockFaultSignals() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  sigaddset(&faults, SIGTRAP);
  real_pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

void CallOnInterruptedStack(const ucontext_t& context, void (*work)(void*), void* argument) {
  constexpr uintptr_t kRedZoneBytes = 128;
  const auto is_for_signals = [&](uintptr_t address) {
    return address - reinterpret_cast<uintptr_t>(context.uc_stack.ss_sp) < context.uc_stack.ss_size;
  };
  const uintptr_t interrupted = context.uc_mcontext.gregs[REG_RSP];
  if (!is_for_signals(reinterpret_cast<uintptr_t>(&context)) || is_for_signals(interrupted))
    return work(argument);
  WarpsanCallOnStack(argument, work, (interrupted - kRedZoneBytes) & ~uintptr_t{15});
}

}  // namespace warpsan
