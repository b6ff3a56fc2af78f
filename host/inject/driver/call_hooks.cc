#include "host/inject/driver/call_hooks.h"

#include <string_view>

namespace warpsan {

CUstream DriverCall::Resolve(CUstream stream) const {
  if (stream != nullptr) return stream;
  const std::string_view name = data_.functionName;
  return name.ends_with("_ptsz") || name.ends_with("_ptds") ? CU_STREAM_PER_THREAD
                                                            : CU_STREAM_LEGACY;
}

void CallHooks::Add(Ids ids, When when, const Handler& handler) {
  for (const Sanitizer_CallbackId id : ids) handlers_[id].emplace_back(when, handler);
}

void CallHooks::Run(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data) const {
  if (!Follows(id)) return;
  const DriverCall call(data);
  const bool entering = data.callbackSite == SANITIZER_API_ENTER;
  const bool succeeded = !entering && call.result() == CUDA_SUCCESS;
  const auto own = handlers_.find(id);
  for (const auto& [when, handler] : own != handlers_.end() ? own->second : of_later_calls_) {
    if (when == When::kSuccess ? succeeded : entering == (when == When::kEntry)) handler(call);
  }
  if (!entering && !succeeded && on_failure_) on_failure_(call);
}

}  // namespace warpsan
