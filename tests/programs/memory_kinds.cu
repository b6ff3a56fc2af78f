// Two blocks write one word, in each kind of memory and from a line of its own. The fix gives each
// block its own word.
// expect: error unsynchronized-blocks global A A
// expect: error unsynchronized-blocks global B B
// expect: error unsynchronized-blocks global C C
// expect: error unsynchronized-blocks global D D
// expect: error unsynchronized-blocks global E E
// expect: error unsynchronized-blocks global F F
// expect: error unsynchronized-blocks global G G

#include <bit>
#include <cstddef>

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::memory_kinds {

constexpr int kBlocks = 2;
constexpr size_t kBytes = kBlocks * sizeof(int);

__device__ int variable[kBlocks];

__global__ void InDevice(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [A]
}

__global__ void InManaged(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [B]
}

__global__ void InPinned(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [C]
}

__global__ void InRegistered(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [D]
}

__global__ void InPooled(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [E]
}

__global__ void InVirtualRange(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [F]
}

__global__ void InVariable(int stride) {
  variable[blockIdx.x * stride] = blockIdx.x + 1;  // [G]
}

bool IsRight(const void* slots) {
  Synchronize();
  int host[kBlocks] = {};
  CHECK_CUDA(cudaMemcpy(host, slots, kBytes, cudaMemcpyDefault));
  return host[0] == 1 && host[1] == 2;
}

bool TryDevice(int stride) {
  int* slots = nullptr;
  CHECK_CUDA(cudaMalloc(&slots, kBytes));
  InDevice<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(slots);
  CHECK_CUDA(cudaFree(slots));
  return right;
}

bool TryManaged(int stride) {
  int* slots = nullptr;
  CHECK_CUDA(cudaMallocManaged(&slots, kBytes));
  InManaged<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(slots);
  CHECK_CUDA(cudaFree(slots));
  return right;
}

bool TryPinned(int stride) {
  int* slots = nullptr;
  CHECK_CUDA(cudaMallocHost(&slots, kBytes));
  InPinned<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(slots);
  CHECK_CUDA(cudaFreeHost(slots));
  return right;
}

bool TryRegistered(int stride) {
  alignas(4096) static int page[1024];
  int* slots = nullptr;
  CHECK_CUDA(cudaHostRegister(page, sizeof(page), cudaHostRegisterMapped));
  CHECK_CUDA(cudaHostGetDevicePointer(&slots, page, 0));
  InRegistered<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(page);
  CHECK_CUDA(cudaHostUnregister(page));
  return right;
}

bool TryPooled(int stride) {
  int* slots = nullptr;
  CHECK_CUDA(cudaMallocAsync(&slots, kBytes, nullptr));
  InPooled<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(slots);
  CHECK_CUDA(cudaFreeAsync(slots, nullptr));
  return right;
}

bool TryVirtualRange(int stride) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t bytes = 0;
  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr range = 0;
  CHECK_DRIVER(cuMemGetAllocationGranularity, &bytes, &properties,
               CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  CHECK_DRIVER(cuMemCreate, &memory, bytes, &properties, 0);
  CHECK_DRIVER(cuMemAddressReserve, &range, bytes, 0, 0, 0);
  CHECK_DRIVER(cuMemMap, range, bytes, 0, memory, 0);
  CHECK_DRIVER(cuMemSetAccess, range, bytes, &access, 1);

  int* const slots = std::bit_cast<int*>(range);
  InVirtualRange<<<kBlocks, 1>>>(slots, stride);
  const bool right = IsRight(slots);
  CHECK_DRIVER(cuMemUnmap, range, bytes);
  CHECK_DRIVER(cuMemAddressFree, range, bytes);
  CHECK_DRIVER(cuMemRelease, memory);
  return right;
}

bool TryVariable(int stride) {
  InVariable<<<kBlocks, 1>>>(stride);
  void* slots = nullptr;
  CHECK_CUDA(cudaGetSymbolAddress(&slots, variable));
  return IsRight(slots);
}

template <bool kFixed>
bool Run() {
  bool right = true;
  for (const auto attempt :
       {TryDevice, TryManaged, TryPinned, TryRegistered, TryPooled, TryVirtualRange, TryVariable}) {
    right &= attempt(kFixed ? 1 : 0);
  }
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::memory_kinds
