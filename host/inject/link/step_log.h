// Tells the collector what the host does, and waits for its reports on that.

#ifndef WARPSAN_HOST_INJECT_LINK_STEP_LOG_H_
#define WARPSAN_HOST_INJECT_LINK_STEP_LOG_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "host/inject/link/collector_link.h"
#include "host/stacks/stack_table.h"

namespace warpsan {

// A context, an event or a graph goes by its handle, which is not used again until it is destroyed.
inline uint64_t IdOf(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

// For any thread.
class StepLog {
 public:
  // Hears what the log is told, in the thread that tells it.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnStep(const HostStep& step) = 0;
    virtual void OnLaunch() = 0;
    virtual void OnAllocation(const protocol::Allocate& allocation, bool is_variable) = 0;
    virtual void OnFree(uint64_t address) = 0;
    virtual void Settle() = 0;
  };

  explicit StepLog(CollectorLink& link) : link_(link) {}

  // Call it before anything is told.
  void Listen(Listener& listener) { listener_ = &listener; }

  bool alive() const { return link_.alive(); }

  void Tell(const HostStep& step);
  void Tell(const Launched& launch);
  void Tell(const protocol::Allocate& allocation, std::string_view variable = {});
  void Tell(const Freed& freed);

  // The id of the calling thread's. Every operation asks for it, so it also tells of a new test.
  // In a signal's handler, `interrupted` is the instruction that it starts from.
  uint64_t Stack(uintptr_t interrupted = 0);

  // The program's own code is about to go on in this thread.
  void Settle() {
    if (listener_ != nullptr) listener_->Settle();
  }

  // Returns once the reports of the operations that have finished are out.
  void Flush() { FlushOnce(); }

  // Gives launches that nobody waited for some time to finish. False if some have not.
  bool Finish(std::chrono::milliseconds longest = std::chrono::seconds(5));

 private:
  void NoteTest();
  protocol::Reply FlushOnce();

  CollectorLink& link_;
  Listener* listener_ = nullptr;
  StackTable stacks_;
  std::mutex test_mutex_;
  std::string test_;
  std::atomic<uint64_t> operations_ = 0;  // Those that the collector has been told of.
  std::atomic<uint64_t> settled_ = 0;     // How many of those are known to be analysed.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LINK_STEP_LOG_H_
