#include "host/inject/code/image_hooks.h"

#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

namespace warpsan {

thread_local ImageHooks::Replacement* ImageHooks::pending_ = nullptr;

ImageHooks::ImageHooks(CollectorLink& link, CallHooks& hooks) : link_(link) {
  // The arguments of the calls in each group start alike.
  const CallHooks::Ids modules = {WARPSAN_ID(cuModuleLoadData), WARPSAN_ID(cuModuleLoadDataEx),
                                  WARPSAN_ID(cuModuleLoadFatBinary), WARPSAN_ID(cuModuleLoad)};
  const CallHooks::Ids libraries = {WARPSAN_ID(cuLibraryLoadData),
                                    WARPSAN_ID(cuLibraryLoadFromFile)};
  hooks.OnEntry(
      {WARPSAN_ID(cuModuleLoadData), WARPSAN_ID(cuModuleLoadDataEx),
       WARPSAN_ID(cuModuleLoadFatBinary), WARPSAN_ID(cuLibraryLoadData)},
      [this](const DriverCall& call) { ReplaceImage(call.As<cuModuleLoadData_params>().image); });
  hooks.OnEntry(
      {WARPSAN_ID(cuModuleLoad), WARPSAN_ID(cuLibraryLoadFromFile)},
      [this](const DriverCall& call) { ReplaceFile(call.As<cuModuleLoad_params>().fname); });
  hooks.OnExit(modules, [this](const DriverCall& /*call*/) { EndCall(nullptr); });
  hooks.OnExit(libraries, [this](const DriverCall& call) {
    EndCall(call.result() == CUDA_SUCCESS ? *call.As<cuLibraryLoadData_params>().library : nullptr);
  });
  // Another thread may get the same handle before the call returns.
  hooks.OnEntry({WARPSAN_ID(cuLibraryUnload)}, [this](const DriverCall& call) {
    const std::scoped_lock lock(mutex_);
    auto kept = of_libraries_.extract(call.As<cuLibraryUnload_params>().library);
    if (kept) delete std::exchange(pending_, kept.mapped().release());
  });
  hooks.OnExit({WARPSAN_ID(cuLibraryUnload)}, [this](const DriverCall& call) {
    EndCall(call.result() != CUDA_SUCCESS ? call.As<cuLibraryUnload_params>().library : nullptr);
  });
}

bool ImageHooks::Plant(std::string_view code) {
  if (code.empty()) return false;
  std::string planted = link_.Ask(protocol::PlantBeacons{}, code).tail;
  if (planted.empty()) return false;
  delete std::exchange(pending_, new Replacement{std::move(planted)});
  return true;
}

// The driver reads a call's arguments after the callback, though no manual promises that. If it did
// not, the module would come without beacons, and its kernels would count as checked in part.
void ImageHooks::ReplaceImage(const void* const& argument) {
  if (!Plant(MachineCodeAt(argument))) return;
  const void* replacement = pending_->image.data();
  if (const FatbinWrapper* wrapper = AsWrapper(argument)) {
    pending_->wrapper = *wrapper;
    pending_->wrapper.fatbin = std::exchange(replacement, &pending_->wrapper);
  }
  const_cast<const void*&>(argument) = replacement;
}

void ImageHooks::ReplaceFile(const char* const& argument) {
  std::error_code ignored;
  if (argument == nullptr || !std::filesystem::is_regular_file(argument, ignored)) return;
  std::ostringstream contents;
  contents << std::ifstream(argument, std::ios::binary).rdbuf();
  if (!Plant(contents.view())) return;
  pending_->file = UniqueFd(memfd_create("warpsan-code", MFD_CLOEXEC));
  pending_->path = "/proc/self/fd/" + std::to_string(pending_->file.get());
  if ((std::ofstream(pending_->path, std::ios::binary) << pending_->image << std::flush).good())
    const_cast<const char*&>(argument) = pending_->path.c_str();
}

void ImageHooks::EndCall(CUlibrary loaded) {
  std::unique_ptr<Replacement> replacement(std::exchange(pending_, nullptr));
  if (replacement == nullptr || loaded == nullptr) return;
  const std::scoped_lock lock(mutex_);
  of_libraries_[loaded] = std::move(replacement);
}

}  // namespace warpsan
