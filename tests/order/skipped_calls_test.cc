// Calls of the driver that warpsan does not follow, some of them newer than its headers.

#include "host/inject/streams/skipped_calls.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace warpsan {
namespace {

TEST(SkippedCalls, AreCountedIfTheyMayTouchMemoryAndSucceed) {
  CallHooks hooks;
  std::vector<std::string> counted;
  HookSkippedCalls(hooks, [&](const DriverCall& call) { counted.emplace_back(call.name()); });
  hooks.OnFailure([](const DriverCall& /*call*/) {});
  const auto call = [&](Sanitizer_CallbackId id, const char* name, CUresult result = CUDA_SUCCESS) {
    Sanitizer_CallbackData data{};
    data.callbackSite = SANITIZER_API_EXIT;
    data.functionName = name;
    data.functionReturnValue = &result;
    hooks.Run(id, data);
  };
  call(WARPSAN_ID(cuMemDiscardBatchAsync), "cuMemDiscardBatchAsync");
  call(WARPSAN_ID(cuDeviceGetCount), "cuDeviceGetCount");
  call(kLastKnownCall + 100, "cuMemcpyWithAttributesAsync");
  call(kLastKnownCall + 101, "cuMemShuffle");
  call(kLastKnownCall + 102, "cuGraphGetId");
  call(kLastKnownCall + 103, "cuMemRefusedAsync", CUDA_ERROR_INVALID_VALUE);
  EXPECT_THAT(counted, testing::ElementsAre("cuMemDiscardBatchAsync", "cuMemcpyWithAttributesAsync",
                                            "cuMemShuffle"));
}

}  // namespace
}  // namespace warpsan
