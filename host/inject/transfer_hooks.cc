#include "host/inject/transfer_hooks.h"

#include <span>

#include "host/inject/transfers.h"

namespace warpsan {
namespace {

thread_local bool in_replaced_call = false;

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

TransferHooks::TransferHooks(StepLog& log, CallHooks& hooks, const std::function<void()>& waited)
    : log_(log) {
  HookShapedCopies(hooks);
  HookBatches(hooks);
  HookValues(hooks);
  hooks.OnExit({WARPSAN_SYNC_IDS(cuMemcpy), WARPSAN_SYNC_IDS(cuMemcpy2D_v2),
                WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2), WARPSAN_SYNC_IDS(cuMemcpy3D_v2),
                WARPSAN_SYNC_IDS(cuMemcpyDtoH_v2)},
               [waited](const DriverCall& /*call*/) { waited(); });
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
    IssueSync(LinearCopy(copy.dstDevice, copy.srcDevice, copy.ByteCount, true), call, true);
  });
  Replace(hooks, {WARPSAN_SYNC_IDS(cuMemcpy3DPeer)}, [this](const DriverCall& call) {
    IssueSync(TransferOf(*call.As<cuMemcpy3DPeer_params>().pCopy), call, true);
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
        for (const CUstreamBatchMemOpParams& one : std::span(batch.paramArray, batch.count)) {
          const auto issue = [&](CUstreamBatchMemOpType type, OperationKind kind, uint64_t bytes) {
            if (one.operation != type) return;
            const CUdeviceptr address =
                kind == kWaitValue ? one.waitValue.address : one.writeValue.address;
            IssueAsync(ValueOperation(kind, address, bytes), call.Resolve(batch.stream));
          };
          issue(CU_STREAM_MEM_OP_WAIT_VALUE_32, kWaitValue, 4);
          issue(CU_STREAM_MEM_OP_WAIT_VALUE_64, kWaitValue, 8);
          issue(CU_STREAM_MEM_OP_WRITE_VALUE_32, kWriteValue, 4);
          issue(CU_STREAM_MEM_OP_WRITE_VALUE_64, kWriteValue, 8);
        }
      });
}

void TransferHooks::Copying(const Sanitizer_MemcpyData& data) {
  if (in_replaced_call) return;
  Issue(TransferOf(data), log_.StreamOf(data.apiStream, data.hApiStream),
        data.isAsync == 0 && data.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE &&
            data.srcContext != nullptr && data.dstContext != nullptr &&
            data.srcContext != data.dstContext);
}

void TransferHooks::Setting(const Sanitizer_MemsetData& data) {
  Issue(TransferOf(data), log_.StreamOf(data.stream, data.hStream));
}

// A synchronous copy between contexts is ordered with all the work of both.
void TransferHooks::Issue(Transferred transfer, Party queue, bool between_contexts) {
  transfer.queue = queue;
  transfer.stack = log_.Stack();
  if (between_contexts) log_.Tell(Ordered{Party::Everything(), queue});
  log_.Tell(transfer);
  if (between_contexts) log_.Tell(Ordered{queue, Party::Host()});
}

void TransferHooks::IssueAsync(const Transferred& transfer, CUstream stream) {
  if (!log_.IsCapturing(stream)) Issue(transfer, log_.StreamOf(stream));
}

void TransferHooks::IssueSync(Transferred transfer, const DriverCall& call, bool between_contexts) {
  transfer.synchronous = true;
  Issue(transfer, log_.StreamOf(call.Resolve(nullptr)), between_contexts);
}

}  // namespace warpsan
