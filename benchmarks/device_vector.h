// The owner of one cudaMalloc allocation.

#ifndef WARPSAN_BENCHMARKS_DEVICE_VECTOR_H_
#define WARPSAN_BENCHMARKS_DEVICE_VECTOR_H_

#include <cstddef>
#include <vector>

#include "benchmarks/check_cuda.h"
#include "benchmarks/gpu_turn.h"

namespace benchmarks {

template <typename T>
class DeviceVector {
 public:
  // All elements are zero.
  explicit DeviceVector(size_t size) : size_(size) {
    const GpuTurn turn;
    CHECK_CUDA(cudaMalloc(&data_, bytes()));
    Zero();
  }

  explicit DeviceVector(const std::vector<T>& values) : size_(values.size()) {
    const GpuTurn turn;
    CHECK_CUDA(cudaMalloc(&data_, bytes()));
    CHECK_CUDA(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  DeviceVector(const DeviceVector&) = delete;
  DeviceVector& operator=(const DeviceVector&) = delete;
  ~DeviceVector() {
    const GpuTurn turn;
    CHECK_CUDA(cudaFree(data_));
  }

  T* get() const { return data_; }
  size_t bytes() const { return size_ * sizeof(T); }

  void Zero() {
    const GpuTurn turn;
    CHECK_CUDA(cudaMemset(data_, 0, bytes()));
  }

  std::vector<T> ToHost() const {
    std::vector<T> values(size_);
    const GpuTurn turn;
    CHECK_CUDA(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t size_;
  T* data_ = nullptr;
};

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_DEVICE_VECTOR_H_
