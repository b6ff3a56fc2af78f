#include "host/cli/output_set.h"

#include <algorithm>
#include <string>
#include <system_error>

#include "host/output/html_format.h"
#include "host/output/json_format.h"
#include "host/output/junit_format.h"
#include "host/output/sarif_format.h"
#include "host/triage/baseline.h"
#include "host/triage/suppression_writer.h"

namespace warpsan {
namespace {

// The root of the Git checkout that the working directory lies in, or else that directory.
std::filesystem::path RepositoryRoot() {
  std::error_code ignored;
  std::filesystem::path current = std::filesystem::current_path(ignored);
  for (std::filesystem::path folder = current; folder.has_relative_path();
       folder = folder.parent_path()) {
    if (exists(folder / ".git", ignored)) return folder;
  }
  return current;
}

std::string Format(OutputFormat format, const RunResult& result) {
  switch (format) {
    case OutputFormat::kSarif:
      return FormatSarif(result, RepositoryRoot());
    case OutputFormat::kJunit:
      return FormatJunit(result);
    case OutputFormat::kHtml:
      return FormatHtml(result);
    case OutputFormat::kSuppressions:
      return FormatSuppressions(result);
    case OutputFormat::kBaseline:
      return FormatBaseline(result);
    case OutputFormat::kJson:
      break;
  }
  return FormatJson(result);
}

}  // namespace

absl::Status OutputSet::Add(OutputFormat format, const std::filesystem::path& path) {
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, OutputFile::Create(path));
  // A pipe must stay open. A temporary file would be left behind if we were killed.
  if (!file->is_direct()) file.reset();
  outputs_.push_back({format, path, std::move(file)});
  return absl::OkStatus();
}

std::optional<std::filesystem::path> OutputSet::Drop(OutputFormat format) {
  const auto output = std::ranges::find(outputs_, format, &Output::format);
  if (output == outputs_.end()) return std::nullopt;
  output->settled = true;
  return output->path;
}

absl::Status OutputSet::Write(Output& output, const RunResult& result) {
  std::unique_ptr<OutputFile> file = std::move(output.file);
  if (file == nullptr) {
    WARPSAN_ASSIGN_OR_RETURN(file, OutputFile::Create(output.path));
  }
  output.settled = file->is_direct();
  WARPSAN_RETURN_IF_ERROR(file->Append(Format(output.format, result)));
  return file->Commit();
}

void OutputSet::Write(const std::function<RunResult()>& conclude,
                      const std::function<void(const absl::Status&)>& fail) {
  for (bool again = !outputs_.empty(); std::exchange(again, false);) {
    const RunResult result = conclude();
    for (Output& output : outputs_) {
      const absl::Status status = output.settled ? absl::OkStatus() : Write(output, result);
      if (status.ok()) continue;
      fail(status);
      output.settled = again = true;
      break;
    }
  }
}

}  // namespace warpsan
