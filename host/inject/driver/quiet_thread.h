// Starts a thread of ours in the application.

#ifndef WARPSAN_HOST_INJECT_DRIVER_QUIET_THREAD_H_
#define WARPSAN_HOST_INJECT_DRIVER_QUIET_THREAD_H_

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>
#include <utility>

namespace warpsan {

// It is detached, and takes none of the application's signals.
template <typename Function>
void StartQuietThread(Function function) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before);
  std::thread(std::move(function)).detach();
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_QUIET_THREAD_H_
