#include "host/cli/doctor.h"

#include <cstdlib>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "host/base/text.h"
#include "host/cli/installation.h"
#include "host/cli/sanitizer_library.h"
#include "host/cli/trial.h"
#include "host/collector/gpu_set.h"
#include "host/collector/rendezvous.h"
#include "host/report/exit_status.h"

namespace warpsan {
namespace {

// What was found, or else what is wrong and how to mend it.
using Finding = absl::StatusOr<std::string>;

constexpr int kLeastDriverVersion = 13000;

template <typename... Parts>
absl::Status Lack(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

Finding FindOwnLibrary() {
  WARPSAN_ASSIGN_OR_RETURN(const std::filesystem::path library, FindInjectedLibrary());
  return library.string();
}

Finding FindSanitizerApi() {
  WARPSAN_ASSIGN_OR_RETURN(const std::filesystem::path library, FindSanitizerLibrary());
  return library.string();
}

Finding FindDriver() {
  int version = 0;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaDriverGetVersion, &version));
  if (version == 0) {
    return Lack(
        "libcuda.so.1 cannot be loaded; install NVIDIA's driver, 580 or later, or start the "
        "container with --gpus all");
  }
  std::string release = absl::StrCat("for CUDA ", version / 1000, ".", version % 1000 / 10);
  if (version >= kLeastDriverVersion) return release;
  return Lack("it is ", release, "; install release 580 or later, which has CUDA 13");
}

Finding FindOtherTool() {
  WARPSAN_RETURN_IF_ERROR(CheckNoOtherTool());
  return "none";
}

Finding FindTemporaryFolder() {
  const auto rendezvous = Rendezvous::Create();
  if (rendezvous.ok()) return (*rendezvous)->directory().parent_path().string();
  return Lack(rendezvous.status().message(), "; set TMPDIR to a writable folder with free space");
}

absl::StatusOr<int> CountGpus() {
  int count = 0;
  const absl::Status status = WARPSAN_CUDA(cudaGetDeviceCount, &count);
  if (status.ok()) return count;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return Lack(
      status.message(),
      visible != nullptr
          ? absl::StrCat("; CUDA_VISIBLE_DEVICES is '", visible, "': unset it, or name a GPU in it")
          : "; see whether nvidia-smi lists a GPU, and whether this user may open /dev/nvidia*");
}

// Goes through the collector's own first steps.
Finding TryGpu(int ordinal) {
  cudaDeviceProp properties{};
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaGetDeviceProperties, &properties, ordinal));
  const std::string name =
      absl::StrCat(properties.name, ", sm_", properties.major, properties.minor);
  const auto gpu = Gpu::Open(properties.uuid, std::nullopt);
  if (!gpu.ok()) return Lack(name, ": ", gpu.status().message());
  const size_t available = (*gpu)->AvailableBytes();
  if (available < kMinMemoryLimit)
    return Lack(name, ": its memory is full; end the programs that hold it");
  return absl::StrCat(name, ", default compute mode, ", Grouped(available >> 20),
                      " MiB for the analysis");
}

Finding RunTrial(int ordinal) {
  WARPSAN_RETURN_IF_ERROR(CheckTrialKernels(ordinal));
  return "the race in a tiny kernel was found, and none in its fix";
}

bool Tell(const std::string& subject, const Finding& finding) {
  std::cout << absl::StrFormat(
      "%-8s %s: %s\n", finding.ok() ? "ok" : "PROBLEM", subject,
      Printable(finding.value_or(std::string(finding.status().message()))));
  return finding.ok();
}

// A trial can only fail unless all else is `ready`.
bool TellOfGpus(bool ready) {
  if (!Tell("driver", FindDriver()))
    return Tell("GPU", Lack("none can be used without the driver"));
  const absl::StatusOr<int> count = CountGpus();
  if (!count.ok()) return Tell("GPU", count.status());
  bool any = false;
  for (int ordinal = 0; ordinal < *count; ++ordinal) {
    any |= Tell(absl::StrCat("GPU ", ordinal), TryGpu(ordinal)) && ready &&
           Tell(absl::StrCat("trial on GPU ", ordinal), RunTrial(ordinal));
  }
  return any;
}

}  // namespace

int Doctor() {
  bool ready = Tell("injected library", FindOwnLibrary());
  ready &= Tell("Sanitizer API", FindSanitizerApi());
  ready &= Tell("other CUDA tools", FindOtherTool());
  ready &= Tell("temporary folder", FindTemporaryFolder());
  ready &= TellOfGpus(ready);
  std::cout << (ready ? "warpsan can check programs here.\n"
                      : "warpsan cannot check programs here. replay, merge and inspect need none "
                        "of this.\n");
  return ready ? 0 : kExitCheckFailed;
}

}  // namespace warpsan
