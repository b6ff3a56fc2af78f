#include "host/inject/streams/order_hooks.h"

#include <memory>
#include <span>
#include <utility>

namespace warpsan {
namespace {

thread_local CUcontext last_stream_context = nullptr;

SyncObject EventOf(const void* handle) { return SyncObject::Event(IdOf(handle)); }

// Serves as an event of its own, which the host waits for when its stream gets there.
struct Notice {
  static void CUDA_CB Deliver(void* data) {
    const std::unique_ptr<Notice> notice(static_cast<Notice*>(data));
    notice->log.Tell(Ordered{EventOf(data), SyncObject::Host()});
    notice->log.Tell(Destroyed{EventOf(data)});
    notice->log.Settle();
  }

  StepLog& log;
};

}  // namespace

OrderHooks::OrderHooks(const CudaApi& api, StepLog& log, StreamTable& streams, CallHooks& hooks)
    : api_(api), log_(log), streams_(streams) {
  HookStreams(hooks);
  HookOtherWork(hooks);
  HookEvents(hooks);
  HookContexts(hooks);
  HookHostWaits(hooks);
}

void OrderHooks::NoteStreamContext(CUcontext context) { last_stream_context = context; }

void OrderHooks::HookStreams(CallHooks& hooks) {
  // The arguments of both start alike.
  hooks.OnSuccess({WARPSAN_ID(cuStreamCreate), WARPSAN_ID(cuStreamCreateWithPriority)},
                  [this](const DriverCall& call) {
                    const auto& [stream, flags] = call.As<cuStreamCreate_params>();
                    streams_.AddStream(*stream, nullptr, (flags & CU_STREAM_NON_BLOCKING) != 0);
                  });
  hooks.OnSuccess({WARPSAN_ID(cuGreenCtxStreamCreate)}, [this](const DriverCall& call) {
    const auto& arguments = call.As<cuGreenCtxStreamCreate_params>();
    streams_.AddStream(*arguments.phStream, ContextOf(arguments.greenCtx), true);
  });
  // On entry, as another thread may get the handle before the call returns.
  hooks.OnEntry({WARPSAN_ID(cuStreamDestroy_v2)}, [this](const DriverCall& call) {
    streams_.RemoveStream(call.As<cuStreamDestroy_v2_params>().hStream);
  });
  hooks.OnEntry({WARPSAN_ASYNC_IDS(cuLaunchHostFunc), kLaunchHostFunc2, kLaunchHostFunc2 + 1},
                [this](const DriverCall& call) {
                  EnqueuingHostFunction(call.Resolve(call.As<cuLaunchHostFunc_params>().hStream));
                });
  hooks.OnEntry({WARPSAN_ASYNC_IDS(cuStreamAddCallback)}, [this](const DriverCall& call) {
    EnqueuingHostFunction(call.Resolve(call.As<cuStreamAddCallback_params>().hStream));
  });
}

// Such work touches nothing that is checked, but in the legacy stream it orders the others.
void OrderHooks::HookOtherWork(CallHooks& hooks) {
  const auto hook = [&]<typename Arguments>(CallHooks::Ids ids, CUstream Arguments::*stream,
                                            SyncObject awaited) {
    hooks.OnSuccess(ids, [=, this](const DriverCall& call) {
      Wait(call.Resolve(call.As<Arguments>().*stream), awaited);
    });
  };
  const SyncObject nothing = EventOf(nullptr);
  hook({WARPSAN_ASYNC_IDS(cuMemPrefetchAsync)}, &cuMemPrefetchAsync_params::hStream, nothing);
  hook({WARPSAN_ASYNC_IDS(cuMemPrefetchAsync_v2)}, &cuMemPrefetchAsync_v2_params::hStream, nothing);
  hook({WARPSAN_ASYNC_IDS(cuStreamAttachMemAsync)}, &cuStreamAttachMemAsync_params::hStream,
       nothing);
  hook({WARPSAN_ASYNC_IDS(cuMemMapArrayAsync)}, &cuMemMapArrayAsync_params::hStream, nothing);
  hook({WARPSAN_ASYNC_IDS(cuGraphUpload)}, &cuGraphUpload_params::hStream, nothing);
  hook({WARPSAN_ASYNC_IDS(cuGraphicsUnmapResources)}, &cuGraphicsUnmapResources_params::hStream,
       nothing);
  hook({WARPSAN_ASYNC_IDS(cuSignalExternalSemaphoresAsync)},
       &cuSignalExternalSemaphoresAsync_params::stream, nothing);
  // These wait for another API, which may have waited for any stream.
  hook({WARPSAN_ASYNC_IDS(cuGraphicsMapResources)}, &cuGraphicsMapResources_params::hStream,
       SyncObject::Everything());
  hook({WARPSAN_ASYNC_IDS(cuWaitExternalSemaphoresAsync)},
       &cuWaitExternalSemaphoresAsync_params::stream, SyncObject::Everything());
}

void OrderHooks::HookEvents(CallHooks& hooks) {
  hooks.OnSuccess({WARPSAN_ASYNC_IDS(cuEventRecord), WARPSAN_ASYNC_IDS(cuEventRecordWithFlags)},
                  [this](const DriverCall& call) {
                    const auto& [event, stream] = call.As<cuEventRecord_params>();
                    Record(call.Resolve(stream), event);
                  });
  hooks.OnSuccess({WARPSAN_ASYNC_IDS(cuStreamWaitEvent)}, [this](const DriverCall& call) {
    const auto& arguments = call.As<cuStreamWaitEvent_params>();
    Wait(call.Resolve(arguments.hStream), AwaitedBy(arguments.hEvent));
  });
  hooks.OnSuccess({WARPSAN_ASYNC_IDS(cuLaunchKernelEx)}, [this](const DriverCall& call) {
    const CUlaunchConfig& config = *call.As<cuLaunchKernelEx_params>().config;
    for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) {
        Record(call.Resolve(config.hStream), attribute.value.programmaticEvent.event,
               Ordered::Kind::kAtTrigger);
      } else if (attribute.id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) {
        Record(call.Resolve(config.hStream), attribute.value.launchCompletionEvent.event,
               Ordered::Kind::kAtStart);
      }
    }
  });
  hooks.OnSuccess({WARPSAN_ID(cuIpcOpenEventHandle)}, [this](const DriverCall& call) {
    const std::scoped_lock lock(mutex_);
    foreign_events_.insert(*call.As<cuIpcOpenEventHandle_params>().phEvent);
  });
  hooks.OnSuccess({WARPSAN_ID(cuIpcGetEventHandle)}, [this](const DriverCall& call) {
    const std::scoped_lock lock(mutex_);
    foreign_events_.insert(call.As<cuIpcGetEventHandle_params>().event);
  });
}

