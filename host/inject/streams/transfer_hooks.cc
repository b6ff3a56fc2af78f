#include "host/inject/streams/transfer_hooks.h"

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "host/inject/streams/transfers.h"

namespace warpsan {
namespace {

thread_local bool in_replaced_call = false;
// If the copy under way is a peer copy in a default stream, the contexts of its ends. It is ordered
// with all work of those and of the current one.
thread_local std::optional<std::array<CUcontext, 2>> peers;
// What the synchronous call under way has issued.
thread_local std::optional<Transferred> issued_synchronously;

// The arguments of the batches' second versions, which the header of release 13.0 lacks.
struct LinearBatch {
  CUdeviceptr* dsts;
  CUdeviceptr* srcs;
  size_t* sizes;
  size_t count;
  CUmemcpyAttributes* attrs;
  size_t* attrsIdxs;
  size_t numAttrs;
  CUstream hStream;
};
struct ShapedBatch {
  size_t numOps;
  CUDA_MEMCPY3D_BATCH_OP* opList;
  uint64_t flags;
  CUstream hStream;
};

Transferred LinearCopy(CUdeviceptr destination, CUdeviceptr source, size_t bytes, bool on_device) {
  return {.source = {.address = source, .on_device = on_device},
          .destination = {.address = destination, .on_device = on_device},
          .width = bytes};
}

}  // namespace

TransferHooks::TransferHooks(const CudaApi& api, StepLog& log, StreamTable& streams,
                             CallHooks& hooks)
    : api_(api), log_(log), streams_(streams) {
  HookShapedCopies(hooks);
  HookArrayCopies(hooks);
  HookBatches(hooks);
  HookValues(hooks);
  HookSynchronousCalls(hooks);
}

void TransferHooks::HookSynchronousCalls(CallHooks& hooks) {
  const CallHooks::Ids may_return_early = {WARPSAN_SYNC_IDS(cuMemcpy),
                                           WARPSAN_SYNC_IDS(cuMemcpyHtoD_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpyDtoD_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpy2D_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpy3D_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpyPeer),
                                           WARPSAN_SYNC_IDS(cuMemcpy3DPeer),
                                           WARPSAN_SYNC_IDS(cuMemcpyDtoA_v2),
                                           WARPSAN_SYNC_IDS(cuMemcpyAtoD_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD8_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD16_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD32_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD2D8_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD2D16_v2),
                                           WARPSAN_SYNC_IDS(cuMemsetD2D32_v2)};
  hooks.OnEntry(may_return_early, [](const DriverCall& /*call*/) { issued_synchronously.reset(); });
  hooks.OnSuccess(may_return_early, [this](const DriverCall& /*call*/) {
    if (!issued_synchronously.has_value() || !IsMadeToWait(*issued_synchronously)) return;
    log_.Tell(Ordered{issued_synchronously->queue, SyncObject::Host()});
  });
  hooks.OnExit({WARPSAN_SYNC_IDS(cuMemcpy), WARPSAN_SYNC_IDS(cuMemcpy2D_v2),
                WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2), WARPSAN_SYNC_IDS(cuMemcpy3D_v2),
                WARPSAN_SYNC_IDS(cuMemcpyDtoH_v2), WARPSAN_SYNC_IDS(cuMemcpyAtoH_v2)},
               [this](const DriverCall& /*call*/) { log_.Flush(); });
}

// Whether the program has asked, of the context or of the memory, that such calls wait.
bool TransferHooks::IsMadeToWait(const Transferred& transfer) const {
  unsigned flags = 0;
  api_.cuCtxGetFlags(&flags);
  const auto is_marked = [this](const Region& region) {
    unsigned marked = 0;
    unsigned managed = 0;  // The driver marks all of that itself.
    if (region.address != 0 && !region.on_host) {
      api_.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, region.address);
      api_.cuPointerGetAttribute(&marked, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, region.address);
    }
    return marked != 0 && managed == 0;
  };
  return (flags & CU_CTX_SYNC_MEMOPS) != 0 || is_marked(transfer.source) ||
         is_marked(transfer.destination);
}

// `handler` takes the place of the callbacks for copies during those calls.
void TransferHooks::Replace(CallHooks& hooks, CallHooks::Ids ids,
                            const CallHooks::Handler& handler) {
  hooks.OnEntry(ids, [](const DriverCall& /*call*/) { in_replaced_call = true; });
  hooks.OnExit(ids, [](const DriverCall& /*call*/) { in_replaced_call = false; });
  hooks.OnSuccess(ids, handler);
}

