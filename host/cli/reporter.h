// Owns a run's findings, and puts them out in every form that was asked for.

#ifndef WARPSAN_HOST_CLI_REPORTER_H_
#define WARPSAN_HOST_CLI_REPORTER_H_

#include <filesystem>
#include <memory>
#include <vector>

#include "host/base/status.h"
#include "host/cli/log.h"
#include "host/cli/options.h"
#include "host/cli/output_set.h"
#include "host/report/findings.h"
#include "host/report/printer.h"
#include "host/triage/triage.h"

namespace warpsan {

class Reporter {
 public:
  // Fails if an input cannot be read or an output cannot be written. `kept` are the command's own
  // files, which no output may replace.
  static absl::StatusOr<std::unique_ptr<Reporter>> Create(const ReportOptions& options,
                                                          std::vector<std::filesystem::path> kept);

  Findings& findings() { return findings_; }
  Printer& printer() { return printer_; }

  // Writes the summary and the files. Returns warpsan's exit status.
  int Finish(int program_status);

 private:
  explicit Reporter(const ReportOptions& options);

  absl::Status Open();

  ReportOptions options_;
  std::unique_ptr<Triage> triage_;
  Findings findings_;
  Log log_;
  Printer printer_;
  OutputSet outputs_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_REPORTER_H_
