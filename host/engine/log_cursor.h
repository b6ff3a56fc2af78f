// How far the host has read one launch's entries of a SharedLog, and what was overwritten unread.

#ifndef WARPSAN_HOST_ENGINE_LOG_CURSOR_H_
#define WARPSAN_HOST_ENGINE_LOG_CURSOR_H_

#include <algorithm>
#include <cstdint>
#include <deque>

#include "shadow/trace/time.h"

namespace warpsan {

class LogCursor {
 public:
  // The launch has no entry before `length`.
  explicit LogCursor(uint64_t length) : unread_(length) {}

  // The log has grown to `length`, with entries from before `time`.
  void NoteGrowth(uint64_t length, Time time, uint32_t capacity) {
    if (length == (marks_.empty() ? unread_ : marks_.back().length)) return;
    marks_.push_back({length, time});
    const uint64_t oldest_kept = length - std::min<uint64_t>(length, capacity);
    while (unread_ < oldest_kept) {
      lost_until_ = std::max(lost_until_, marks_.front().time);
      unread_ = std::min(oldest_kept, marks_.front().length);
      if (unread_ == marks_.front().length) marks_.pop_front();
    }
  }

  void NoteRead(uint64_t length) {
    unread_ = length;
    marks_.clear();
  }

  uint64_t unread() const { return unread_; }
  Time lost_until() const { return lost_until_; }

 private:
  // Entries up to a length of the log are from before a time.
  struct Mark {
    uint64_t length;
    Time time;
  };

  uint64_t unread_;
  std::deque<Mark> marks_;
  Time lost_until_ = kNever;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_LOG_CURSOR_H_
