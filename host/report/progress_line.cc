#include "host/report/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/output_file.h"
#include "host/base/text.h"

namespace warpsan {
namespace {

constexpr auto kQuietStart = std::chrono::seconds(3);

constexpr const char* kSaveCursor = "\0337";
constexpr const char* kRestoreCursor = "\0338";
constexpr const char* kLeaveLastRow = "\033D\033[A";  // Down, scrolling if need be, and up again.
constexpr const char* kClearLastRow = "\033[999;1H\033[2K";
// All rows scroll again, and the last is cleared.
constexpr std::string_view kGiveRowBack = "\0337\033[r\033[999;1H\033[2K\0338";

std::atomic<int> taken_row = 0;

std::string ScrollRowsAbove(int row) { return absl::StrCat("\033[1;", row - 1, "r"); }

void GiveRowBack() {
  if (taken_row.exchange(0) != 0) WriteAll(STDERR_FILENO, kGiveRowBack);
}

// The shell needs the whole terminal while the job is stopped.
void GiveRowBackOnSuspension() {
  struct sigaction action {};
  if (sigaction(SIGTSTP, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = [](int signal) {
    GiveRowBack();
    raise(signal);
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGTSTP, &action, nullptr);
}

}  // namespace

void ProgressLine::Show(const Findings& findings) const {
  const auto elapsed = std::chrono::floor<std::chrono::seconds>(Clock::now() - start_);
  winsize size{};
  if (!wanted_ || elapsed < kQuietStart || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 3 || size.ws_col == 0) {
    return;
  }
  const auto lock = findings.Lock();
  if (taken_row != size.ws_row) GiveRowBack();
  const Summary summary = findings.Summarize();
  const std::string text = absl::StrFormat(
      "warpsan: %d:%02d, %s done, %s analysed, %s", elapsed.count() / 60, elapsed.count() % 60,
      Counted(summary.launches(), "launch", "es"), Counted(records_, "record"),
      Counted(summary.errors + summary.warnings, "race"));
  const bool is_new = taken_row.exchange(size.ws_row) == 0;
  if (is_new) GiveRowBackOnSuspension();
  WriteAll(STDERR_FILENO,
           absl::StrCat(is_new ? kLeaveLastRow : "", kSaveCursor, ScrollRowsAbove(size.ws_row),
                        kClearLastRow, text.substr(0, size.ws_col - 1), kRestoreCursor));
}

void ProgressLine::Hide() { GiveRowBack(); }

}  // namespace warpsan
