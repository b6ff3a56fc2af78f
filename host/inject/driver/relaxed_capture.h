// Keeps our calls to the driver from spoiling a stream capture under way.

#ifndef WARPSAN_HOST_INJECT_DRIVER_RELAXED_CAPTURE_H_
#define WARPSAN_HOST_INJECT_DRIVER_RELAXED_CAPTURE_H_

#include "host/inject/driver/cuda_api.h"

namespace warpsan {

class RelaxedCapture {
 public:
  explicit RelaxedCapture(const CudaApi& api) : api_(api) {
    api_.cuThreadExchangeStreamCaptureMode(&mode_);
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { api_.cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  const CudaApi& api_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_RELAXED_CAPTURE_H_
