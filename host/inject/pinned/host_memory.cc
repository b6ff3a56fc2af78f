#include "host/inject/pinned/host_memory.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "host/stacks/stack_table.h"

namespace warpsan {
namespace {

// A larger upload is taken for data, and not for a table of pointers.
constexpr size_t kLargestPointerTable = 4096;

// What the call under way has done. The driver may touch the memory until it returns.
struct Changes {
  MemoryInUse issued;
  bool may_have_waited = false;
};

// A thread-local object would be gone before the calls of a program's static destructors.
thread_local Changes* changes = nullptr;

Changes& OwnChanges() { return *(changes != nullptr ? changes : changes = new Changes); }

}  // namespace

HostMemory::HostMemory(CollectorLink& link, StepLog& log, AddressRange driver_code)
    : link_(link), log_(log), driver_code_(driver_code), watch_(*this) {
  log.Listen(*this);
}

void HostMemory::OnStep(const HostStep& step) {
  if (!AccessWatch::HasMemory()) return;
  if (const auto* order = std::get_if<Ordered>(&step)) {
    if (order->later.kind == SyncObject::Kind::kHost) OwnChanges().may_have_waited = true;
  } else if (const auto* transfer = std::get_if<Transferred>(&step)) {
    const auto add = [&](const Region& region, RangeSet& ranges) {
      const AddressRange range =
          ExtentOf(region, transfer->width, transfer->height, transfer->depth);
      const bool is_watched = watch_.Watches(range);
      if (is_watched) ranges.Add(range);
      return is_watched;
    };
    FindPointersInUpload(*transfer);
    Changes& own = OwnChanges();
    add(transfer->source, own.issued.read);
    const bool is_watched = add(transfer->destination, own.issued.written);
    own.may_have_waited |= transfer->synchronous || (!transfer->destination.on_device &&
                                                     (!is_watched || transfer->source.on_host));
  }
}

void HostMemory::FindPointersInUpload(const Transferred& transfer) {
  const AddressRange source =
      ExtentOf(transfer.source, transfer.width, transfer.height, transfer.depth);
  if (!watch_.has_unreachable_memory() || transfer.source.on_device || source.begin == 0 ||
      source.size() > kLargestPointerTable) {
    return;
  }
  std::vector<char> bytes(source.size());
  if (AccessWatch::Read(source, bytes.data())) watch_.FindPointers(bytes.data(), bytes.size());
}

void HostMemory::OnLaunch() {
  if (AccessWatch::HasMemory()) OwnChanges().issued.has_open_launches = true;
}

// Only the calls tell which pinned memory has its pages to itself.
void HostMemory::OnAllocation(const protocol::Allocate& allocation, bool is_variable) {
  if (allocation.kind != MemoryKind::kManaged) return;
  watch_.AddMemory(allocation.address, {allocation.address, allocation.address + allocation.size},
                   /*is_reachable=*/true);
  // It is announced after the first launch that can use it.
  if (is_variable) watches_too_little_ = true;
}

void HostMemory::Settle() {
  const std::unique_ptr<Changes> own(std::exchange(changes, nullptr));
  if (watches_too_little_.exchange(false)) return Refresh();
  if (own == nullptr) return;
  if (!own->may_have_waited) {
    const std::scoped_lock lock(update_mutex_);
    return Check(watch_.Add(own->issued));
  }
  const MemoryInUse& issued = own->issued;
  if (watch_.IsGuarding() || issued.has_open_launches || !issued.read.empty() ||
      !issued.written.empty()) {
    Refresh();
  }
}

void HostMemory::Refresh() {
  const std::scoped_lock lock(update_mutex_);
  const protocol::Message answer = link_.Ask(protocol::QueryMemoryInUse{});
  MemoryInUse in_use = MemoryInUse::Decode(answer.tail);
  in_use.has_open_launches = answer.As<protocol::Reply>().launches_open;
  Check(watch_.Replace(in_use));
}

void HostMemory::Check(bool is_watching) {
  if (!is_watching) link_.Tell(protocol::Omit{Gap::kHostMemory}, "mprotect");
}

bool HostMemory::IsProgramRunning() {
  if (!link_.alive()) {
    watch_.Stop();
    return false;
  }
  if (!IsCalledFrom(driver_code_)) return true;
  watches_too_little_ = true;  // The page is about to be opened.
  return false;
}

void HostMemory::Note(const AccessWatch::Access& access) {
  const uint64_t stack = log_.Stack(access.instruction);
  if (before_access_) before_access_(stack, access);
  log_.Tell(
      HostAccessed{stack, access.range.begin, access.range.size(), access.writes, access.is_vague});
}

void HostMemory::AwaitLaunches() {
  const std::chrono::milliseconds limit(wait_milliseconds_);
  wait_milliseconds_ = log_.Finish(limit) ? kLongestWaitMilliseconds : wait_milliseconds_ / 4;
  Refresh();
}

}  // namespace warpsan
