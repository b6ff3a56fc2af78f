// Has the collector plant beacons in the code that the program loads, and gives the driver that
// code in its place. See host/beacons/planting.h.

#ifndef WARPSAN_HOST_INJECT_CODE_IMAGE_HOOKS_H_
#define WARPSAN_HOST_INJECT_CODE_IMAGE_HOOKS_H_

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "host/base/posix.h"
#include "host/inject/code/image_extent.h"
#include "host/inject/driver/call_hooks.h"
#include "host/inject/link/collector_link.h"

namespace warpsan {

// For any thread.
class ImageHooks {
 public:
  ImageHooks(CollectorLink& link, CallHooks& hooks);

 private:
  struct Replacement {
    std::string image;
    FatbinWrapper wrapper{};
    UniqueFd file{-1};  // For a call that loads a file.
    std::string path;
  };

  // False if the code stays as it is.
  bool Plant(std::string_view code);
  void ReplaceImage(const void* const& argument);
  void ReplaceFile(const char* const& argument);
  void EndCall(CUlibrary loaded);

  // Of the call that this thread is in.
  static thread_local Replacement* pending_;

  CollectorLink& link_;
  std::mutex mutex_;
  // The driver may read a library's image whenever a context needs it.
  std::unordered_map<CUlibrary, std::unique_ptr<Replacement>> of_libraries_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_IMAGE_HOOKS_H_
