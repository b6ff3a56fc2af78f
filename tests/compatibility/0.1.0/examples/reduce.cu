// Adds up 128 numbers in one block. A __syncthreads() is missing, yet the answer is usually right,
// because the warps happen to keep pace with one another.
//
//   warpsan ./reduce           reports the race
//   warpsan ./reduce --fixed   reports nothing

#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int kThreads = 128;

__global__ void BlockSum(const int* numbers, int* total, bool fixed) {
  __shared__ int partial[kThreads];
  const int t = threadIdx.x;
  partial[t] = numbers[t];
  __syncthreads();

  // Each round folds the upper half of the partial sums onto the lower half.
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) {
      const int upper = partial[t + half];
      partial[t] += upper;
    }
    // The next round reads sums that other threads wrote in this one, so it has to wait for them.
    if (fixed) __syncthreads();
  }
  if (t == 0) *total = partial[0];
}

void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "reduce: %s\n", cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const bool fixed = argc == 2 && std::strcmp(argv[1], "--fixed") == 0;
  if (argc > 1 && !fixed) {
    std::fprintf(stderr, "usage: reduce [--fixed]\n");
    return 2;
  }

  int numbers[kThreads];
  for (int i = 0; i < kThreads; ++i) numbers[i] = i + 1;

  int* device_numbers = nullptr;
  int* device_total = nullptr;
  Check(cudaMalloc(&device_numbers, sizeof(numbers)));
  Check(cudaMalloc(&device_total, sizeof(int)));
  Check(cudaMemcpy(device_numbers, numbers, sizeof(numbers), cudaMemcpyHostToDevice));

  BlockSum<<<1, kThreads>>>(device_numbers, device_total, fixed);
  Check(cudaGetLastError());

  int total = 0;
  Check(cudaMemcpy(&total, device_total, sizeof(total), cudaMemcpyDeviceToHost));
  Check(cudaFree(device_numbers));
  Check(cudaFree(device_total));
  std::printf("sum = %d, expected %d\n", total, kThreads * (kThreads + 1) / 2);
}
