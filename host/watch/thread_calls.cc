#include "host/watch/thread_calls.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "host/watch/imports.h"

namespace warpsan {
namespace {

struct Threads {
  std::function<void(const ThreadMet&)> tell;
  AddressRange ignored;
  pid_t process = getpid();  // A child may find the mutex locked.
  decltype(&pthread_create) create = nullptr;
  decltype(&pthread_join) join = nullptr;
  std::mutex mutex;
  std::map<pthread_t, uint64_t> numbers;
};

struct Start {
  void* (*function)(void*);
  void* argument;
  uint64_t number;
};

Threads* threads = nullptr;
std::atomic<uint64_t> last_number = 0;
thread_local uint64_t own_number = 0;

void* RunThread(void* data) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(data));
  own_number = start.number;
  {
    const std::scoped_lock lock(threads->mutex);
    threads->numbers[pthread_self()] = own_number;
  }
  return start.function(start.argument);
}

int CreateThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                 void* argument) noexcept {
  const auto caller = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  if (getpid() != threads->process || caller - threads->ignored.begin < threads->ignored.size())
    return threads->create(thread, attributes, function, argument);
  auto* start = new (std::nothrow) Start{function, argument, ++last_number};
  if (start == nullptr) return EAGAIN;
  threads->tell({.thread = start->number});
  const int error = threads->create(thread, attributes, RunThread, start);
  if (error != 0) delete start;
  return error;
}

int JoinThread(pthread_t thread, void** result) {
  const int error = threads->join(thread, result);
  if (error != 0 || getpid() != threads->process) return error;
  std::unique_lock lock(threads->mutex);
  const auto joined = threads->numbers.extract(thread);
  lock.unlock();
  if (!joined.empty()) threads->tell({.thread = joined.mapped(), .joins = true});
  return 0;
}

}  // namespace

uint64_t ThisThreadsNumber() { return own_number != 0 ? own_number : own_number = ++last_number; }

void WrapThreadCalls(std::function<void(const ThreadMet&)> tell, AddressRange ignored) {
  threads = new Threads{.tell = std::move(tell), .ignored = ignored};
  threads->create = WrapImport("pthread_create", CreateThread);
  threads->join = WrapImport("pthread_join", JoinThread);
  RewriteImports();
}

}  // namespace warpsan
