#include "host/inject/call_hooks.h"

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

std::vector<Sanitizer_CallbackId> CallHooks::ids() const {
  std::vector<Sanitizer_CallbackId> ids;
  ids.reserve(handlers_.size());
  for (const auto& [id, handlers] : handlers_) ids.push_back(id);
  return ids;
}

void CallHooks::Run(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data) const {
  const bool entering = data.callbackSite == SANITIZER_API_ENTER;
  const bool succeeded =
      !entering && *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
  for (const auto& [when, handler] : handlers_.at(id)) {
    if (when == When::kSuccess ? succeeded : entering == (when == When::kEntry)) {
      handler(DriverCall(data));
    }
  }
}

}  // namespace warpsan
