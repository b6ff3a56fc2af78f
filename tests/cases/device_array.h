// The cases' inputs and outputs. Nothing here launches a kernel, so a recording holds only the
// case's own.

#ifndef WARPSAN_TESTS_CASES_DEVICE_ARRAY_H_
#define WARPSAN_TESTS_CASES_DEVICE_ARRAY_H_

#include <cstddef>

#include "tests/cases/harness.h"

namespace cases {

// Owns one cudaMalloc allocation.
template <typename T>
class DeviceArray {
 public:
  // All elements are zero.
  explicit DeviceArray(int size) : size_(size) {
    CHECK_CUDA(cudaMalloc(&data_, bytes()));
    CHECK_CUDA(cudaMemset(data_, 0, bytes()));
  }

  // Element i is value(i).
  template <typename Function>
  DeviceArray(int size, Function value) : size_(size) {
    T* host = new T[size_];
    for (int i = 0; i < size_; ++i) host[i] = static_cast<T>(value(i));
    CHECK_CUDA(cudaMalloc(&data_, bytes()));
    CHECK_CUDA(cudaMemcpy(data_, host, bytes(), cudaMemcpyHostToDevice));
    CHECK_CUDA(cudaStreamSynchronize(nullptr));
    delete[] host;
  }

  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { CHECK_CUDA(cudaFree(data_)); }

  T* get() const { return data_; }

  // Waits for the launches so far, and says whether each element i equals expected(i).
  template <typename Function>
  bool Holds(Function expected) const {
    Synchronize();
    T* host = new T[size_];
    CHECK_CUDA(cudaMemcpy(host, data_, bytes(), cudaMemcpyDeviceToHost));
    bool same = true;
    for (int i = 0; i < size_; ++i) same &= host[i] == static_cast<T>(expected(i));
    delete[] host;
    return same;
  }

  // As Holds, with one value for every element.
  bool HoldsOnly(T expected) const {
    return Holds([expected](int) { return expected; });
  }

 private:
  size_t bytes() const { return size_ * sizeof(T); }

  int size_;
  T* data_ = nullptr;
};

// 0, 1, 2 and so on.
template <typename T = int>
DeviceArray<T> Iota(int size) {
  return DeviceArray<T>(size, [](int i) { return i; });
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_DEVICE_ARRAY_H_
