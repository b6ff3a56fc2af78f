#include "host/watch/access_watch.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>
#include <utility>

#include "host/watch/buffer_calls.h"
#include "host/watch/fault_signals.h"
#include "host/watch/imports.h"
#include "host/watch/x86_access.h"

namespace warpsan {
namespace {

constexpr greg_t kTrapFlag = 1 << 8;
constexpr greg_t kDirectionFlag = 1 << 10;
constexpr greg_t kFaultIsWrite = 1 << 1;

// A few accesses are quicker to step over than launches are to wait for.
constexpr uint32_t kNotedBeforeWait = 64;
constexpr uint32_t kNotedBetweenWaits = 4096;

AccessWatch* the_watch = nullptr;

struct ThreadState {
  bool holds_lock = false;
  bool has_unblocked = false;
  bool has_stepped = false;
  // The bytes whose pages are open for one instruction. A gather may need so many.
  std::array<uint64_t, 32> lent{};
  size_t lent_count = 0;
  uint64_t retried_at = 0;  // The guard's version, when a fault that was not ours was tried again.
  std::tuple<uintptr_t, uint64_t, uint64_t> last_noted;
};
thread_local ThreadState this_thread;

AddressRange ByteAt(uint64_t address) { return {address, address + 1}; }

// Does what is left of a `rep movs` or a `rep stos`, which would otherwise trap for each element.
void Repeat(const X86Access& repeat, greg_t* registers) {
  const bool copies = repeat.repeat == X86Access::Repeat::kCopies;
  const uint64_t bytes = registers[REG_RCX] * uint64_t{repeat.bytes};
  const uint64_t from = registers[REG_RSI];
  const uint64_t to = registers[REG_RDI];
  const AccessWatch::Loan source({from, copies ? from + bytes : from}, false);
  const AccessWatch::Loan destination({to, to + bytes}, true);
  source.Note(bytes, registers[REG_RIP]);
  destination.Note(bytes, registers[REG_RIP]);
  // NOLINTBEGIN(performance-no-int-to-ptr)
  auto* const out = reinterpret_cast<char*>(to);
  const auto* const in = reinterpret_cast<const char*>(from);
  if (!copies && repeat.bytes == 1) {
    std::memset(out, static_cast<uint8_t>(registers[REG_RAX]), bytes);
  } else if (copies && to - from >= bytes) {
    std::memmove(out, in, bytes);
  } else {
    // A copy that overlaps so reads what it has written.
    for (uint64_t done = 0; done < bytes; done += repeat.bytes) {
      const void* element = copies ? static_cast<const void*>(in + done) : &registers[REG_RAX];
      std::memmove(out + done, element, repeat.bytes);
    }
  }
  // NOLINTEND(performance-no-int-to-ptr)
  if (copies) registers[REG_RSI] += static_cast<greg_t>(bytes);
  registers[REG_RDI] += static_cast<greg_t>(bytes);
  registers[REG_RCX] = 0;
  registers[REG_RIP] += repeat.length;
}

}  // namespace

// A handler of the program may interrupt a thread that holds it, and must then do without.
class AccessWatch::Lock {
 public:
  explicit Lock(AccessWatch& watch) : mutex_(watch.mutex_) {
    this_thread.holds_lock = true;
    mutex_.lock();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    mutex_.unlock();
    this_thread.holds_lock = false;
  }

