// A program that a benchmark times. Those here each have a file in kernels/ or irregular/.

#ifndef WARPSAN_BENCHMARKS_WORKLOAD_H_
#define WARPSAN_BENCHMARKS_WORKLOAD_H_

#include <memory>

namespace benchmarks {

inline constexpr int kElements = 1 << 22;
inline constexpr int kThreads = 256;
inline constexpr int kMaxScale = 256;  // Indices are ints.

// The constructor allocates memory and uploads the inputs.
class Workload {
 public:
  virtual ~Workload() = default;

  // Undoes the last run. Not timed.
  virtual void Reset() = 0;

  // Submits one run's kernels and need not wait for them.
  virtual void Launch() = 0;

  // Compares the last run's output with one that the host computes.
  virtual bool IsRight() const = 0;
};

// Each makes `scale` times as many accesses as with 1.
std::unique_ptr<Workload> MakeSaxpy(int scale);
std::unique_ptr<Workload> MakeGemm(int scale);
std::unique_ptr<Workload> MakeReduction(int scale);
std::unique_ptr<Workload> MakeTranspose(int scale);
std::unique_ptr<Workload> MakeHistogram(int scale);
std::unique_ptr<Workload> MakeStencil(int scale);
std::unique_ptr<Workload> MakeGather(int scale);
std::unique_ptr<Workload> MakeScan(int scale);
std::unique_ptr<Workload> MakeRadixSort(int scale);
std::unique_ptr<Workload> MakeSmallLaunches(int scale);

// The irregular kinds have one size. Only hash_with_race has a race.
std::unique_ptr<Workload> MakeByteCounters();
std::unique_ptr<Workload> MakeFloatAtomics();
std::unique_ptr<Workload> MakeOneThread();
std::unique_ptr<Workload> MakeHash();
std::unique_ptr<Workload> MakeHashWithRace();
std::unique_ptr<Workload> MakeNeighbours();
std::unique_ptr<Workload> MakeSyncEach();

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_WORKLOAD_H_
