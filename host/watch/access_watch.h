// Sees the host's accesses to memory that the GPU may be using.
//
// Such pages are protected. A thread that touches one gets a signal, in which the access is noted
// and the page is opened for that one instruction. The watch decides nothing: it may note an access
// that is in order, and the collector then finds no race.

#ifndef WARPSAN_HOST_WATCH_ACCESS_WATCH_H_
#define WARPSAN_HOST_WATCH_ACCESS_WATCH_H_

#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <map>
#include <mutex>

#include "host/base/range_set.h"
#include "host/events/memory_in_use.h"
#include "host/watch/page_guard.h"

namespace warpsan {

// For any thread. A process has at most one, which is never destroyed.
class AccessWatch {
 public:
  struct Access {
    AddressRange range;
    bool writes = false;
    uintptr_t instruction = 0;  // 0 for one that a function of the C library makes.
    bool is_vague = false;      // It stands for any later accesses to some of those bytes.
  };

  // Its methods run in the thread that makes the access, with no lock held.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Whether this thread's accesses are the program's own at this moment. If not, the page is
    // opened until the next Replace.
    virtual bool IsProgramRunning() = 0;
    virtual void Note(const Access& access) = 0;
    // Gives launches some time to end, and calls Replace. Their memory is known once they have.
    virtual void AwaitLaunches() = 0;
  };

  // These count from the latest operation. Past either, pages are opened for good, as vague
  // accesses.
  static constexpr uint32_t kMaxNoted = 1 << 15;
  static constexpr uint32_t kMaxSteps = 1 << 20;

  // Call it while the library starts.
  explicit AccessWatch(Listener& listener);

  // `range` is what may be protected of the allocation at `address`. Kernels count as using it only
  // once it is reachable.
  void AddMemory(uint64_t address, AddressRange range, bool is_reachable);
  void RemoveMemory(uint64_t address);
  // A kernel may have been given this pointer.
  void MakeReachable(uint64_t pointer);
  // The same for each word of these bytes.
  void FindPointers(const void* data, size_t bytes);
  static bool HasMemory();
  bool has_unreachable_memory() const { return unreachable_ != 0; }
  bool Watches(AddressRange range);
  bool IsGuarding();

  // These return false, once, if the system has refused. Nothing is watched from then on.
  bool Add(const MemoryInUse& in_use);
  bool Replace(const MemoryInUse& in_use);

  void Stop();

  // Copies memory for our own use, with or without a watch. False if the host has none there.
  static bool Read(AddressRange range, void* copy);

  // Opens memory while it lasts, for the kernel's use in a system call or for our own.
  class Loan {
   public:
    Loan(AddressRange range, bool writes);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    // The program has used so many of its first bytes.
    void Note(uint64_t bytes, uintptr_t instruction = 0) const;

   private:
    AddressRange range_;  // Empty if it is not watched.
    bool writes_;
  };

 private:
  class Lock;

  static bool OnSignal(int signal, const siginfo_t& info, ucontext_t& context);
  bool OnFault(uint64_t address, ucontext_t& context);
  void Step(Access access, ucontext_t& context);
  void EndStep(ucontext_t& context);
  void Prepare();
  bool Check();

  Listener& listener_;
  const AddressRange lock_code_;  // The library that has the mutexes and semaphores.
  std::atomic<bool> has_memory_ = false;
  std::atomic<size_t> unreachable_ = 0;  // How many of the allocations.

  std::mutex mutex_;
  std::map<uint64_t, AddressRange> allocations_;
  RangeSet watched_;
  RangeSet reachable_;
  PageGuard guard_;
  bool is_stopped_ = false;
  bool has_open_launches_ = false;
  bool guards_all_reachable_ = false;
  uint64_t operations_ = 0;  // Calls of Add.
  uint32_t steps_ = 0;
  uint32_t noted_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_ACCESS_WATCH_H_