 private:
  std::mutex& mutex_;
};

AccessWatch::AccessWatch(Listener& listener)
    : listener_(listener), lock_code_(ModuleAround(dlsym(RTLD_NEXT, "pthread_mutex_lock"))) {
  the_watch = this;
  PrepareFaultSignals(OnSignal);
  WrapBufferCalls();
  FollowLoadedModules();
  RewriteImports();
  const auto unlock = [] {
    the_watch->mutex_.unlock();
    this_thread.holds_lock = false;
  };
  pthread_atfork(
      [] {
        this_thread.holds_lock = true;
        the_watch->mutex_.lock();
      },
      unlock,
      [] {
        decltype(unlock)()();
        the_watch->Stop();
      });
}

bool AccessWatch::HasMemory() { return the_watch != nullptr && the_watch->has_memory_; }

bool AccessWatch::Read(AddressRange range, void* copy) {
  const Loan loan(range, /*writes=*/false);
  const iovec to = {copy, range.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const iovec from = {reinterpret_cast<void*>(range.begin), range.size()};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) > 0;
}

void AccessWatch::AddMemory(uint64_t address, AddressRange range, bool is_reachable) {
  RemoveMemory(address);
  const Lock lock(*this);
  if (is_stopped_ || range.empty()) return;
  allocations_[address] = range;
  watched_.Add(range);
  has_memory_ = true;
  guards_all_reachable_ &= !is_reachable;
  if (is_reachable) {
    reachable_.Add(range);
  } else {
    ++unreachable_;
  }
}

void AccessWatch::RemoveMemory(uint64_t address) {
  const Lock lock(*this);
  const auto allocation = allocations_.extract(address);
  if (allocation.empty()) return;
  const AddressRange range = allocation.mapped();
  if (!reachable_.Overlaps(range)) --unreachable_;
  watched_.Remove(range);
  reachable_.Remove(range);
  guard_.Remove(range);
}

void AccessWatch::MakeReachable(uint64_t pointer) {
  const Lock lock(*this);
  const auto next = allocations_.upper_bound(pointer);
  if (next == allocations_.begin()) return;
  const AddressRange range = std::prev(next)->second;
  if (pointer >= range.end + kHostPageBytes || reachable_.Overlaps(range)) return;
  reachable_.Add(range);
  guards_all_reachable_ = false;
  --unreachable_;
}

void AccessWatch::FindPointers(const void* data, size_t bytes) {
  constexpr uint64_t kLowest = 1 << 16;
  constexpr uint64_t kHighest = uint64_t{1} << 47;
  for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes; offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + offset, sizeof(word));
    if (word >= kLowest && word < kHighest) MakeReachable(word);
  }
}

bool AccessWatch::Watches(AddressRange range) {
  const Lock lock(*this);
  return watched_.Overlaps(range);
}

bool AccessWatch::IsGuarding() {
  const Lock lock(*this);
  return !guard_.empty();
}

// The loader's lock may not be taken under ours.
void AccessWatch::Prepare() {
  if (!std::exchange(this_thread.has_unblocked, true)) UnblockFaultSignals();
  RewriteImports();
}

bool AccessWatch::Check() {
  if (!guard_.has_failed() || std::exchange(is_stopped_, true)) return true;
  guard_.Replace({}, {});
  return false;
}

bool AccessWatch::Add(const MemoryInUse& in_use) {
  Prepare();
  const Lock lock(*this);
  const bool reaches = in_use.has_open_launches && !reachable_.empty();
  if (is_stopped_ || (!reaches && in_use.read.empty() && in_use.written.empty())) return true;
  TakeFaultSignals();
  ++operations_;
  steps_ = noted_ = 0;
  const auto add = [this](const RangeSet& ranges, bool is_written) {
    ranges.ForEach(AddressRange::All(), [&](AddressRange range) {
      watched_.ForEach(range, [&](AddressRange part) { guard_.Add(part, is_written); });
    });
  };
  add(in_use.written, true);
  add(in_use.read, false);
  if (reaches && !std::exchange(guards_all_reachable_, true)) add(reachable_, true);
  has_open_launches_ |= reaches;
  return Check();
}

bool AccessWatch::Replace(const MemoryInUse& in_use) {
  Prepare();
  const Lock lock(*this);
  if (is_stopped_) return true;
  const auto watched_of = [this](const RangeSet& ranges) {
    RangeSet parts;
    ranges.ForEach(AddressRange::All(), [&](AddressRange range) { parts.Add(watched_, range); });
    return parts;
  };
  RangeSet written = watched_of(in_use.written);
  has_open_launches_ = in_use.has_open_launches && !reachable_.empty();
  guards_all_reachable_ = has_open_launches_;
  if (has_open_launches_) written.Add(watched_of(reachable_), AddressRange::All());
  TakeFaultSignals();
  guard_.Replace(watched_of(in_use.read), std::move(written));
  return Check();
}

void AccessWatch::Stop() {
  const Lock lock(*this);
  is_stopped_ = true;
  has_memory_ = false;
  guard_.Replace({}, {});
}

bool AccessWatch::OnSignal(int signal, const siginfo_t& info, ucontext_t& context) {
  if (signal == SIGSEGV) {
    return info.si_code == SEGV_ACCERR &&
           the_watch->OnFault(reinterpret_cast<uintptr_t>(info.si_addr), context);
  }
  if (info.si_code != TRAP_TRACE || !this_thread.has_stepped) return false;
  the_watch->EndStep(context);
  return true;
}

