// Launches over tens of gigabytes. Their data is made and verified on the GPU, by kernels whose
// names start with Untimed.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "benchmarks/check_cuda.h"
#include "benchmarks/device_vector.h"
#include "benchmarks/huge_kernels.cuh"
#include "benchmarks/measure.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr size_t kGigabyte = 1'000'000'000;

__global__ void UntimedFill(uint32_t* words, size_t count) {
  for (size_t i = GridThread(); i < count; i += kGridThreads) words[i] = Mix(i);
}

// Subtracts what UntimedFill would have written, so the total is zero if it is all there.
__global__ void UntimedCompare(const uint32_t* words, size_t size, size_t filled, bool is_sorted,
                               uint32_t* total) {
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < size; i += kGridThreads) {
    sum += words[i] + (is_sorted && i != 0 && words[i - 1] >= words[i] ? 1 : 0);
  }
  for (size_t i = GridThread(); i < filled; i += kGridThreads) sum -= Mix(i);
  atomicAdd(total, sum);
}

bool HasSumOfFill(const DeviceVector<uint32_t>& words, size_t filled, bool is_sorted = false) {
  const DeviceVector<uint32_t> total(1);
  UntimedCompare<<<kResidentBlocks, kThreads>>>(words.get(), words.bytes() / sizeof(uint32_t),
                                                filled, is_sorted, total.get());
  return total.ToHost().front() == 0;
}

class Read : public Workload {
 public:
  using Kernel = void (*)(const uint4*, size_t, uint32_t*);

  explicit Read(Kernel kernel) : kernel_(kernel) {}
  void Reset() override { UntimedFill<<<kResidentBlocks, kThreads>>>(in_.get(), kWords); }
  void Launch() override {
    kernel_<<<kResidentBlocks, kThreads>>>(reinterpret_cast<uint4*>(in_.get()), kWords / 4,
                                           sums_.get());
  }
  bool IsRight() const override { return HasSumOfFill(sums_, kWords); }

 private:
  static constexpr size_t kWords = 40 * kGigabyte / sizeof(uint32_t);
  static_assert(kWords / 4 % kTileVectors == 0);
  Kernel kernel_;
  DeviceVector<uint32_t> in_{kWords};
  DeviceVector<uint32_t> sums_{kGridThreads};
};

class Write : public Workload {
 public:
  using Kernel = void (*)(uint32_t*, size_t);

  explicit Write(Kernel kernel) : kernel_(kernel) {}
  void Reset() override { out_.Zero(); }
  void Launch() override { kernel_<<<kResidentBlocks, kThreads>>>(out_.get(), kWords); }
  bool IsRight() const override { return HasSumOfFill(out_, kWords); }

 private:
  static constexpr size_t kWords = 10 * kGigabyte / sizeof(uint32_t);
  static_assert(kWords % kThreads == 0);
  Kernel kernel_;
  DeviceVector<uint32_t> out_{kWords};
};

class Sort : public Workload {
 public:
  void Reset() override { UntimedFill<<<kResidentBlocks, kThreads>>>(in_.get(), kKeys); }
  void Launch() override { SortWith(scratch_.get(), scratch_.bytes()); }
  bool IsRight() const override { return HasSumOfFill(out_, kKeys, true); }

 private:
  static constexpr int kKeys = 1'000'000'000;

  // With null, only returns the bytes of scratch that it needs.
  size_t SortWith(void* scratch, size_t bytes) const {
    CHECK_CUDA(cub::DeviceRadixSort::SortKeys(scratch, bytes, in_.get(), out_.get(), kKeys));
    return bytes;
  }

  DeviceVector<uint32_t> in_{size_t{kKeys}};
  DeviceVector<uint32_t> out_{size_t{kKeys}};
  DeviceVector<char> scratch_{SortWith(nullptr, 0)};
};

using Maker = std::function<std::unique_ptr<Workload>()>;

template <typename Kind, typename... Arguments>
Maker MakerOf(Arguments... arguments) {
  return [=] { return std::make_unique<Kind>(arguments...); };
}

int Main(const std::string& name) {
  const std::map<std::string, Maker> makers = {{"read", MakerOf<Read>(SumAll<false>)},
                                               {"read-scattered", MakerOf<Read>(SumScattered)},
                                               {"read-stencil", MakerOf<Read>(SumStencil)},
                                               {"read-fenced", MakerOf<Read>(SumAll<true>)},
                                               {"read-copies", MakerOf<Read>(SumCopies)},
                                               {"read-bulk", MakerOf<Read>(SumBulkCopies)},
                                               {"write", MakerOf<Write>(WriteAll<false>)},
                                               {"write-tiles", MakerOf<Write>(WriteTiles)},
                                               {"write-fenced", MakerOf<Write>(WriteAll<true>)},
                                               {"write-halves", MakerOf<Write>(WriteHalves)},
                                               {"sort", MakerOf<Sort>()}};
  if (!makers.contains(name)) {
    std::fputs("usage: huge_launches RUN, which `huge --help` lists\n", stderr);
    return kBadUsage;
  }
  if (!HasGpu("huge_launches")) return kNoGpu;
  const std::unique_ptr<Workload> workload = makers.at(name)();
  const double milliseconds = TimeOneRun(*workload);
  if (!workload->IsRight()) {
    std::fputs("huge_launches: the result is wrong\n", stderr);
    return EXIT_FAILURE;
  }
  std::printf("%s %.1f\n", name.c_str(), milliseconds);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  try {
    return benchmarks::Main(argc == 2 ? argv[1] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "huge_launches: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
