// A site is an instruction together with the calls that led to it. Where atomicAdd is a real
// function, as under -G, only its caller tells one use from another.

#ifndef WARPSAN_SHADOW_TRACE_SITES_H_
#define WARPSAN_SHADOW_TRACE_SITES_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// A CodeIndex for an instruction that no call led to; otherwise a slot of the SiteTable and the top
// bit.
enum Site : uint32_t { kNoCaller = ~uint32_t{0} };
inline constexpr uint32_t kCalledSiteBit = 1U << 31;

WARPSAN_HD constexpr Site SiteWithoutCaller(CodeIndex code) { return static_cast<Site>(code); }

WARPSAN_HD constexpr bool HasCaller(Site site) { return (site & kCalledSiteBit) != 0; }
WARPSAN_HD constexpr uint32_t SlotOfSite(Site site) { return site & ~kCalledSiteBit; }

struct CalledSite {
  // Zero marks an empty slot.
  WARPSAN_HD AtomicWord Pack() const { return ~(AtomicWord{caller} << 32 | code); }
  WARPSAN_HD static CalledSite Unpack(AtomicWord word) {
    return {static_cast<Site>(~word >> 32), static_cast<CodeIndex>(~word)};
  }

  Site caller;  // The call instruction's own site.
  CodeIndex code;
};

// A hash table that only grows.
struct SiteTable {
  // When the table is too full, the site is the bare instruction: a report then lacks the callers.
  WARPSAN_HD Site Intern(Site caller, CodeIndex code) const {
    if (caller == kNoCaller) return SiteWithoutCaller(code);
    constexpr int kMaxProbes = 32;
    const AtomicWord key = CalledSite{caller, code}.Pack();
    const auto start = static_cast<uint32_t>(HashBits(key));
    for (int probe = 0; probe < kMaxProbes; ++probe) {
      const uint32_t slot = (start + probe) & (capacity - 1);
      AtomicWord found = slots[slot];
      if (found == 0) found = AtomicCompareAndSwap(&slots[slot], AtomicWord{0}, key);
      if (found == 0 || found == key) return Site{slot | kCalledSiteBit};
    }
    return SiteWithoutCaller(code);
  }

  WARPSAN_HD CalledSite Split(Site site) const {
    if (!HasCaller(site)) return {kNoCaller, static_cast<CodeIndex>(site)};
    return CalledSite::Unpack(LoadFresh(&slots[SlotOfSite(site)]));
  }

  AtomicWord* slots;
  uint32_t capacity;  // A power of two.
};

// The calls that one lane is inside.
class CallStack {
 public:
  WARPSAN_HD Site top() const { return Site{~inverted_top_}; }

  // The instruction that made the innermost call, or kNoCode if that is not known.
  WARPSAN_HD CodeIndex InnermostCall(const SiteTable& sites) const {
    return untracked_ == 0 && top() != kNoCaller ? sites.Split(top()).code : kNoCode;
  }

  // A recursive call is only counted, which keeps the number of sites small.
  WARPSAN_HD void Push(const SiteTable& sites, CodeIndex call) {
    bool track = untracked_ == 0;
    for (Site site = top(); track && site != kNoCaller;) {
      const CalledSite frame = sites.Split(site);
      track = frame.code != call;
      site = frame.caller;
    }
    const Site site = track ? sites.Intern(top(), call) : kNoCaller;
    if (track && (top() == kNoCaller || HasCaller(site))) {
      inverted_top_ = ~site;
    } else {
      ++untracked_;
    }
  }

  WARPSAN_HD void Pop(const SiteTable& sites) {
    if (untracked_ > 0) {
      --untracked_;
    } else if (top() != kNoCaller) {
      inverted_top_ = ~sites.Split(top()).caller;
    }
  }

 private:
  uint32_t inverted_top_ = 0;  // Inverted, so that zeroed memory is an empty stack.
  uint32_t untracked_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_SITES_H_
