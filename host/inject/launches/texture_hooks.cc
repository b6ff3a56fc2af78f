#include "host/inject/launches/texture_hooks.h"

#include <optional>

#include "device/image_table.h"
#include "host/inject/streams/array_table.h"

namespace warpsan {
namespace {

Image MakeImage(const ArrayLayout& layout, uint64_t pitch) {
  return {.address = layout.texel_bytes != 0 ? layout.address : 0,
          .pitch = static_cast<uint32_t>(pitch),
          .sizes = {static_cast<int32_t>(layout.width), static_cast<int32_t>(layout.height),
                    static_cast<int32_t>(layout.depth)},
          .texel_bytes = static_cast<uint8_t>(layout.texel_bytes)};
}

// Its address is 0 for a mipmap, and wherever else the layout is not known.
Image ImageOf(const CUDA_RESOURCE_DESC& resource) {
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) {
    const ArrayLayout layout = FindArray(resource.res.array.hArray).value_or(ArrayLayout());
    return MakeImage(layout, layout.pitch());
  }
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& rows = resource.res.pitch2D;
    return MakeImage(
        {rows.devPtr, BytesOfTexel(rows.format, rows.numChannels), rows.width, rows.height, 1},
        rows.pitchInBytes);
  }
  if (resource.resType != CU_RESOURCE_TYPE_LINEAR) return {};
  const auto& line = resource.res.linear;
  const uint64_t texel = BytesOfTexel(line.format, line.numChannels);
  return MakeImage({line.devPtr, texel, texel != 0 ? line.sizeInBytes / texel : 0, 1, 1}, 0);
}

// Only normalized coordinates wrap.
Image::Edge EdgeOf(CUaddress_mode mode, bool normalized) {
  if (mode == CU_TR_ADDRESS_MODE_BORDER) return Image::Edge::kNothing;
  if (mode == CU_TR_ADDRESS_MODE_CLAMP || !normalized) return Image::Edge::kClamp;
  return mode == CU_TR_ADDRESS_MODE_WRAP ? Image::Edge::kWrap : Image::Edge::kMirror;
}

void HookArrays(StepLog& log, CallHooks& hooks) {
  const auto add = [&log](CUarray array, const CUDA_ARRAY3D_DESCRIPTOR& shape) {
    if (const std::optional<ArrayLayout> layout = AddArray(array, shape))
      log.Tell(protocol::Allocate{
          layout->address, layout->bytes(), MemoryKind::kArray, {}, log.Stack()});
  };
  hooks.OnSuccess({WARPSAN_ID(cuArrayCreate_v2)}, [add](const DriverCall& call) {
    const auto& [array, shape] = call.As<cuArrayCreate_v2_params>();
    add(*array, {shape->Width, shape->Height, 0, shape->Format, shape->NumChannels});
  });
  hooks.OnSuccess({WARPSAN_ID(cuArray3DCreate_v2)}, [add](const DriverCall& call) {
    const auto& [array, shape] = call.As<cuArray3DCreate_v2_params>();
    add(*array, *shape);
  });
  hooks.OnEntry({WARPSAN_ID(cuArrayDestroy)}, [&log](const DriverCall& call) {
    if (const std::optional<ArrayLayout> layout = RemoveArray(call.As<CUarray>()))
      log.Tell(Freed{layout->address});
  });
}

}  // namespace

void HookTextures(StepLog& log, StreamTable& streams, Tracker& tracker, CallHooks& hooks) {
  HookArrays(log, hooks);
  hooks.OnSuccess({WARPSAN_ID(cuTexObjectCreate)}, [&streams, &tracker](const DriverCall& call) {
    const auto& [handle, resource, texture, view] = call.As<cuTexObjectCreate_params>();
    Image image = view == nullptr ? ImageOf(*resource) : Image{};
    image.handle = static_cast<uint32_t>(*handle);
    image.normalized = (texture->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    for (int axis = 0; axis < Image::kAxes; ++axis)
      image.edges[axis] = EdgeOf(texture->addressMode[axis], image.normalized);
    tracker.AnnounceImage(streams.RootOf(call.context()), image);
  });
  hooks.OnSuccess({WARPSAN_ID(cuSurfObjectCreate)}, [&streams, &tracker](const DriverCall& call) {
    const auto& [handle, resource] = call.As<cuSurfObjectCreate_params>();
    Image image = ImageOf(*resource);
    image.handle = static_cast<uint32_t>(*handle);
    image.is_surface = true;
    tracker.AnnounceImage(streams.RootOf(call.context()), image);
  });
}

}  // namespace warpsan
