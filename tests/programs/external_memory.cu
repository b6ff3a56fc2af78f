// Two blocks write one word of external memory. The fix gives each block its own word.
//
// With no graphics API at hand, the process imports a descriptor that CUDA itself exported. No
// manual promises that this works: if the driver refuses, this prints "cannot import" and launches
// nothing.
// expect: error unsynchronized-blocks global A A

#include <unistd.h>

#include <bit>
#include <cstddef>
#include <cstdio>

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::external_memory {

constexpr int kBlocks = 2;

__global__ void Store(int* slots, int stride) {
  slots[blockIdx.x * stride] = blockIdx.x + 1;  // [A]
}

bool StoreIn(CUexternalMemory external, size_t bytes, int stride) {
  CUDA_EXTERNAL_MEMORY_BUFFER_DESC buffer = {};
  buffer.size = bytes;
  CUdeviceptr slots = 0;
  CHECK_DRIVER(cuExternalMemoryGetMappedBuffer, &slots, external, &buffer);
  Store<<<kBlocks, 1>>>(std::bit_cast<int*>(slots), stride);
  Synchronize();
  int host[kBlocks] = {};
  CHECK_DRIVER(cuMemcpyDtoH, host, slots, sizeof(host));
  CHECK_DRIVER(cuMemFree, slots);
  return host[0] == 1 && host[1] == 2;
}

template <bool kFixed>
bool Run() {
  CHECK_CUDA(cudaSetDevice(0));
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  size_t bytes = 0;
  CUmemGenericAllocationHandle memory = 0;
  int descriptor = -1;
  CHECK_DRIVER(cuMemGetAllocationGranularity, &bytes, &properties,
               CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  CHECK_DRIVER(cuMemCreate, &memory, bytes, &properties, 0);
  CHECK_DRIVER(cuMemExportToShareableHandle, &descriptor, memory, properties.requestedHandleTypes,
               0);

  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
                                                   .handle = {.fd = descriptor},
                                                   .size = bytes,
                                                   .flags = 0,
                                                   .reserved = {}};
  CUexternalMemory external = nullptr;
  const auto import_memory =
      FindInDriver<decltype(cuImportExternalMemory)>("cuImportExternalMemory");
  const CUresult result = import_memory(&external, &handle);
  bool right = true;
  if (result == CUDA_SUCCESS) {
    right = StoreIn(external, bytes, kFixed ? 1 : 0);
    CHECK_DRIVER(cuDestroyExternalMemory, external);
  } else {
    std::printf("cannot import: error %d\n", result);
    close(descriptor);
  }
  CHECK_DRIVER(cuMemRelease, memory);
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::external_memory
