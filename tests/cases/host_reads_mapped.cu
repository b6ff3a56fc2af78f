// The host reads what a kernel stores in pinned memory, which it finds through a structure.
// expect: error unordered-host-access global A B

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_reads_mapped {

struct Job {
  int value;
  int* result;
};

__global__ void Answer(Job job) {
  *job.result = job.value;  // [A]
}

template <bool kFixed>
bool Run() {
  const PinnedArray result(1);
  Answer<<<1, 1>>>({7, result.get()});
  if (kFixed) Synchronize();
  const int seen = *static_cast<volatile int*>(result.get());  // [B]
  Synchronize();
  return seen == 7;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_reads_mapped
