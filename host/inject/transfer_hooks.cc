#include "host/inject/transfer_hooks.h"

#include <span>
#include <utility>

#include "host/inject/transfers.h"

namespace warpsan {
namespace {

thread_local bool in_replaced_call = false;
// The copy under way is between contexts, in a default stream, and so ordered with all their work.
thread_local bool serializes = false;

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

TransferHooks::TransferHooks(StepLog& log, StreamTable& streams, CallHooks& hooks)
    : log_(log), streams_(streams) {
  HookShapedCopies(hooks);
  HookArrayCopies(hooks);
  HookBatches(hooks);
  HookValues(hooks);
  hooks.OnExit({WARPSAN_SYNC_IDS(cuMemcpy), WARPSAN_SYNC_IDS(cuMemcpy2D_v2),
                WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2), WARPSAN_SYNC_IDS(cuMemcpy3D_v2),
                WARPSAN_SYNC_IDS(cuMemcpyDtoH_v2), WARPSAN_SYNC_IDS(cuMemcpyAtoH_v2)},
               [this](const DriverCall& /*call*/) { log_.Flush(); });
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
    serializes = true;
    IssueSync(LinearCopy(copy.dstDevice, copy.srcDevice, copy.ByteCount, true), call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpy3DPeer)}, [this](const DriverCall& call) {
    serializes = true;
    IssueSync(TransferOf(*call.As<cuMemcpy3DPeer_params>().pCopy), call);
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
  const auto on_host = [](const void* pointer) {
    return Region{.address = reinterpret_cast<uintptr_t>(pointer), .on_host = true};
  };
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyDtoA_v2)}, [this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyDtoA_v2_params>();
    IssueSync(LinearCopy(0, copy.srcDevice, copy.ByteCount, true), call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyAtoD_v2)}, [this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyAtoD_v2_params>();
    IssueSync(LinearCopy(copy.dstDevice, 0, copy.ByteCount, true), call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyAtoA_v2)},
          [this](const DriverCall& call) { IssueSync({}, call); });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyHtoA_v2)}, [=, this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyHtoA_v2_params>();
    IssueSync({.source = on_host(copy.srcHost), .width = copy.ByteCount}, call);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpyAtoH_v2)}, [=, this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyAtoH_v2_params>();
    IssueSync({.destination = on_host(copy.dstHost), .width = copy.ByteCount}, call);
  });
  Replace(hooks, {WARPSAN_ASYNC_IDS(cuMemcpyHtoAAsync_v2)}, [=, this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyHtoAAsync_v2_params>();
    IssueAsync({.source = on_host(copy.srcHost), .width = copy.ByteCount},
               call.Resolve(copy.hStream));
  });
  Replace(hooks, {WARPSAN_ASYNC_IDS(cuMemcpyAtoHAsync_v2)}, [=, this](const DriverCall& call) {
    const auto& copy = call.As<cuMemcpyAtoHAsync_v2_params>();
    IssueAsync({.destination = on_host(copy.dstHost), .width = copy.ByteCount},
               call.Resolve(copy.hStream));
  });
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
  serializes = data.apiStream == nullptr &&
               data.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE &&
               data.srcContext != nullptr && data.dstContext != nullptr &&
               data.srcContext != data.dstContext;
  if (!in_replaced_call)
    Issue(TransferOf(data), streams_.StreamOf(data.apiStream, data.hApiStream));
}

void TransferHooks::Setting(const Sanitizer_MemsetData& data) {
  Issue(TransferOf(data), streams_.StreamOf(data.stream, data.hStream));
}

void TransferHooks::Issue(Transferred transfer, SyncObject queue) {
  const bool between_contexts = std::exchange(serializes, false);
  transfer.queue = queue;
  transfer.stack = log_.Stack();
  if (between_contexts) log_.Tell(Ordered{SyncObject::Everything(), queue});
  log_.Tell(transfer);
  if (between_contexts) log_.Tell(Ordered{queue, SyncObject::Host()});
}

void TransferHooks::IssueAsync(const Transferred& transfer, CUstream stream) {
  if (!streams_.IsCapturing(stream)) Issue(transfer, streams_.StreamOf(stream));
}

void TransferHooks::IssueSync(Transferred transfer, const DriverCall& call) {
  transfer.synchronous = true;
  Issue(transfer, streams_.StreamOf(call.Resolve(nullptr)));
}

}  // namespace warpsan