void TransferHooks::HookShapedCopies(CallHooks& hooks) {
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpy2D_v2), WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2)},
          [this](const DriverCall& call) {
            IssueSync(TransferOf(*call.As<cuMemcpy2D_v2_params>().pCopy), call);
          });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpy3D_v2)}, [this](const DriverCall& call) {
    IssueSync(TransferOf(*call.As<cuMemcpy3D_v2_params>().pCopy), call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyPeer)}, [this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyPeer_params>();
    peers = {copy.srcContext, copy.dstContext};
    IssueSync(LinearCopy(copy.dstDevice, copy.srcDevice, copy.ByteCount, true), call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpy3DPeer)}, [this](const DriverCall& call) {
    const CUDA_MEMCPY3D_PEER& copy = *call.As<cuMemcpy3DPeer_params>().pCopy;
    peers = {copy.srcContext, copy.dstContext};
    IssueSync(TransferOf(copy), call);
  });
  const auto replace_async = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    Replace(hooks, ids, [this](const DriverCall& call) {
      const auto& [copy, stream] = call.As<Arguments>();
      IssueAsync(TransferOf(*copy), call.Resolve(stream));
    });
  };
  replace_async({WARPSAN_ASYNC_IDS(cuMemcpy2DAsync_v2)}, cuMemcpy2DAsync_v2_params());
  replace_async({WARPSAN_ASYNC_IDS(cuMemcpy3DAsync_v2)}, cuMemcpy3DAsync_v2_params());
  replace_async({WARPSAN_ASYNC_IDS(cuMemcpy3DPeerAsync)}, cuMemcpy3DPeerAsync_params());
}

void TransferHooks::HookArrayCopies(CallHooks& hooks) {
  // Each call names each of its ends in one of three ways.
  const auto source = [](const auto& copy) -> Region {
    if constexpr (requires { copy.srcArray; }) {
      return RegionOf(copy.srcArray, copy.srcOffset);
    } else if constexpr (requires { copy.srcHost; }) {
      return {.address = reinterpret_cast<uintptr_t>(copy.srcHost), .on_host = true};
    } else {
      return {.address = copy.srcDevice, .on_device = true};
    }
  };
  const auto destination = [](const auto& copy) -> Region {
    if constexpr (requires { copy.dstArray; }) {
      return RegionOf(copy.dstArray, copy.dstOffset);
    } else if constexpr (requires { copy.dstHost; }) {
      return {.address = reinterpret_cast<uintptr_t>(copy.dstHost), .on_host = true};
    } else {
      return {.address = copy.dstDevice, .on_device = true};
    }
  };
  const auto replace = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    Replace(hooks, ids, [=, this](const DriverCall& call) {
      const auto& copy = call.As<Arguments>();
      const Transferred transfer = {
          .source = source(copy), .destination = destination(copy), .width = copy.ByteCount};
      if constexpr (requires { copy.hStream; }) {
        IssueAsync(transfer, call.Resolve(copy.hStream));
      } else {
        IssueSync(transfer, call);
      }
    });
  };
  replace({WARPSAN_SYNC_IDS(cuMemcpyDtoA_v2)}, cuMemcpyDtoA_v2_params());
  replace({WARPSAN_SYNC_IDS(cuMemcpyAtoD_v2)}, cuMemcpyAtoD_v2_params());
  replace({WARPSAN_SYNC_IDS(cuMemcpyAtoA_v2)}, cuMemcpyAtoA_v2_params());
  replace({WARPSAN_SYNC_IDS(cuMemcpyHtoA_v2)}, cuMemcpyHtoA_v2_params());
  replace({WARPSAN_SYNC_IDS(cuMemcpyAtoH_v2)}, cuMemcpyAtoH_v2_params());
  replace({WARPSAN_ASYNC_IDS(cuMemcpyHtoAAsync_v2)}, cuMemcpyHtoAAsync_v2_params());
  replace({WARPSAN_ASYNC_IDS(cuMemcpyAtoHAsync_v2)}, cuMemcpyAtoHAsync_v2_params());
}

