#include "host/report/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/text.h"

namespace warpsan {
namespace {

constexpr auto kQuietStart = std::chrono::seconds(3);

constexpr const char* kSaveCursor = "\0337";
constexpr const char* kRestoreCursor = "\0338";
constexpr const char* kLeaveLastRow = "\033D\033[A";  // Down, scrolling if need be, and up again.
constexpr const char* kScrollAllRows = "\033[r";

std::string ScrollRowsAbove(int row) { return absl::StrCat("\033[1;", row - 1, "r"); }
std::string ClearRow(int row) { return absl::StrCat("\033[", row, ";1H\033[2K"); }

}  // namespace

void ProgressLine::Show(const Findings& findings) {
  const auto elapsed = std::chrono::floor<std::chrono::seconds>(Clock::now() - start_);
  winsize size{};
  if (!wanted_ || elapsed < kQuietStart || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 3 || size.ws_col == 0) {
    return;
  }
  if (row_ != size.ws_row) Hide();
  const Summary summary = findings.Summarize();
  const std::string text = absl::StrFormat(
      "warpsan: %d:%02d, %s done, %s analysed, %s", elapsed.count() / 60, elapsed.count() % 60,
      Counted(summary.launches(), "launch", "es"), Counted(records_, "record"),
      Counted(summary.errors + summary.warnings, "race"));
  std::cerr << absl::StrCat(row_ == 0 ? kLeaveLastRow : "", kSaveCursor,
                            ScrollRowsAbove(size.ws_row), ClearRow(size.ws_row),
                            text.substr(0, size.ws_col - 1), kRestoreCursor);
  row_ = size.ws_row;
}

void ProgressLine::Hide() {
  if (row_ == 0) return;
  std::cerr << absl::StrCat(kSaveCursor, kScrollAllRows, ClearRow(row_), kRestoreCursor);
  row_ = 0;
}

}  // namespace warpsan
