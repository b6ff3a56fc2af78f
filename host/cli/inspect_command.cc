#include "host/cli/inspect_command.h"

#include <sys/stat.h>

#include <iostream>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/base/output_file.h"
#include "host/base/text.h"
#include "host/inspect/code_file.h"
#include "host/inspect/json_listing.h"
#include "host/inspect/module_summary.h"
#include "host/inspect/text_listing.h"

namespace warpsan {
namespace {

int Fail(const absl::Status& status, int exit_status) {
  std::cerr << "warpsan: " << Printable(std::string(status.message())) << "\n";
  return exit_status;
}

bool IsStandardOutput(const std::filesystem::path& path) {
  struct stat file = {};
  struct stat output = {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

// Puts each module out in every form that was asked for. After an error it writes no more.
class Listing {
 public:
  Listing(bool text, std::unique_ptr<OutputFile> json) : text_(text), json_(std::move(json)) {
    WriteJson(JsonOpening());
  }

  const absl::Status& status() const { return status_; }

  void Add(const ModuleSummary& module) {
    ++modules_;
    kernels_ += module.kernels.size();
    if (text_) WriteText(ModuleText(module, modules_));
    if (json_ != nullptr) WriteJson(ModuleJson(module, modules_));
  }

  void Finish(const absl::Status& reading) {
    if (text_ && reading.ok()) {
      WriteText(
          absl::StrCat(Counted(kernels_, "kernel"), " in ", Counted(modules_, "module"), "\n"));
    }
    WriteJson(
        JsonClosing(reading.ok() ? std::nullopt : std::optional<std::string>(reading.message())));
    if (json_ != nullptr && status_.ok()) status_ = json_->Commit();
  }

 private:
  void WriteText(const std::string& text) {
    if (status_.ok() && !(std::cout << text << std::flush)) {
      status_ = ErrnoStatus("cannot write to standard output");
    }
  }

  void WriteJson(const std::string& text) {
    if (json_ != nullptr && status_.ok()) status_ = json_->Append(text);
  }

  bool text_;
  std::unique_ptr<OutputFile> json_;
  uint64_t modules_ = 0;
  uint64_t kernels_ = 0;
  absl::Status status_;
};

absl::Status WithName(const std::filesystem::path& path, const absl::Status& error) {
  if (error.ok()) return error;
  const char* verdict = absl::IsDataLoss(error) ? " is damaged: " : " cannot be inspected: ";
  return {error.code(), absl::StrCat(path.string(), verdict, error.message())};
}

}  // namespace

int Inspect(const InspectOptions& options) {
  absl::StatusOr<CodeFile> file = CodeFile::Open(options.file);
  if (!file.ok() && !absl::IsDataLoss(file.status())) return Fail(file.status(), kExitUsage);
  absl::StatusOr<std::unique_ptr<OutputFile>> json = nullptr;
  if (options.json.has_value()) json = OutputFile::Create(*options.json);
  if (!json.ok()) return Fail(json.status(), kExitUsage);

  Listing listing(!options.json.has_value() || !IsStandardOutput(*options.json), *std::move(json));
  const auto add = [&](StoredModule stored) -> absl::Status {
    WARPSAN_ASSIGN_OR_RETURN(const ModuleSummary module, Summarize(std::move(stored)));
    listing.Add(module);
    return listing.status();
  };
  const absl::Status reading =
      WithName(options.file, file.ok() ? file->ForEachModule(add) : file.status());
  listing.Finish(reading);
  if (!listing.status().ok()) return Fail(listing.status(), kExitCheckFailed);
  return reading.ok() ? 0 : Fail(reading, kExitCheckFailed);
}

}  // namespace warpsan
