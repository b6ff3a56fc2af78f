// Times one launch of one protocol.

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "benchmarks/measure.h"
#include "benchmarks/protocols/protocol.h"

namespace benchmarks {
namespace {

constexpr int kLeastSize = 20;
constexpr int kGreatestSize = 1'000'000;

constexpr char kUsage[] = R"(usage: protocols last-block|grid-sync|lock SIZE [--race]
       protocols --help

Runs a small launch to warm up, and then one of SIZE blocks or grid syncs (20 to 1000000), whose
time it prints in milliseconds. --race leaves out the synchronization of one of them, near the end.
Exits with 1 if a result without --race is wrong, and with 77 if there is no GPU.
)";

struct Entry {
  const char* name;
  std::unique_ptr<Workload> (*make)(int size, int weak_step);
};

constexpr Entry kEntries[] = {
    {"last-block", MakeLastBlock}, {"grid-sync", MakeGridSync}, {"lock", MakeLock}};

struct Options {
  const Entry* entry;
  int size;
  bool race;
};

std::optional<Options> Parse(const std::vector<std::string_view>& arguments) {
  const bool race = arguments.size() == 3 && arguments[2] == "--race";
  if (arguments.size() != 2 && !race) return std::nullopt;
  const Entry* entry = std::ranges::find(kEntries, arguments[0], &Entry::name);
  if (entry == std::end(kEntries)) return std::nullopt;
  int size = 0;
  const auto [end, error] = std::from_chars(arguments[1].begin(), arguments[1].end(), size);
  if (error != std::errc() || end != arguments[1].end()) return std::nullopt;
  if (size < kLeastSize || size > kGreatestSize) return std::nullopt;
  return Options{entry, size, race};
}

int Main(const std::vector<std::string_view>& arguments) {
  if (arguments.size() == 1 && arguments[0] == "--help") {
    std::fputs(kUsage, stdout);
    return EXIT_SUCCESS;
  }
  const std::optional<Options> options = Parse(arguments);
  if (!options) {
    std::fputs(kUsage, stderr);
    return kBadUsage;
  }
  if (!HasGpu("protocols")) return kNoGpu;

  const auto [entry, size, race] = *options;
  // Loading and patching the module are paid once, so they are left out.
  TimeOneRun(*entry->make(kLeastSize, kNoWeakStep));
  const std::unique_ptr<Workload> workload =
      entry->make(size, race ? size - size / 10 : kNoWeakStep);
  const double milliseconds = TimeOneRun(*workload);
  if (!race && !workload->IsRight()) {
    std::fprintf(stderr, "protocols: %s computed a wrong result\n", entry->name);
    return EXIT_FAILURE;
  }
  std::printf("%.4f\n", milliseconds);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) { return benchmarks::Main({argv + 1, argv + argc}); }
