// A program that a benchmark times. The race-free ones here each have their own file in kernels/.

#ifndef WARPSAN_BENCHMARKS_WORKLOAD_H_
#define WARPSAN_BENCHMARKS_WORKLOAD_H_

#include <memory>

namespace benchmarks {

inline constexpr int kElements = 1 << 22;
inline constexpr int kThreads = 256;
inline constexpr int kBlocks = kElements / kThreads;

// The constructor allocates memory and uploads the inputs.
class Workload {
 public:
  virtual ~Workload() = default;

  // Undoes the last run. Not timed.
  virtual void Reset() = 0;

  // Submits one run's kernels and does not wait for them.
  virtual void Launch() = 0;

  // Compares the last run's output with one that the host computes.
  virtual bool IsRight() const = 0;
};

std::unique_ptr<Workload> MakeSaxpy();
std::unique_ptr<Workload> MakeGemm();
std::unique_ptr<Workload> MakeReduction();
std::unique_ptr<Workload> MakeTranspose();
std::unique_ptr<Workload> MakeHistogram();
std::unique_ptr<Workload> MakeStencil();
std::unique_ptr<Workload> MakeGather();
std::unique_ptr<Workload> MakeScan();
std::unique_ptr<Workload> MakeRadixSort();
std::unique_ptr<Workload> MakeSmallLaunches();

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_WORKLOAD_H_
