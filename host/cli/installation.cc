#include "host/cli/installation.h"

#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/cli/environment.h"
#include "host/protocol/messages.h"

namespace warpsan {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSanitizerLibrary = "libsanitizer-public.so";

// With links followed; empty if there is no such file.
fs::path Resolve(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

fs::path OwnLibraryDirectory() {
  return Resolve("/proc/self/exe").parent_path().parent_path() / "lib" / "warpsan";
}

// The toolkits that the environment points to, then the usual places of one.
std::vector<fs::path> ToolkitRoots() {
  std::vector<fs::path> roots = {Variable("CUDA_HOME"), Variable("CUDA_PATH")};
  const std::vector<std::string> search_path = absl::StrSplit(Variable("PATH"), ':');
  for (const char* tool : {"compute-sanitizer", "nvcc"}) {
    for (const std::string& directory : search_path) {
      roots.push_back(Resolve(fs::path(directory) / tool).parent_path().parent_path());
    }
  }
  roots.insert(roots.end(), {Variable("CONDA_PREFIX"), "/usr/local/cuda", "/opt/cuda",
                             "/usr/lib/nvidia-cuda-toolkit"});
  std::erase(roots, fs::path());
  return roots;
}

}  // namespace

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

std::optional<fs::path> FindSanitizerLibrary() {
  if (const std::string named = Variable(protocol::kSanitizerVariable); !named.empty()) {
    return fs::absolute(named);
  }
  std::vector<fs::path> candidates;
  for (const fs::path& root : ToolkitRoots()) {
    candidates.push_back(root / "compute-sanitizer" / kSanitizerLibrary);
  }
  // A build tree links to the copy whose headers it was built with.
  candidates.push_back(OwnLibraryDirectory() / kSanitizerLibrary);
  for (const fs::path& candidate : candidates) {
    if (fs::path found = Resolve(candidate); !found.empty()) return found;
  }
  return std::nullopt;
}

}  // namespace warpsan