void OrderHooks::HookContexts(CallHooks& hooks) {
  hooks.OnSuccess({WARPSAN_ID(cuGreenCtxCreate)}, [this](const DriverCall& call) {
    streams_.GreenContextCreated(ContextOf(*call.As<cuGreenCtxCreate_params>().phCtx),
                                 last_stream_context);
  });
  hooks.OnEntry({WARPSAN_ID(cuGreenCtxDestroy)}, [this](const DriverCall& call) {
    CUcontext context = nullptr;
    const CUgreenCtx green = call.As<cuGreenCtxDestroy_params>().hCtx;
    if (api_.cuCtxFromGreenCtx(&context, green) == CUDA_SUCCESS) streams_.ContextDestroyed(context);
  });
  hooks.OnSuccess({WARPSAN_ID(cuCtxRecordEvent)}, [this](const DriverCall& call) {
    const auto& [context, event] = call.As<cuCtxRecordEvent_params>();
    log_.Tell(Ordered{SyncObject::Context(IdOf(context)), EventOf(event)});
  });
  hooks.OnSuccess({WARPSAN_ID(cuCtxWaitEvent)}, [this](const DriverCall& call) {
    const auto& [context, event] = call.As<cuCtxWaitEvent_params>();
    log_.Tell(Ordered{AwaitedBy(event), SyncObject::Context(IdOf(context))});
  });
  hooks.OnSuccess({WARPSAN_ID(cuGreenCtxRecordEvent)}, [this](const DriverCall& call) {
    const auto& [green, event] = call.As<cuGreenCtxRecordEvent_params>();
    log_.Tell(Ordered{GreenContext(green), EventOf(event)});
  });
  hooks.OnSuccess({WARPSAN_ID(cuGreenCtxWaitEvent)}, [this](const DriverCall& call) {
    const auto& [green, event] = call.As<cuGreenCtxWaitEvent_params>();
    log_.Tell(Ordered{AwaitedBy(event), GreenContext(green)});
  });
}

