#include "host/inject/streams/skipped_calls.h"

#include <algorithm>
#include <initializer_list>

namespace warpsan {

bool MayTouchMemory(std::string_view name) {
  const auto has_any = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return name.find(word) != name.npos; });
  };
  if (has_any({"Async", "Launch"})) return true;
  return !has_any({"Get", "Query", "Set", "Create", "Destroy", "Add", "Split", "Reserve", "Release",
                   "Export", "Import", "Bind", "Unbind", "Callback", "Capture", "Recapture"});
}

void HookSharingCalls(CallHooks& hooks, const CallHooks::Handler& count) {
  hooks.OnSuccess({WARPSAN_ID(cuIpcGetMemHandle), WARPSAN_ID(cuIpcOpenMemHandle),
                   WARPSAN_ID(cuIpcOpenMemHandle_v2), WARPSAN_ID(cuMemExportToShareableHandle),
                   WARPSAN_ID(cuMemImportFromShareableHandle), WARPSAN_ID(cuMemPoolExportPointer),
                   WARPSAN_ID(cuMemPoolImportPointer)},
                  count);
}

void HookSkippedCalls(CallHooks& hooks, const CallHooks::Handler& count) {
  hooks.OnSuccess(
      {WARPSAN_ASYNC_IDS(cuMemBatchDecompressAsync), WARPSAN_ASYNC_IDS(cuMemDiscardBatchAsync),
       WARPSAN_ASYNC_IDS(cuMemDiscardAndPrefetchBatchAsync),
       WARPSAN_ID(cuLaunchCooperativeKernelMultiDevice)},
      count);
  hooks.OnSuccessOfLaterCall([count](const DriverCall& call) {
    if (MayTouchMemory(call.name())) count(call);
  });
}

}  // namespace warpsan
