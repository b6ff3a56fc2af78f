// Memory, and the time for an operation, stay flat on streams that the host never waits for.

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <ctime>
#include <functional>
#include <utility>

#include "tests/order/order_fixture.h"

namespace warpsan {
namespace {

constexpr uint64_t kOperations = 200'000;

size_t LiveBytes() {
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

struct LongRun : testing::Test, TwoStreams {
  using TwoStreams::Run;

  LongRun() : TwoStreams(256 << 10) {}

  // A history that fills and starts anew has peaks, so those of the two halves are compared.
  void ExpectFlat(uint64_t operations_per_turn, const std::function<void(uint64_t)>& turn) {
    constexpr uint64_t kParts = 20;
    const uint64_t turns = kOperations / operations_per_turn / kParts;
    std::array<size_t, 2> peaks{};
    std::array<std::clock_t, kParts> times{};
    for (uint64_t part = 0; part < kParts; ++part) {
      size_t& peak = peaks.at(part * 2 / kParts);
      std::clock_t start = std::clock();
      for (uint64_t i = 0; i < turns; ++i) {
        turn(part * turns + i);
        Advance();
        found += std::exchange(conflicts(), {}).size();
        if (i % 331 != 0) continue;
        // That walks the heap's free lists, which takes a while.
        start -= std::clock();
        peak = std::max(peak, LiveBytes());
        start += std::clock();
      }
      times.at(part) = std::clock() - start;
    }
    EXPECT_LT(peaks[1], peaks[0] + (128 << 10));
    // The best of several parts, as other programs disturb single ones.
    const std::clock_t early = std::max({times[0], times[1], times[2]});
    EXPECT_LT(*std::min_element(times.end() - 4, times.end()), 3 * early);
  }

  SyncObject StreamOf(uint64_t turn) const { return turn % 2 == 0 ? a : b; }

  size_t found = 0;
};

TEST_F(LongRun, OnTheSameBytes) {
  ExpectFlat(1, [&](uint64_t turn) { Run(StreamOf(turn), Write(kData + turn % 2 * 4)); });
  EXPECT_EQ(found + uncompared(), 0);
}

TEST_F(LongRun, WithARaceInEveryTurn) {
  ExpectFlat(1, [&](uint64_t turn) { Run(StreamOf(turn), Write()); });
  EXPECT_EQ(found, kOperations - 1);
}

TEST_F(LongRun, OnDistinctBytes) {
  ExpectFlat(1, [&](uint64_t turn) { Run(StreamOf(turn), Write(kData + turn * 4)); });
  EXPECT_EQ(found, 0);
}

TEST_F(LongRun, OnDistinctPages) {
  ExpectFlat(1, [&](uint64_t turn) { Memset(StreamOf(turn), kData + turn * kShadowPageBytes); });
  EXPECT_EQ(found, 0);
}

TEST_F(LongRun, OnNewStreams) {
  ExpectFlat(1, [&](uint64_t turn) {
    const SyncObject stream = NewStream();
    Join(StreamOf(turn), stream);
    Run(stream, Write(kData + turn % 2 * 4));
    Join(stream, StreamOf(turn));
    Apply(Destroyed{stream});
  });
  EXPECT_EQ(found + uncompared(), 0);
}

TEST_F(LongRun, WithGraphReplays) {
  for (uint64_t graph = 0; graph < 2; ++graph) {
    for (uint32_t node = 0; node < 4; ++node) Apply(NodeAdded{.graph = graph, .number = node});
    for (const uint32_t middle : {1, 2}) {
      Apply(EdgeAdded{graph, 0, middle});
      Apply(EdgeAdded{graph, middle, 3});
    }
  }
  ExpectFlat(4, [&](uint64_t turn) {
    const uint64_t graph = turn % 2;
    Apply(ReplayBegan{graph, StreamOf(turn).id});
    for (uint32_t node = 0; node < 4; ++node) {
      Run(SyncObject::Node(graph, node), Write(kData + graph * 8 + (node == 2 ? 4 : 0)));
    }
    Apply(ReplayEnded{graph});
  });
  EXPECT_EQ(found + uncompared(), 0);
}

TEST_F(LongRun, BesideAPersistentKernel) {
  Launch(NewStream(), Signal());
  ExpectFlat(1, [&](uint64_t turn) { Run(StreamOf(turn), Write()); });
  EXPECT_FALSE(End().empty());
}

TEST_F(LongRun, WithAPoolBesideAPersistentKernel) {
  Launch(NewStream(), Signal());
  // The list of freed allocations is full by the second half.
  ExpectFlat(1, [&](uint64_t turn) {
    const uint64_t address = kUnallocated + turn % 2 * 256;
    Allocate({address, 256, MemoryKind::kPool}, StreamOf(turn));
    Free(address, StreamOf(turn));
  });
  EXPECT_EQ(found + uncompared(), 0);
}

TEST_F(LongRun, WithAFlagInEveryTurn) {
  ExpectFlat(4, [&](uint64_t /*turn*/) {
    Run(b, Poll());
    Run(b, Read());
    Run(a, Write());
    Run(a, Signal());
  });
}

TEST_F(LongRun, BehindALaunchThatNeverFinishes) {
  Launch(a, Write());
  ExpectFlat(1, [&](uint64_t /*turn*/) { Run(a, Write()); });
  EXPECT_EQ(uncompared(), 1);
}

}  // namespace
}  // namespace warpsan
