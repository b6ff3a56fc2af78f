#include "host/inject/pinned/host_memory_hooks.h"

#include "host/watch/page_guard.h"

namespace warpsan {
namespace {

uint64_t AddressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// `function` may be a CUkernel too.
void FindInArguments(const CudaApi& api, AccessWatch& watch, CUfunction function, void** arguments,
                     void** extra) {
  if (!watch.has_unreachable_memory()) return;
  size_t offset = 0;
  size_t bytes = 0;
  if (arguments != nullptr) {
    auto* const kernel = reinterpret_cast<CUkernel>(function);
    const bool is_kernel = api.cuKernelGetParamInfo(kernel, 0, &offset, &bytes) == CUDA_SUCCESS;
    for (size_t i = 0;
         (is_kernel ? api.cuKernelGetParamInfo(kernel, i, &offset, &bytes)
                    : api.cuFuncGetParamInfo(function, i, &offset, &bytes)) == CUDA_SUCCESS;
         ++i) {
      watch.FindPointers(arguments[i], bytes);
    }
    return;
  }
  const void* packed = nullptr;
  for (; extra != nullptr && AddressOf(extra[0]) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (AddressOf(extra[0]) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) packed = extra[1];
    if (AddressOf(extra[0]) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
      bytes = *static_cast<const size_t*>(extra[1]);
  }
  if (packed != nullptr) watch.FindPointers(packed, bytes);
}

void HookAllocations(AccessWatch& watch, CallHooks& hooks) {
  // The arguments of both start alike.
  hooks.OnSuccess({WARPSAN_ID(cuMemHostAlloc), WARPSAN_ID(cuMemAllocHost_v2)},
                  [&watch](const DriverCall& call) {
                    const auto& [result, bytes] = call.As<cuMemAllocHost_v2_params>();
                    const uint64_t address = AddressOf(*result);
                    watch.AddMemory(address, {address, address + bytes}, /*is_reachable=*/false);
                  });
  // The rest of a page at either end may hold anything: a lock, a stack, or the heap's own lists.
  hooks.OnSuccess({WARPSAN_ID(cuMemHostRegister_v2)}, [&watch](const DriverCall& call) {
    const auto& [pointer, bytes, flags] = call.As<cuMemHostRegister_v2_params>();
    if ((flags & (CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY)) != 0) return;
    const uint64_t address = AddressOf(pointer);
    watch.AddMemory(address, PagesInside({address, address + bytes}), /*is_reachable=*/false);
  });
  hooks.OnEntry(
      {WARPSAN_ID(cuMemFreeHost), WARPSAN_ID(cuMemHostUnregister), WARPSAN_ID(cuMemFree_v2)},
      [&watch](const DriverCall& call) { watch.RemoveMemory(call.As<uint64_t>()); });
}

void HookKernelArguments(const CudaApi& api, AccessWatch& watch, CallHooks& hooks) {
  const auto hook = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    hooks.OnSuccess(ids, [&api, &watch](const DriverCall& call) {
      const auto& launch = call.As<Arguments>();
      void** extra = nullptr;
      if constexpr (requires { launch.extra; }) extra = launch.extra;
      FindInArguments(api, watch, launch.f, launch.kernelParams, extra);
    });
  };
  hook({WARPSAN_ASYNC_IDS(cuLaunchKernel)}, cuLaunchKernel_params());
  hook({WARPSAN_ASYNC_IDS(cuLaunchKernelEx)}, cuLaunchKernelEx_params());
  hook({WARPSAN_ASYNC_IDS(cuLaunchCooperativeKernel)}, cuLaunchCooperativeKernel_params());

  const auto in_node = [&api, &watch](const auto& node) {
    FindInArguments(api, watch,
                    node.func != nullptr ? node.func : reinterpret_cast<CUfunction>(node.kern),
                    node.kernelParams, node.extra);
  };
  const auto hook_node = [&]<typename Arguments>(Sanitizer_CallbackId id, Arguments /*type*/) {
    hooks.OnSuccess({id}, [in_node](const DriverCall& call) {
      const auto& node = *call.As<Arguments>().nodeParams;
      if constexpr (!requires { node.type; }) {
        in_node(node);
      } else if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) {
        in_node(node.kernel);
      }
    });
  };
  hook_node(WARPSAN_ID(cuGraphAddKernelNode_v2), cuGraphAddKernelNode_v2_params());
  hook_node(WARPSAN_ID(cuGraphKernelNodeSetParams_v2), cuGraphKernelNodeSetParams_v2_params());
  hook_node(WARPSAN_ID(cuGraphExecKernelNodeSetParams_v2),
            cuGraphExecKernelNodeSetParams_v2_params());
  hook_node(WARPSAN_ID(cuGraphAddNode_v2), cuGraphAddNode_v2_params());
  hook_node(WARPSAN_ID(cuGraphNodeSetParams), cuGraphNodeSetParams_params());
  hook_node(WARPSAN_ID(cuGraphExecNodeSetParams), cuGraphExecNodeSetParams_params());
}

}  // namespace

void HookHostMemory(const CudaApi& api, AccessWatch& watch, CallHooks& hooks) {
  HookAllocations(watch, hooks);
  HookKernelArguments(api, watch, hooks);
  hooks.OnSuccess({WARPSAN_ID(cuMemHostGetDevicePointer_v2)}, [&watch](const DriverCall& call) {
    watch.MakeReachable(AddressOf(call.As<cuMemHostGetDevicePointer_v2_params>().p));
  });
  // The pages of a transfer are closed when its call returns, which takes a handler.
  hooks.OnExit({WARPSAN_ASYNC_IDS(cuMemcpyAsync), WARPSAN_ASYNC_IDS(cuMemcpyHtoDAsync_v2),
                WARPSAN_ASYNC_IDS(cuMemcpyDtoHAsync_v2), WARPSAN_ASYNC_IDS(cuMemcpyDtoDAsync_v2),
                WARPSAN_ASYNC_IDS(cuMemcpyPeerAsync), WARPSAN_ASYNC_IDS(cuMemsetD8Async),
                WARPSAN_ASYNC_IDS(cuMemsetD16Async), WARPSAN_ASYNC_IDS(cuMemsetD32Async),
                WARPSAN_ASYNC_IDS(cuMemsetD2D8Async), WARPSAN_ASYNC_IDS(cuMemsetD2D16Async),
                WARPSAN_ASYNC_IDS(cuMemsetD2D32Async)},
               [](const DriverCall& /*call*/) {});
}

}  // namespace warpsan
