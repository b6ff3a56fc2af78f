// From the inside out, a stack has these layers, of which any may be missing:
//
//   1. the tool, the driver and the runtime's internals;
//   2. the API function of a static runtime;
//   3. the wrappers in the toolkit's headers;
//   4. nvcc's launch stubs, and the host function that bears the kernel's name;
//   5. the user's frames;
//   6. the C library's start of the program or thread.
//
// A name counts only in its own layer, so a user's `cudaHelper` further out stays.

#include "host/stacks/user_frames.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "host/base/kernel_name.h"
#include "host/base/source_origin.h"

namespace warpsan {
namespace {

using Frames = std::span<const RawFrame>;

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view p) { return text.starts_with(p); });
}

// `ns::Run<int>(int*)` gives `ns::Run`.
std::string QualifiedName(std::string_view function) {
  const std::string name =
      absl::StrReplaceAll(std::string(function), {{"(anonymous namespace)::", ""}});
  return name.substr(0, name.find_first_of("<("));
}

// `ns::Run<int>(int*)` gives `Run`.
std::string BareName(std::string_view function) {
  const std::string name = QualifiedName(function);
  return name.substr(name.rfind(':') + 1);
}

bool IsApiName(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && name.size() > prefix.size() &&
         absl::ascii_isupper(name[prefix.size()]);
}

// `cuMemcpyHtoD_v2_ptds` gives `cuMemcpyHtoD`. No API function has an underscore of its own.
std::string ApiName(std::string_view function) {
  return std::string(function.substr(0, function.find_first_of("_<(")));
}

bool InCLibrary(const HostFrame& frame) {
  return StartsWithAny(frame.module, {"libc.so", "libc-2.", "libpthread.so", "libpthread-2.",
                                      "libdl.so", "ld-linux", "ld-2."});
}

bool InSharedRuntime(const HostFrame& frame) {
  // Python wheels put a hash into the names of the libraries that they bundle.
  return StartsWithAny(frame.module, {"libcudart.so", "libcudart-"});
}

bool IsInternal(const HostFrame& frame) {
  return InSharedRuntime(frame) ||
         StartsWithAny(frame.module,
                       {"libwarpsan_inject.so", "libsanitizer-public.so", "libcuda.so"}) ||
         StartsWithAny(frame.function, {"libcudart_static_", "__cudart"});
}

// The static runtime has C linkage and no debug information.
bool MayBeStaticApi(const HostFrame& frame) {
  return IsApiName(frame.function, "cuda") && frame.file.empty() &&
         frame.function.find('(') == std::string::npos;
}

bool IsHeaderWrapper(const HostFrame& frame, std::string_view call) {
  const std::string name = QualifiedName(frame.function);
  if (name.starts_with("__cudaLaunchKernel")) return true;
  if (!frame.file.empty()) return frame.file.ends_with("/cuda_runtime.h");
  // All other wrappers that launch, copy or allocate overload the function that they call.
  return !name.empty() && (name == call || name == "cudaLaunchKernelEx" ||
                           name == "cudaMallocHost" || name == "cudaMallocAsync");
}

// The bare name of the kernel that `function` is a stub for. Empty if it is no stub.
std::string KernelOfStub(std::string_view function) {
  constexpr std::string_view kStub = "__device_stub_";
  constexpr std::string_view kWrapper = "__wrapper__device_stub_";
  const std::string name = BareName(function);
  if (name.starts_with(kStub)) return BareName(ShortName(name.substr(kStub.size())));
  return name.starts_with(kWrapper) ? name.substr(kWrapper.size()) : "";
}

// Layers 1 and 2. They may call each other through the C library, as in pthread_once.
Frames DropRuntime(Frames frames, std::string& call) {
  size_t end = 0;
  bool api_may_follow = true;
  for (size_t i = 0; i < frames.size(); ++i) {
    const HostFrame& frame = frames[i].frame;
    if (IsInternal(frame) || (api_may_follow && MayBeStaticApi(frame))) {
      api_may_follow = IsInternal(frame) && !InSharedRuntime(frame);
      end = i + 1;
      if (IsApiName(frame.function, "cuda") || IsApiName(frame.function, "cu")) {
        call = ApiName(frame.function);
      }
    } else if (!InCLibrary(frame)) {
      break;
    }
  }
  return frames.subspan(end);
}

Frames DropHeaderWrappers(Frames frames, std::string& call) {
  for (; !frames.empty() && IsHeaderWrapper(frames[0].frame, call); frames = frames.subspan(1)) {
    if (IsApiName(frames[0].frame.function, "cuda")) call = ApiName(frames[0].frame.function);
  }
  return frames;
}

Frames DropLaunchStubs(Frames frames, std::string& call) {
  std::string kernel;
  for (; !frames.empty(); frames = frames.subspan(1)) {
    const auto& [frame, role] = frames[0];
    if (std::string name = KernelOfStub(frame.function); !name.empty()) {
      kernel = std::move(name);
    } else if (!kernel.empty() && BareName(frame.function) == kernel) {
      // If the kernel's own function left by a tail call, this is a launcher of the same name.
      return role == LaunchRole::kLauncher && !frame.inlined ? frames : frames.subspan(1);
    } else if (role != LaunchRole::kStub) {
      break;
    }
    call = "cudaLaunchKernel";
  }
  return frames;
}

// Layer 6. In a stripped program, `_start` is known only as the caller of `__libc_start_main`.
Frames DropStartUp(Frames frames) {
  const auto start = std::ranges::find_if(
      frames, [](const RawFrame& raw) { return raw.frame.function.starts_with("__libc_start_"); });
  size_t end = start - frames.begin();
  while (end > 0 && InCLibrary(frames[end - 1].frame)) --end;
  return frames.first(end);
}

}  // namespace

HostStack KeepUserFrames(std::span<const RawFrame> frames) {
  HostStack stack;
  frames = DropRuntime(frames, stack.call);
  frames = DropHeaderWrappers(frames, stack.call);
  frames = DropLaunchStubs(frames, stack.call);
  for (const RawFrame& raw : DropStartUp(frames)) stack.frames.push_back(raw.frame);
  return stack;
}

void FoldIntoPython(std::span<const HostFrame> python, HostStack& stack) {
  const auto interpreter = std::ranges::find_if(stack.frames, [](const HostFrame& frame) {
    return StartsWithAny(frame.module, {"python", "libpython"});
  });
  stack.library_frames.assign(stack.frames.begin(), interpreter);
  const auto first = std::ranges::min_element(
      python, {}, [](const HostFrame& frame) { return OriginOfSource(frame.file); });
  stack.library_frames.insert(stack.library_frames.end(), python.begin(), first);
  stack.frames.assign(first, python.end());
}

}  // namespace warpsan
