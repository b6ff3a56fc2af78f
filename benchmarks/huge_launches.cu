// Launches over tens of gigabytes. Their data is made and verified on the GPU, by kernels whose
// names start with Untimed.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <exception>
#include <memory>
#include <string>

#include "benchmarks/check_cuda.h"
#include "benchmarks/device_vector.h"
#include "benchmarks/measure.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kResidentBlocks = 1024;
constexpr size_t kGridThreads = size_t{kResidentBlocks} * kThreads;
constexpr size_t kGigabyte = 1'000'000'000;

__device__ size_t GridThread() { return size_t{blockIdx.x} * kThreads + threadIdx.x; }

// A permutation of the 32-bit numbers.
__device__ uint32_t Mix(uint32_t value) {
  value = (value ^ value >> 15) * 0x9E3779B1U;
  value = (value ^ value >> 13) * 0x85EBCA6BU;
  return value ^ value >> 16;
}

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

__global__ void SumAll(const uint4* in, size_t count, uint32_t* sums) {
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < count; i += kGridThreads) {
    const uint4 words = in[i];
    sum += words.x + words.y + words.z + words.w;
  }
  sums[GridThread()] = sum;
}

class Read : public Workload {
 public:
  void Reset() override { UntimedFill<<<kResidentBlocks, kThreads>>>(in_.get(), kWords); }
  void Launch() override {
    SumAll<<<kResidentBlocks, kThreads>>>(reinterpret_cast<uint4*>(in_.get()), kWords / 4,
                                          sums_.get());
  }
  bool IsRight() const override { return HasSumOfFill(sums_, kWords); }

 private:
  static constexpr size_t kWords = 40 * kGigabyte / sizeof(uint32_t);
  DeviceVector<uint32_t> in_{kWords};
  DeviceVector<uint32_t> sums_{kGridThreads};
};

// With an odd factor, it reads each word once.
__global__ void SumScattered(const uint32_t* in, uint32_t count, uint32_t* sums) {
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < count; i += kGridThreads) sum += in[i * 0x9E3779B1U % count];
  sums[GridThread()] = sum;
}

class Gather : public Workload {
 public:
  void Reset() override { UntimedFill<<<kResidentBlocks, kThreads>>>(in_.get(), kWords); }
  void Launch() override {
    SumScattered<<<kResidentBlocks, kThreads>>>(in_.get(), kWords, sums_.get());
  }
  bool IsRight() const override { return HasSumOfFill(sums_, kWords); }

 private:
  static constexpr size_t kWords = size_t{1} << 28;
  DeviceVector<uint32_t> in_{kWords};
  DeviceVector<uint32_t> sums_{kGridThreads};
};

__global__ void WriteEach(uint32_t* out) { out[GridThread()] = Mix(GridThread()); }

class Write : public Workload {
 public:
  void Reset() override { out_.Zero(); }
  void Launch() override { WriteEach<<<kWords / kThreads, kThreads>>>(out_.get()); }
  bool IsRight() const override { return HasSumOfFill(out_, kWords); }

 private:
  static constexpr size_t kWords = 10 * kGigabyte / sizeof(uint32_t);
  static_assert(kWords % kThreads == 0);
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

int Main(const std::string& name) {
  if (name != "read" && name != "gather" && name != "write" && name != "sort") {
    std::fputs("usage: huge_launches read|gather|write|sort\n", stderr);
    return kBadUsage;
  }
  if (!HasGpu("huge_launches")) return kNoGpu;
  std::unique_ptr<Workload> workload;
  if (name == "read") workload = std::make_unique<Read>();
  if (name == "gather") workload = std::make_unique<Gather>();
  if (name == "write") workload = std::make_unique<Write>();
  if (name == "sort") workload = std::make_unique<Sort>();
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
