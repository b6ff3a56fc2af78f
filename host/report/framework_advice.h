// Advice for those who write no CUDA: in the terms of PyTorch, CuPy and Triton, and for the caller
// of a library.

#ifndef WARPSAN_HOST_REPORT_FRAMEWORK_ADVICE_H_
#define WARPSAN_HOST_REPORT_FRAMEWORK_ADVICE_H_

#include <optional>
#include <string>

#include "host/report/report.h"

namespace warpsan {

// Whether PyTorch is among its frames. `stack` may be null.
bool IsOfPyTorch(const HostStack* stack);

// How to order `first` before `second`, two operations that are called `earlier` and `later`.
// Nothing unless PyTorch or CuPy has issued them.
std::optional<std::string> AdviseStreamsInPython(const ReportedAccess& first,
                                                 const ReportedAccess& second,
                                                 const std::string& earlier,
                                                 const std::string& later);

// For a race within a launch. Nothing unless the kernel is Triton's or a stock library's, and there
// is better advice than CUDA's.
std::optional<std::string> AdviseKernelsUser(const Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_FRAMEWORK_ADVICE_H_
