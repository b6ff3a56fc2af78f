#include "host/cli/sanitizer_library.h"

#include <dlfcn.h>
#include <glob.h>
#include <sanitizer.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/base/posix.h"
#include "host/cli/environment.h"
#include "host/cli/installation.h"
#include "host/protocol/messages.h"

namespace warpsan {
namespace {

using Path = std::filesystem::path;

constexpr const char* kSanitizerLibrary = "libsanitizer-public.so";
constexpr const char* kWhatToInstall =
    "install the compute-sanitizer of CUDA 13 or later, or run `pip install "
    "'nvidia-cuda-sanitizer-api>=13'`, "
    "or set WARPSAN_SANITIZER_LIBRARY to the path of such a libsanitizer-public.so";

// The library does not tell its release, but each release knows more of the driver's calls.
constexpr Sanitizer_CallbackId kCallsOfCuda13 = 806;

void AddMatches(const Path& folder, const char* pattern, std::vector<Path>& paths) {
  glob_t matches{};
  if (glob((folder / pattern).c_str(), 0, nullptr, &matches) == 0) {
    paths.insert(paths.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  globfree(&matches);
}

// Where warpsan itself is installed, the toolkits and Python environments that the environment
// points to, and then the usual places.
std::vector<Path> InstallationRoots() {
  std::vector<Path> roots = {OwnLibraryDirectory().parent_path().parent_path(),
                             Variable("CUDA_HOME"), Variable("CUDA_PATH")};
  const std::vector<std::string> search_path = absl::StrSplit(Variable("PATH"), ':');
  for (const char* tool : {"compute-sanitizer", "nvcc", "python3"}) {
    for (const Path directory : search_path) {
      const Path found = Resolve(directory / tool);
      if (!found.empty())
        roots.insert(roots.end(),
                     {Resolve(directory).parent_path(), found.parent_path().parent_path()});
    }
  }
  roots.insert(roots.end(), {Variable("CONDA_PREFIX"), Variable("VIRTUAL_ENV"),
                             Path(Variable("HOME")) / ".local", "/usr/local", "/opt/cuda",
                             "/usr/lib/nvidia-cuda-toolkit"});
  AddMatches("/usr/local", "cuda*", roots);
  std::erase(roots, Path());
  return roots;
}

std::vector<Path> Candidates() {
  std::vector<Path> folders;
  for (const Path& root : InstallationRoots()) {
    folders.push_back(root / "compute-sanitizer");
    AddMatches(root, "lib*/python3*/*-packages/nvidia/cu[0-9]*/*", folders);
    AddMatches(root, "nvidia/cu[0-9]*/*", folders);  // As pip's --target lays it out.
  }
  const std::vector<std::string> loader_path =
      absl::StrSplit(Variable("LD_LIBRARY_PATH"), ':', absl::SkipEmpty());
  folders.insert(folders.end(), loader_path.begin(), loader_path.end());
  // A build tree links to the copy whose headers it was built with.
  folders.push_back(OwnLibraryDirectory());
  std::vector<Path> libraries;
  for (const Path& folder : folders) {
    const Path found = Resolve(folder / kSanitizerLibrary);
    if (!found.empty() && std::ranges::count(libraries, found) == 0) libraries.push_back(found);
  }
  return libraries;
}

// The number of the last call that it knows, or why it cannot be used.
std::string CountCalls(const Path& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return dlerror();
  const auto subscribe =
      reinterpret_cast<decltype(&sanitizerSubscribe)>(dlsym(library, "sanitizerSubscribe"));
  const auto enable = reinterpret_cast<decltype(&sanitizerEnableCallback)>(
      dlsym(library, "sanitizerEnableCallback"));
  Sanitizer_SubscriberHandle subscriber = nullptr;
  const Sanitizer_CallbackFunc ignore = [](void*, Sanitizer_CallbackDomain, Sanitizer_CallbackId,
                                           const void*) {};
  if (subscribe == nullptr || enable == nullptr ||
      subscribe(&subscriber, ignore, nullptr) != SANITIZER_SUCCESS) {
    return path.string() + " is not the Sanitizer API";
  }
  Sanitizer_CallbackId last = 4 * kCallsOfCuda13;
  while (last > 0 &&
         enable(0, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, last) != SANITIZER_SUCCESS)
    --last;
  return absl::StrCat(last);
}

// In a process of its own, as a subscriber would see the collector's own use of CUDA.
absl::StatusOr<uint32_t> KnownCallsOf(const Path& path) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return ErrnoStatus("pipe");
  const UniqueFd from_child(ends[0]);
  const pid_t child = fork();
  if (child == 0) _exit(dprintf(ends[1], "%s", CountCalls(path).c_str()) > 0 ? 0 : 1);
  close(ends[1]);
  if (child < 0) return ErrnoStatus("fork");
  std::string answer(PIPE_BUF, '\0');
  answer.resize(std::max<ssize_t>(read(from_child.get(), answer.data(), answer.size()), 0));
  waitpid(child, nullptr, 0);
  uint32_t calls = 0;
  if (!absl::SimpleAtoi(answer, &calls)) {
    return absl::FailedPreconditionError(answer.empty() ? path.string() + " cannot be loaded"
                                                        : answer);
  }
  if (calls >= kCallsOfCuda13) return calls;
  return absl::FailedPreconditionError(
      path.string() + " is of CUDA 12 or earlier, and would miss some of the driver's calls");
}

}  // namespace

absl::StatusOr<Path> FindSanitizerLibrary() {
  const std::string named = Variable(protocol::kSanitizerVariable);
  if (!named.empty() && Resolve(named).empty()) {
    return absl::NotFoundError(absl::StrCat(named, " does not exist; ", kWhatToInstall));
  }
  absl::Status problem = absl::NotFoundError(absl::StrCat("no ", kSanitizerLibrary, " was found"));
  Path newest;
  uint32_t most_calls = 0;
  for (const Path& library :
       named.empty() ? Candidates() : std::vector{std::filesystem::absolute(named)}) {
    const absl::StatusOr<uint32_t> calls = KnownCallsOf(library);
    if (!calls.ok()) problem = calls.status();
    if (calls.value_or(0) <= most_calls) continue;
    most_calls = *calls;
    newest = library;
  }
  if (!newest.empty()) return newest;
  return absl::Status(problem.code(), absl::StrCat(problem.message(), "; ", kWhatToInstall));
}

}  // namespace warpsan