void TransferHooks::HookBatches(CallHooks& hooks) {
  const auto replace_linear = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    Replace(hooks, ids, [this](const DriverCall& call) {
      const auto& batch = call.As<Arguments>();
      for (size_t i = 0; i < batch.count; ++i) {
        IssueAsync(LinearCopy(batch.dsts[i], batch.srcs[i], batch.sizes[i], false),
                   call.Resolve(batch.hStream));
      }
    });
  };
  replace_linear({WARPSAN_ASYNC_IDS(cuMemcpyBatchAsync)}, cuMemcpyBatchAsync_params());
  replace_linear({WARPSAN_ASYNC_IDS(cuMemcpyBatchAsync_v2)}, LinearBatch());
  const auto replace_3d = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    Replace(hooks, ids, [this](const DriverCall& call) {
      const auto& batch = call.As<Arguments>();
      for (const CUDA_MEMCPY3D_BATCH_OP& copy : std::span(batch.opList, batch.numOps)) {
        IssueAsync(TransferOf(copy), call.Resolve(batch.hStream));
      }
    });
  };
  replace_3d({WARPSAN_ASYNC_IDS(cuMemcpy3DBatchAsync)}, cuMemcpy3DBatchAsync_params());
  replace_3d({WARPSAN_ASYNC_IDS(cuMemcpy3DBatchAsync_v2)}, ShapedBatch());
}

void TransferHooks::HookValues(CallHooks& hooks) {
  using enum OperationKind;
  const auto hook = [&](CallHooks::Ids ids, OperationKind kind, uint64_t bytes) {
    // The arguments of all start with the stream and the address.
    hooks.OnSuccess(ids, [=, this](const DriverCall& call) {
      const auto& arguments = call.As<cuStreamWaitValue32_v2_params>();
      IssueAsync(ValueOperation(kind, arguments.addr, bytes), call.Resolve(arguments.stream));
    });
  };
  hook({WARPSAN_ASYNC_IDS(cuStreamWaitValue32), WARPSAN_ASYNC_IDS(cuStreamWaitValue32_v2)},
       kWaitValue, 4);
  hook({WARPSAN_ASYNC_IDS(cuStreamWaitValue64), WARPSAN_ASYNC_IDS(cuStreamWaitValue64_v2)},
       kWaitValue, 8);
  hook({WARPSAN_ASYNC_IDS(cuStreamWriteValue32), WARPSAN_ASYNC_IDS(cuStreamWriteValue32_v2)},
       kWriteValue, 4);
  hook({WARPSAN_ASYNC_IDS(cuStreamWriteValue64), WARPSAN_ASYNC_IDS(cuStreamWriteValue64_v2)},
       kWriteValue, 8);
  hooks.OnSuccess(
      {WARPSAN_ASYNC_IDS(cuStreamBatchMemOp), WARPSAN_ASYNC_IDS(cuStreamBatchMemOp_v2)},
      [this](const DriverCall& call) {
        const auto& batch = call.As<cuStreamBatchMemOp_v2_params>();
        for (const Transferred& one : ValueOperations({batch.paramArray, batch.count})) {
          IssueAsync(one, call.Resolve(batch.stream));
        }
      });
}

void TransferHooks::Copying(const Sanitizer_MemcpyData& data) {
  peers.reset();
  if (data.apiStream == nullptr && data.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE &&
      data.srcContext != nullptr && data.dstContext != nullptr &&
      data.srcContext != data.dstContext) {
    peers = {data.srcContext, data.dstContext};
  }
  if (!in_replaced_call)
    Issue(TransferOf(data), streams_.StreamOf(data.apiStream, data.hApiStream));
}

void TransferHooks::Setting(const Sanitizer_MemsetData& data) {
  Issue(TransferOf(data), streams_.StreamOf(data.stream, data.hStream));
}

void TransferHooks::Issue(Transferred transfer, SyncObject queue) {
  std::vector<SyncObject> contexts;
  if (const auto ends = std::exchange(peers, std::nullopt)) {
    for (CUcontext context : {ends->front(), ends->back(), streams_.CurrentContext()}) {
      contexts.push_back(SyncObject::Context(IdOf(streams_.RootOf(context))));
    }
  }
  transfer.queue = queue;
  transfer.stack = log_.Stack();
  for (const SyncObject context : contexts) log_.Tell(Ordered{context, queue});
  log_.Tell(transfer);
  if (listener_) listener_(transfer);
  for (const SyncObject context : contexts) log_.Tell(Ordered{queue, context});
  if (transfer.synchronous) issued_synchronously = transfer;
}

void TransferHooks::IssueAsync(const Transferred& transfer, CUstream stream) {
  if (!streams_.IsCapturing(stream)) Issue(transfer, streams_.StreamOf(stream));
}

void TransferHooks::IssueSync(Transferred transfer, const DriverCall& call) {
  transfer.synchronous = true;
  Issue(transfer, streams_.StreamOf(call.Resolve(nullptr)));
}

}  // namespace warpsan
