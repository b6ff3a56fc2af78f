// Makes COUNT launches or replays without a race, and synchronizes only at the end. After each
// tenth of them it prints the memory in use, in KiB:
//
//   PROGRESS OWN_RESIDENT PARENT_RESIDENT GPU
//
// Under warpsan, the parent is the collector.

#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::many_launches {

constexpr int kThreads = 32;
constexpr int kBadUsage = 2;

__global__ void Increment(int* counters) { ++counters[threadIdx.x]; }

__global__ void Store(int* values, int index) { values[index] = index + 1; }

// Returns 0 if the process's status cannot be read.
size_t ResidentKib(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  size_t kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> kib;
  }
  return kib;
}

void PrintProgress() {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  CHECK_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  std::printf("PROGRESS %zu %zu %zu\n", ResidentKib(getpid()), ResidentKib(getppid()),
              (total_bytes - free_bytes) / 1024);
  std::fflush(stdout);
}

// Waits for the arrays to be zeroed, and calls issue(i) for each i below `count`.
template <typename Function>
void Repeat(int count, Function issue) {
  Synchronize();
  for (int64_t i = 0; i < count; ++i) {
    issue(static_cast<int>(i));
    if ((i + 1) * 10 / count > i * 10 / count) PrintProgress();
  }
}

// A stream with counters of its own.
struct Lane {
  DeviceArray<int> counters{kThreads};
  Stream stream;

  void Launch() const { Increment<<<1, kThreads, 0, stream.get()>>>(counters.get()); }
};

// A lane with a graph of two launches in a row.
struct GraphLane {
  Lane lane;
  Graph graph{lane.stream, [this] {
                lane.Launch();
                lane.Launch();
              }};
  Executable executable{graph};

  void Replay() const { CHECK_CUDA(cudaGraphLaunch(executable.get(), lane.stream.get())); }
  bool WasReplayed(int times) const { return lane.counters.HoldsOnly(2 * times); }
};

bool OneStream(int count) {
  const Lane lane;
  Repeat(count, [&](int) { lane.Launch(); });
  return lane.counters.HoldsOnly(count);
}

bool TwoStreams(int count) {
  const Lane lanes[2];
  Repeat(count, [&](int i) { lanes[i % 2].Launch(); });
  return lanes[0].counters.HoldsOnly(count - count / 2) && lanes[1].counters.HoldsOnly(count / 2);
}

// No launch overwrites an earlier one's footprint, and no two of a stream are adjacent.
bool Distinct(int count) {
  const DeviceArray<int> values(count);
  const Stream streams[2];
  Repeat(count, [&](int i) { Store<<<1, 1, 0, streams[i % 2].get()>>>(values.get(), i); });
  return values.Holds([](int i) { return i + 1; });
}

bool OneGraph(int count) {
  const GraphLane lane;
  Repeat(count, [&](int) { lane.Replay(); });
  return lane.WasReplayed(count);
}

bool TwoGraphs(int count) {
  const GraphLane lanes[2];
  Repeat(count, [&](int i) { lanes[i % 2].Replay(); });
  return lanes[0].WasReplayed(count - count / 2) && lanes[1].WasReplayed(count / 2);
}

bool NewStreams(int count) {
  const Lane trunk;
  Repeat(count, [&](int) {
    const Stream branch;
    branch.Follow(trunk.stream);
    Increment<<<1, kThreads, 0, branch.get()>>>(trunk.counters.get());
    trunk.stream.Follow(branch);
  });
  return trunk.counters.HoldsOnly(count);
}

// Returns 0 unless the text is a number.
int ParseCount(const std::string& text) {
  int count = 0;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, count).ptr == end ? count : 0;
}

int Main(int argc, char** argv) {
  const std::map<std::string_view, bool (*)(int)> modes = {
      {"one-stream", OneStream}, {"two-streams", TwoStreams}, {"distinct", Distinct},
      {"graph", OneGraph},       {"two-graphs", TwoGraphs},   {"new-streams", NewStreams}};
  const int count = argc == 3 ? ParseCount(argv[2]) : 0;
  if (count <= 0 || !modes.contains(argv[1])) {
    std::fputs(
        "usage: many_launches one-stream|two-streams|distinct|graph|two-graphs|new-streams COUNT\n",
        stderr);
    return kBadUsage;
  }
  const bool right = modes.at(argv[1])(count);
  std::printf("%s is %s\n", argv[1], right ? "right" : "wrong");
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace cases::many_launches

int main(int argc, char** argv) { return cases::many_launches::Main(argc, argv); }
