// Loads a module, launches its kernel and unloads it, four times over. Two blocks write one word of
// the module's variable, and the fix gives each its own. The module has no line table, so there is
// no line to mark.

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::module_reload {

constexpr int kLoads = 4;
constexpr int kBlocks = 2;

// slots[blockIdx.x * stride] = first + blockIdx.x
constexpr char kModule[] = R"(
.version 7.0
.target sm_75
.address_size 64

.visible .global .align 4 .u32 slots[2];

.visible .entry store_in_slots(.param .u32 stride, .param .u32 first) {
  .reg .u32 %block, %stride, %index, %value;
  .reg .u64 %base, %address;
  ld.param.u32 %stride, [stride];
  ld.param.u32 %value, [first];
  mov.u32 %block, %ctaid.x;
  mul.lo.u32 %index, %block, %stride;
  add.u32 %value, %value, %block;
  mov.u64 %base, slots;
  mad.wide.u32 %address, %index, 4, %base;
  st.global.u32 [%address], %value;
  ret;
}
)";

bool LoadAndLaunch(int stride, int first) {
  CUmodule loaded = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr slots = 0;
  size_t bytes = 0;
  CHECK_DRIVER(cuModuleLoadData, &loaded, kModule);
  CHECK_DRIVER(cuModuleGetFunction, &kernel, loaded, "store_in_slots");
  CHECK_DRIVER(cuModuleGetGlobal, &slots, &bytes, loaded, "slots");

  void* arguments[] = {&stride, &first};
  CHECK_DRIVER(cuLaunchKernel, kernel, kBlocks, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  int host[kBlocks] = {};
  CHECK_DRIVER(cuMemcpyDtoH, host, slots, sizeof(host));
  CHECK_DRIVER(cuModuleUnload, loaded);
  return bytes == sizeof(host) && host[0] == first && host[1] == first + 1;
}

template <bool kFixed>
bool Run() {
  CHECK_CUDA(cudaSetDevice(0));
  bool right = true;
  for (int load = 0; load < kLoads; ++load) right &= LoadAndLaunch(kFixed ? 1 : 0, 10 * load + 1);
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::module_reload
