// Owns a run's findings, and puts them out in every form that was asked for.

#ifndef WARPSAN_HOST_CLI_REPORTER_H_
#define WARPSAN_HOST_CLI_REPORTER_H_

#include <memory>

#include "host/base/output_file.h"
#include "host/base/status.h"
#include "host/cli/options.h"
#include "host/report/findings.h"
#include "host/report/printer.h"

namespace warpsan {

class Reporter {
 public:
  // Fails if an output cannot be written, which is better known before a long run.
  static absl::StatusOr<std::unique_ptr<Reporter>> Create(const ReportOptions& options);

  Findings& findings() { return findings_; }
  Printer& printer() { return printer_; }

  // Writes the summary and the files. Returns warpsan's exit status.
  int Finish(int program_status);

 private:
  explicit Reporter(const ReportOptions& options);

  ReportOptions options_;
  Findings findings_;
  Printer printer_;
  std::unique_ptr<OutputFile> json_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_REPORTER_H_
