#include "host/cli/installation.h"

#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "host/cli/environment.h"

namespace warpsan {

namespace fs = std::filesystem;

fs::path Resolve(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

fs::path OwnLibraryDirectory() {
  return Resolve("/proc/self/exe").parent_path().parent_path() / "lib" / "warpsan";
}

absl::Status CheckNoOtherTool() {
  // compute-sanitizer has a way in of its own.
  for (const char* name : {kInjectionVariable, "NV_SANITIZER_INJECTION_PORT_BASE"}) {
    if (Variable(name).empty()) continue;
    return absl::FailedPreconditionError(
        absl::StrCat("CUDA takes one tool at a time, and another has set ", name, "=",
                     Variable(name), "; run warpsan outside that tool, or unset the variable"));
  }
  return absl::OkStatus();
}

absl::StatusOr<fs::path> FindInjectedLibrary() {
  fs::path library = OwnLibraryDirectory() / "libwarpsan_inject.so";
  if (Resolve(library).empty()) {
    return absl::NotFoundError(library.string() +
                               " is missing; keep warpsan's bin and lib folders side by side");
  }
  return library;
}

}  // namespace warpsan