bool AccessWatch::OnFault(uint64_t address, ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  const bool writes = (registers[REG_ERR] & kFaultIsWrite) != 0;
  if (this_thread.holds_lock) {
    const AddressRange page = PagesAround(ByteAt(address));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* start = reinterpret_cast<void*>(page.begin);
    return watched_.Overlaps(page) && mprotect(start, page.size(), PROT_READ | PROT_WRITE) == 0;
  }
  {
    const Lock lock(*this);
    // Another thread may have opened the page since.
    if (!guard_.Forbids(address, writes))
      return std::exchange(this_thread.retried_at, guard_.version()) != guard_.version();
  }
  std::pair<Access, ucontext_t*> fault = {
      {ByteAt(address), writes, static_cast<uintptr_t>(registers[REG_RIP])}, &context};
  const auto step = [](void* data) {
    const auto& [access, interrupted] = *static_cast<decltype(fault)*>(data);
    the_watch->Step(access, *interrupted);
  };
  CallOnInterruptedStack(context, step, &fault);
  return true;
}

void AccessWatch::Step(Access access, ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const X86Access decoded = DecodeAccess(reinterpret_cast<const uint8_t*>(access.instruction));
  if (decoded.repeat != X86Access::Repeat::kNo && (registers[REG_EFL] & kDirectionFlag) == 0)
    return Repeat(decoded, registers);
  const uint64_t address = access.range.begin;
  const AddressRange page = PagesAround(access.range);
  // The thread may next ask the kernel to wait on that word, and the C library aborts if it cannot.
  if (decoded.is_atomic && access.instruction - lock_code_.begin < lock_code_.size()) {
    const Lock lock(*this);
    watched_.Remove(page);
    return guard_.Remove(page);
  }
  // At the start of a page, the access may have begun in the one before.
  if (address != page.begin) access.range.end = address + decoded.bytes;
  bool is_due = false;
  bool should_wait = false;
  {
    const Lock lock(*this);
    // A loop that polls makes one access again and again.
    const std::tuple key(access.instruction, address, operations_);
    is_due = guard_.Conflicts(access.range, access.writes) &&
             std::exchange(this_thread.last_noted, key) != key;
    noted_ += is_due ? 1 : 0;
    access.is_vague = ++steps_ > kMaxSteps || (is_due && noted_ > kMaxNoted);
    should_wait = has_open_launches_ && is_due &&
                  (noted_ == kNotedBeforeWait || noted_ % kNotedBetweenWaits == 0);
  }
  const bool is_unwatched = (is_due || access.is_vague) && !listener_.IsProgramRunning();
  if (access.is_vague) access.range = page;
  if ((is_due || access.is_vague) && !is_unwatched) listener_.Note(access);
  if (should_wait && !is_unwatched) listener_.AwaitLaunches();
  const Lock lock(*this);
  if (is_unwatched || access.is_vague || this_thread.lent_count == this_thread.lent.size()) {
    guard_.Remove(page);
    guards_all_reachable_ = false;
    if (!access.writes && !is_stopped_)
      watched_.ForEach(page, [this](AddressRange part) { guard_.Add(part, false); });
    return;
  }
  guard_.Lend(ByteAt(this_thread.lent[this_thread.lent_count++] = address));
  this_thread.has_stepped = true;
  registers[REG_EFL] |= kTrapFlag;
}

void AccessWatch::EndStep(ucontext_t& context) {
  context.uc_mcontext.gregs[REG_EFL] &= ~kTrapFlag;
  const Lock lock(*this);
  while (this_thread.lent_count != 0)
    guard_.TakeBack(ByteAt(this_thread.lent[--this_thread.lent_count]));
}

// It also keeps the pages open that another thread's operation would close during a long call.
AccessWatch::Loan::Loan(AddressRange range, bool writes) : writes_(writes) {
  if (!HasMemory() || this_thread.holds_lock) return;
  const Lock lock(*the_watch);
  if (the_watch->watched_.Overlaps(PagesAround(range))) the_watch->guard_.Lend(range_ = range);
}

AccessWatch::Loan::~Loan() {
  if (range_.empty()) return;
  const Lock lock(*the_watch);
  the_watch->guard_.TakeBack(range_);
}

void AccessWatch::Loan::Note(uint64_t bytes, uintptr_t instruction) const {
  if (range_.empty()) return;
  const Access access = {
      {range_.begin, range_.begin + std::min(bytes, range_.size())}, writes_, instruction};
  {
    const Lock lock(*the_watch);
    if (!the_watch->guard_.Conflicts(access.range, writes_)) return;
  }
  if (the_watch->listener_.IsProgramRunning()) the_watch->listener_.Note(access);
}

}  // namespace warpsan
