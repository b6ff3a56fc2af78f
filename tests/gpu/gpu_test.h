// The base of every test that needs a GPU.

#ifndef WARPSAN_TESTS_GPU_GPU_TEST_H_
#define WARPSAN_TESTS_GPU_GPU_TEST_H_

#include <gtest/gtest.h>

#include "host/gpu/cuda_calls.h"

namespace warpsan {

class GpuTest : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    const absl::Status status = WARPSAN_CUDA(cudaGetDeviceCount, &count);
    if (!status.ok()) GTEST_SKIP() << "no GPU: " << status.message();
  }
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_GPU_GPU_TEST_H_