void OrderHooks::HookHostWaits(CallHooks& hooks) {
  const auto hook = [&](CallHooks::Ids ids, auto awaited) {
    hooks.OnEntry(ids, [=, this](const DriverCall& call) {
      // With no context, the call fails or waits for nothing that is known.
      if (call.context() != nullptr) log_.Tell(WaitBegan{awaited(call)});
    });
    hooks.OnSuccess(ids, [=, this](const DriverCall& call) { WaitOnHost(awaited(call)); });
  };
  const auto stream = [this](const DriverCall& call) {
    return streams_.StreamOf(call.Resolve(call.As<cuStreamQuery_params>().hStream));
  };
  hook({WARPSAN_ASYNC_IDS(cuStreamSynchronize)}, stream);
  hook({WARPSAN_ID(cuEventSynchronize)}, [this](const DriverCall& call) {
    return AwaitedBy(call.As<cuEventSynchronize_params>().hEvent);
  });
  hook({WARPSAN_ID(cuCtxSynchronize)},
       [this](const DriverCall& /*call*/) { return WholeContext(nullptr); });
  hook({WARPSAN_ID(cuCtxSynchronize_v2)},
       [this](const DriverCall& call) { return WholeContext(call.As<CUcontext>()); });
  hooks.OnSuccess({WARPSAN_ASYNC_IDS(cuStreamQuery)},
                  [=, this](const DriverCall& call) { WaitOnHost(stream(call)); });
  // Allocators make these calls all the time, so they do not wait for reports.
  hooks.OnSuccess({WARPSAN_ID(cuEventQuery)}, [this](const DriverCall& call) {
    log_.Tell(Ordered{AwaitedBy(call.As<cuEventQuery_params>().hEvent), SyncObject::Host()});
  });
  hooks.OnSuccess({WARPSAN_ID(cuEventElapsedTime), WARPSAN_ID(cuEventElapsedTime_v2)},
                  [this](const DriverCall& call) {
                    const auto& [time, start, end] = call.As<cuEventElapsedTime_params>();
                    log_.Tell(Ordered{EventOf(start), SyncObject::Host()});
                    log_.Tell(Ordered{EventOf(end), SyncObject::Host()});
                  });
}

CUcontext OrderHooks::ContextOf(CUgreenCtx green) const {
  CUcontext context = nullptr;
  WARPSAN_CALL(api_, cuCtxFromGreenCtx, &context, green);
  return context;
}

SyncObject OrderHooks::GreenContext(CUgreenCtx green) const {
  return SyncObject::Context(IdOf(ContextOf(green)));
}

SyncObject OrderHooks::AwaitedBy(CUevent event) {
  const std::scoped_lock lock(mutex_);
  return foreign_events_.contains(event) ? SyncObject::Everything() : EventOf(event);
}

void OrderHooks::EventDestroyed(CUevent event) {
  log_.Tell(Destroyed{EventOf(event)});
  const std::scoped_lock lock(mutex_);
  foreign_events_.erase(event);
}

void OrderHooks::Record(CUstream stream, CUevent event, Ordered::Kind kind) {
  if (streams_.IsCapturing(stream)) return;
  log_.Tell(Ordered{streams_.StreamOf(stream), EventOf(event), kind});
}

void OrderHooks::Wait(CUstream stream, SyncObject earlier) {
  if (!streams_.IsCapturing(stream)) log_.Tell(Ordered{earlier, streams_.StreamOf(stream)});
}

void OrderHooks::WaitOnHost(SyncObject earlier) {
  log_.Tell(Ordered{earlier, SyncObject::Host()});
  log_.Flush();
}

SyncObject OrderHooks::WholeContext(CUcontext context) {
  return SyncObject::Context(IdOf(context != nullptr ? context : streams_.CurrentContext()));
}

// The program's function may wake its other threads, so one of ours goes just before it.
void OrderHooks::EnqueuingHostFunction(CUstream stream) {
  if (streams_.IsCapturing(stream)) return;
  auto* notice = new Notice{log_};
  const SyncObject queue = streams_.StreamOf(stream);
  log_.Tell(Ordered{queue, EventOf(notice)});
  if (api_.cuLaunchHostFunc(stream, Notice::Deliver, notice) != CUDA_SUCCESS) {
    Notice::Deliver(notice);
  }
  log_.Tell(Ordered{SyncObject::HostFunction(), queue});
}

}  // namespace warpsan
