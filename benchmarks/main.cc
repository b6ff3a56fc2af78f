// Times the workloads of kernels/ and irregular/.

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/check_cuda.h"
#include "benchmarks/gpu_turn.h"
#include "benchmarks/measure.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr char kUsage[] = R"(usage: workloads [--runs N] [--scale N] [NAME...]
       workloads --list | --list-irregular | --device | --help

Runs each named workload, once to warm up and N times (default 3) under the clock. Prints
NAME MEDIAN_MS for each. --scale multiplies their sizes.
--list prints the workloads that run by default. --list-irregular prints those that run only by
name, and have one size. --device prints the GPU's name.
Exits with 1 if a result is wrong, and with 77 if there is no GPU.
)";

constexpr int kMaxRuns = 1000000;

struct Entry {
  const char* name;
  std::unique_ptr<Workload> (*make)(int scale);
};

constexpr Entry kEntries[] = {
    {"saxpy", MakeSaxpy},          {"gemm", MakeGemm},
    {"reduction", MakeReduction},  {"transpose", MakeTranspose},
    {"histogram", MakeHistogram},  {"stencil", MakeStencil},
    {"gather", MakeGather},        {"scan", MakeScan},
    {"radix_sort", MakeRadixSort}, {"small_launches", MakeSmallLaunches},
};

template <std::unique_ptr<Workload> (*kMake)()>
std::unique_ptr<Workload> OfOneSize(int /*scale*/) {
  return kMake();
}

constexpr Entry kIrregularEntries[] = {
    {"byte_counters", OfOneSize<MakeByteCounters>},  {"float_atomics", OfOneSize<MakeFloatAtomics>},
    {"one_thread", OfOneSize<MakeOneThread>},        {"hash", OfOneSize<MakeHash>},
    {"hash_with_race", OfOneSize<MakeHashWithRace>}, {"neighbours", OfOneSize<MakeNeighbours>},
    {"sync_each", OfOneSize<MakeSyncEach>},
};

// Null if there is none.
const Entry* Find(std::span<const Entry> entries, std::string_view name) {
  const auto entry = std::ranges::find(entries, name, &Entry::name);
  return entry == entries.end() ? nullptr : &*entry;
}

struct Options {
  int runs = 3;
  int scale = 1;
  std::vector<Entry> entries;
};

// Says what is wrong if it returns nothing.
std::optional<Options> Parse(const std::vector<std::string_view>& arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--runs" || arguments[i] == "--scale") {
      const std::string name(arguments[i]);
      int& number = name == "--runs" ? options.runs : options.scale;
      const int most = name == "--runs" ? kMaxRuns : kMaxScale;
      const std::string_view text = ++i < arguments.size() ? arguments[i] : "";
      const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
      if (error != std::errc() || end != text.end() || number < 1 || number > most) {
        std::fprintf(stderr, "workloads: %s needs a number from 1 to %d\n", name.c_str(), most);
        return std::nullopt;
      }
      continue;
    }
    const Entry* entry = Find(kEntries, arguments[i]);
    if (entry == nullptr) entry = Find(kIrregularEntries, arguments[i]);
    if (entry == nullptr) {
      std::fprintf(stderr, "workloads: '%s' is no option or workload\n%s",
                   std::string(arguments[i]).c_str(), kUsage);
      return std::nullopt;
    }
    options.entries.push_back(*entry);
  }
  if (options.entries.empty()) options.entries.assign(std::begin(kEntries), std::end(kEntries));
  for (const Entry& entry : options.entries) {
    if (options.scale != 1 && Find(kIrregularEntries, entry.name) != nullptr) {
      std::fprintf(stderr, "workloads: %s has one size; leave out --scale\n", entry.name);
      return std::nullopt;
    }
  }
  return options;
}

int PrintNames(std::span<const Entry> entries) {
  for (const Entry& entry : entries) std::puts(entry.name);
  return EXIT_SUCCESS;
}

int PrintDevice() {
  if (!HasGpu("workloads")) return kNoGpu;
  cudaDeviceProp properties;
  CHECK_CUDA(cudaGetDeviceProperties(&properties, 0));
  std::puts(properties.name);
  return EXIT_SUCCESS;
}

double MedianMilliseconds(Workload& workload, int runs) {
  const GpuTurn turn(GpuTurn::kTiming);
  TimeOneRun(workload);  // Loading and patching the module are paid once, so they are left out.
  std::vector<double> times(runs);
  for (double& time : times) time = TimeOneRun(workload);
  std::ranges::sort(times);
  return (times[(runs - 1) / 2] + times[runs / 2]) / 2;
}

int Main(const std::vector<std::string_view>& arguments) {
  const std::string_view only = arguments.size() == 1 ? arguments[0] : "";
  if (only == "--help") {
    std::fputs(kUsage, stdout);
    return EXIT_SUCCESS;
  }
  if (only == "--list") return PrintNames(kEntries);
  if (only == "--list-irregular") return PrintNames(kIrregularEntries);
  if (only == "--device") return PrintDevice();

  const std::optional<Options> options = Parse(arguments);
  if (!options) return kBadUsage;
  if (!HasGpu("workloads")) return kNoGpu;
  for (const Entry& entry : options->entries) {
    const std::unique_ptr<Workload> workload = entry.make(options->scale);
    const double milliseconds = MedianMilliseconds(*workload, options->runs);
    if (!workload->IsRight()) {
      std::fprintf(stderr, "workloads: %s computed a wrong result\n", entry.name);
      return EXIT_FAILURE;
    }
    std::printf("%s %.4f\n", entry.name, milliseconds);
    std::fflush(stdout);
  }
  GpuTurn::TakeUntilExit();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) { return benchmarks::Main({argv + 1, argv + argc}); }
