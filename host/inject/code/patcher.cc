#include "host/inject/code/patcher.h"

#include "host/inject/code/patch_points.h"

extern "C" const unsigned char kWarpsanPatches[];
extern "C" const unsigned char kWarpsanSteeredPatches[];

namespace warpsan {

void Patcher::Patch(CUcontext context, CUmodule module, bool has_beacons) {
  const std::scoped_lock lock(mutex_);
  if (!prepared_.contains(context)) {
    WARPSAN_CALL(api_, sanitizerAddPatches, is_steered_ ? kWarpsanSteeredPatches : kWarpsanPatches,
                 context);
    prepared_.insert(context);
  }
  for (const auto& [instruction, function] : PatchPointsFor(has_beacons)) {
    WARPSAN_CALL(api_, sanitizerPatchInstructions, instruction, module, function);
  }
  WARPSAN_CALL(api_, sanitizerPatchModule, module);
}

void Patcher::Unpatch(CUmodule module) {
  const std::scoped_lock lock(mutex_);
  WARPSAN_CALL(api_, sanitizerUnpatchModule, module);
}

void Patcher::ContextDestroyed(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  prepared_.erase(context);
}

}  // namespace warpsan
