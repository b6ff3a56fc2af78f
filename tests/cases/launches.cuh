// The launches that several cases have in common. Each gives its kernel zeroed arrays, and says
// whether the result is right. The grids are so small that all their blocks are resident at once.

#ifndef WARPSAN_TESTS_CASES_LAUNCHES_CUH_
#define WARPSAN_TESTS_CASES_LAUNCHES_CUH_

#include "tests/cases/device_array.h"

namespace cases {

// The kernel passes i + 1 through data[i] to out[i], for each thread i of a block. There is a flag
// for each block.
inline bool HandsOver(void (*kernel)(int* data, int* flags, int* out), int blocks, int threads) {
  const DeviceArray<int> data(threads);
  const DeviceArray<int> flags(blocks);
  const DeviceArray<int> out(threads);
  kernel<<<blocks, threads>>>(data.get(), flags.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

// The kernel is one block, in which one warp passes i + 1 to another, which stores it in out[i].
inline bool HandsOverInBlock(void (*kernel)(int* out), int warps) {
  const DeviceArray<int> out(32);
  kernel<<<1, warps * 32>>>(out.get());
  return out.Holds([](int i) { return i + 1; });
}

// The kernel gets in[i] = i + 1, and leaves the same in out[i], for each i below `size`.
inline bool Copies(void (*kernel)(int* in, int* out), int blocks, int threads, int size) {
  const DeviceArray<int> in(size, [](int i) { return i + 1; });
  const DeviceArray<int> out(size);
  kernel<<<blocks, threads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

// Thread i of block b stores b + 1 in its own element of `partial`, and the last block to be done
// adds those up in totals[i].
inline bool Reduces(void (*kernel)(int* partial, int* done, int* totals), int blocks, int threads) {
  const DeviceArray<int> partial(blocks * threads);
  const DeviceArray<int> done(1);
  const DeviceArray<int> totals(threads);
  kernel<<<blocks, threads>>>(partial.get(), done.get(), totals.get());
  return totals.HoldsOnly(blocks * (blocks + 1) / 2);
}

// Thread i of block b adds b + 1 to totals[i]. There are two flags.
inline bool Accumulates(void (*kernel)(int* flags, int* totals), int blocks, int threads) {
  const DeviceArray<int> flags(2);
  const DeviceArray<int> totals(threads);
  kernel<<<blocks, threads>>>(flags.get(), totals.get());
  return totals.HoldsOnly(blocks * (blocks + 1) / 2);
}

// In a cooperative launch, block b ends with the index of the next block, plus 1, in out[b].
inline bool Rotates(void (*kernel)(int* data, int* out), int blocks) {
  const DeviceArray<int> data(blocks);
  const DeviceArray<int> out(blocks);
  int* pointers[] = {data.get(), out.get()};
  void* arguments[] = {static_cast<void*>(&pointers[0]), static_cast<void*>(&pointers[1])};
  CHECK_CUDA(cudaLaunchCooperativeKernel(kernel, blocks, 64, arguments));
  return out.Holds([blocks](int b) { return (b + 1) % blocks + 1; });
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_LAUNCHES_CUH_
