// Random changes of a PageGuard, against a flag for each byte and what the kernel says of each
// page.

#include "host/watch/page_guard.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace warpsan {
namespace {

TEST(PageGuard, ProtectsJustThePagesOfTheBytesInUse) {
  constexpr uint64_t kPages = 6;
  constexpr uint64_t kUnit = kHostPageBytes / 4;
  constexpr uint64_t kUnits = 4 * kPages;
  auto* const memory =
      static_cast<char*>(mmap(nullptr, kPages * kHostPageBytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const auto base = reinterpret_cast<uint64_t>(memory);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const int zeros = open("/dev/zero", O_RDONLY);
  const auto may_write = [&](char* byte) { return read(zeros, byte, 1) == 1; };
  const auto may_read = [&](char* byte) {
    char copy = 0;
    return write(ends[1], byte, 1) == 1 && read(ends[0], &copy, 1) == 1;
  };

  PageGuard guard;
  std::array<std::array<bool, kUnits>, 2> used{};  // Read, and written.
  std::vector<AddressRange> loans;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int step = 0; step < 3000; ++step) {
    const uint64_t first = random() % kUnits;
    const uint64_t last = std::min(first + 1 + random() % 6, kUnits);
    const AddressRange range = {base + first * kUnit, base + last * kUnit};
    if (const uint32_t action = random() % 7; action < 2) {
      guard.Add(range, action == 1);
      std::fill(used[action].begin() + first, used[action].begin() + last, true);
    } else if (action < 5) {
      guard.Remove(range);
      for (auto& units : used) std::fill(units.begin() + first, units.begin() + last, false);
    } else if (loans.size() < random() % 3) {
      guard.Lend(loans.emplace_back(range));
    } else if (!loans.empty()) {
      guard.TakeBack(loans.front());
      loans.erase(loans.begin());
    }
    for (uint64_t unit = 0; unit < kUnits; ++unit) {
      const uint64_t address = base + unit * kUnit;
      const bool is_lent = std::ranges::any_of(loans, [&](AddressRange loan) {
        return !PagesAround(loan).Within({address, address + 1}).empty();
      });
      const auto in_page = [&](const std::array<bool, kUnits>& units) {
        return !is_lent && std::count(&units[unit / 4 * 4], &units[unit / 4 * 4] + 4, true) != 0;
      };
      ASSERT_EQ(guard.Conflicts({address, address + 1}, true), used[0][unit] || used[1][unit]);
      ASSERT_EQ(guard.Conflicts({address, address + 1}, false), used[1][unit]);
      ASSERT_EQ(guard.Forbids(address, false), in_page(used[1]));
      ASSERT_EQ(may_read(memory + unit * kUnit), !in_page(used[1]));
      ASSERT_EQ(may_write(memory + unit * kUnit), !in_page(used[0]) && !in_page(used[1]));
    }
  }
  EXPECT_FALSE(guard.has_failed());
}

}  // namespace
}  // namespace warpsan
