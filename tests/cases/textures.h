// Owners of CUDA arrays, textures and surfaces of ints.

#ifndef WARPSAN_TESTS_CASES_TEXTURES_H_
#define WARPSAN_TESTS_CASES_TEXTURES_H_

#include <cuda_runtime.h>

#include "tests/cases/harness.h"

namespace cases {

inline cudaResourceDesc LinearResource(int* data, int size) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {data, cudaCreateChannelDesc<int>(), size * sizeof(int)};
  return resource;
}

class Array {
 public:
  Array(int width, int height) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    CHECK_CUDA(cudaMallocArray(&array_, &format, width, height, cudaArraySurfaceLoadStore));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { CHECK_CUDA(cudaFreeArray(array_)); }

  cudaArray_t get() const { return array_; }

  cudaResourceDesc resource() const {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array_;
    return resource;
  }

 private:
  cudaArray_t array_ = nullptr;
};

// It takes the nearest texel, and clamps at the edges.
class Texture {
 public:
  explicit Texture(const cudaResourceDesc& resource) {
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    CHECK_CUDA(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr));
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture() { CHECK_CUDA(cudaDestroyTextureObject(texture_)); }

  cudaTextureObject_t get() const { return texture_; }

 private:
  cudaTextureObject_t texture_ = 0;
};

class Surface {
 public:
  explicit Surface(const cudaResourceDesc& resource) {
    CHECK_CUDA(cudaCreateSurfaceObject(&surface_, &resource));
  }
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface() { CHECK_CUDA(cudaDestroySurfaceObject(surface_)); }

  cudaSurfaceObject_t get() const { return surface_; }

 private:
  cudaSurfaceObject_t surface_ = 0;
};

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_TEXTURES_H_
