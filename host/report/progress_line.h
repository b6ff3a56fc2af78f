// Shows how a long check is getting on, in the last row of the terminal.

#ifndef WARPSAN_HOST_REPORT_PROGRESS_LINE_H_
#define WARPSAN_HOST_REPORT_PROGRESS_LINE_H_

#include <chrono>
#include <cstdint>

#include "host/report/findings.h"

namespace warpsan {

// The program writes to the same terminal, at any time. So the row is taken out of the part that
// scrolls, and the cursor is left where it was.
class ProgressLine {
 public:
  // Shows nothing unless it is `wanted`, and standard error is a terminal that has us in front.
  explicit ProgressLine(bool wanted) : wanted_(wanted) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Hide(); }

  void AddRecords(uint64_t records) { records_ += records; }

  // Does nothing in a run's first seconds.
  void Show(const Findings& findings) const;
  static void Hide();

 private:
  using Clock = std::chrono::steady_clock;

  bool wanted_;
  Clock::time_point start_ = Clock::now();
  uint64_t records_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PROGRESS_LINE_H_
