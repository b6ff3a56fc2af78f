// The files that are written from a run's result.

#ifndef WARPSAN_HOST_CLI_OUTPUT_SET_H_
#define WARPSAN_HOST_CLI_OUTPUT_SET_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "host/base/output_file.h"
#include "host/base/status.h"
#include "host/cli/options.h"
#include "host/report/report.h"

namespace warpsan {

class OutputSet {
 public:
  // Fails if the file cannot be written, which is better known before a long run.
  absl::Status Add(OutputFormat format, const std::filesystem::path& path);

  // Leaves a file as it is. Returns its name, if it was to be written.
  std::optional<std::filesystem::path> Drop(OutputFormat format);

  // A file that cannot be written is given to `fail`, and the others are then written again, from
  // the result as it is after that.
  void Write(const std::function<RunResult()>& conclude,
             const std::function<void(const absl::Status&)>& fail);

 private:
  struct Output {
    OutputFormat format;
    std::filesystem::path path;
    std::unique_ptr<OutputFile> file;  // Only a stream is kept open.
    bool settled = false;              // It has failed, or is a stream that has been written.
  };

  static absl::Status Write(Output& output, const RunResult& result);

  std::vector<Output> outputs_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_OUTPUT_SET_H_
