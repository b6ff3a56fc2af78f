#include "host/cli/trial.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "device/trial_kernels.h"
#include "host/base/mapped_file.h"
#include "host/base/posix.h"
#include "host/cli/installation.h"
#include "host/collector/command.h"
#include "host/gpu/cuda_calls.h"
#include "host/output/json_reader.h"
#include "host/output/outcome.h"

namespace warpsan {

absl::StatusOr<int> RunTrialKernels(int ordinal) {
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaSetDevice, ordinal));
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(LaunchTrialKernels));
  WARPSAN_RETURN_IF_ERROR(WARPSAN_CUDA(cudaDeviceSynchronize));
  return 0;
}

absl::Status CheckTrialKernels(int ordinal) {
  const UniqueFd json(memfd_create("trial", 0));
  if (!json.valid()) return ErrnoStatus("memfd_create");
  const std::string self = Resolve("/proc/self/exe");
  const std::string json_path = absl::StrCat("/dev/fd/", json.get());
  const std::vector<std::string> words = {self, "--log-file", "/dev/null",   "--timeout",
                                          "60", "--json",     json_path,     "--",
                                          self, "doctor",     "--trial-gpu", absl::StrCat(ordinal)};
  pid_t child = 0;
  errno = posix_spawn(&child, self.c_str(), nullptr, nullptr, PointersTo(words).data(), environ);
  if (errno != 0) return ErrnoStatus("cannot start " + self);
  waitpid(child, nullptr, 0);

  WARPSAN_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(json_path));
  WARPSAN_ASSIGN_OR_RETURN(const RunResult result, ParseJsonReport(file.bytes()));
  const bool is_right =
      result.reports.size() == 1 && result.reports[0].kind == HazardKind::kMissingBarrier &&
      result.summary.checked == 2 && result.program_status == 0 && !result.fell_short;
  if (is_right) return absl::OkStatus();
  std::vector<std::string> problems = ProblemsOf(result);
  problems.push_back(SummaryLineOf(result));
  return absl::FailedPreconditionError("a trial with one race in two launches went wrong: " +
                                       absl::StrJoin(problems, "; "));
}

}  // namespace warpsan
