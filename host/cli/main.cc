// warpsan: hands the command line to the command that it names.

#include <spdlog/cfg/helpers.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <exception>

#include "host/base/text.h"
#include "host/cli/check_commands.h"
#include "host/cli/doctor.h"
#include "host/cli/file_names.h"
#include "host/cli/inspect_command.h"
#include "host/cli/merge_command.h"
#include "host/cli/options.h"
#include "host/cli/provoke_command.h"
#include "host/cli/trial.h"

namespace warpsan {
namespace {

absl::StatusOr<int> Execute(const InspectOptions& options) {
  if (options.json.has_value())
    WARPSAN_RETURN_IF_ERROR(CheckDistinct({*options.json}, {options.file}));
  return Inspect(options);
}

absl::StatusOr<int> Execute(const DoctorOptions& options) {
  return options.trial_gpu.has_value() ? RunTrialKernels(*options.trial_gpu) : Doctor();
}
absl::StatusOr<int> Execute(const EarlyExit& exit) { return exit.status; }

int Main(const std::vector<std::string>& arguments) {
  const absl::StatusOr<int> status =
      std::visit([](const auto& options) { return Execute(options); }, ParseOptions(arguments));
  if (!status.ok()) spdlog::error("{}", Printable(std::string(status.status().message())));
  return status.value_or(kExitUsage);
}

}  // namespace
}  // namespace warpsan

int main(int argc, char** argv) {
  try {
    spdlog::set_default_logger(spdlog::stderr_logger_mt("warpsan"));
    spdlog::set_pattern("%n: %v");
    if (const char* level = std::getenv("WARPSAN_LOG")) {
      spdlog::set_pattern("%n: %T.%f %v");
      spdlog::cfg::helpers::load_levels(level);
    }
    return warpsan::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsan: check failed: %s\n", error.what());
    return warpsan::kExitCheckFailed;
  }
}
