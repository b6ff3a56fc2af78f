#include "host/inject/link/mapped_ring.h"

#include <bit>
#include <cerrno>
#include <cstring>

#include "host/inject/driver/relaxed_capture.h"

namespace warpsan {
namespace {

protocol::Uuid UuidOf(const CudaApi& api, CUdevice device) {
  CUuuid uuid;
  WARPSAN_CALL(api, cuDeviceGetUuid, &uuid, device);
  return std::bit_cast<protocol::Uuid>(uuid);
}

}  // namespace

void MappedRing::Attach(uint64_t id) {
  const RelaxedCapture relaxed(api_);
  CUdevice device = 0;
  WARPSAN_CALL(api_, cuCtxGetDevice, &device);
  const UniqueFd page = CreateSharedPage();
  if (page.valid()) page_.signals = MapSharedPage<RingSignals>(page);
  if (page_.signals == nullptr)
    throw CheckError(std::string("memfd_create: ") + std::strerror(errno));
  link_.Protect(page_.signals.get());
  WARPSAN_CALL(api_, cuMemHostRegister, page_.signals.get(), kPageBytes,
               CU_MEMHOSTREGISTER_DEVICEMAP);
  WARPSAN_CALL(api_, cuMemHostGetDevicePointer, &page_.device_address, page_.signals.get(), 0);

  const protocol::Message answer =
      link_.Ask(protocol::Attach{id, UuidOf(api_, device), page_.device_address}, {}, page.get());
  const auto reply = answer.As<protocol::Reply>();
  if (!reply.ok) return;
  attached_ = true;
  bytes_ = reply.value;
  Map(answer.file, device);
}

void MappedRing::Map(const UniqueFd& handle_file, CUdevice device) {
  CUmemGenericAllocationHandle handle = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a descriptor as a pointer.
  void* shareable = reinterpret_cast<void*>(static_cast<intptr_t>(handle_file.get()));
  WARPSAN_CALL(api_, cuMemAddressReserve, &address_, bytes_, kRingAlignment, 0, 0);
  WARPSAN_CALL(api_, cuMemImportFromShareableHandle, &handle, shareable,
               CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  const CUresult mapped = api_.cuMemMap(address_, bytes_, 0, handle, 0);
  WARPSAN_CALL(api_, cuMemRelease, handle);  // The mapping keeps the memory.
  api_.Check(mapped, "cuMemMap");
  CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  access.location.id = device;
  WARPSAN_CALL(api_, cuMemSetAccess, address_, bytes_, &access, 1);
  mapped_ = true;
}

MappedRing::~MappedRing() {
  link_.Forget(page_.signals.get());
  if (address_ == 0) return;
  // A failure would only leak the ring until the process ends.
  api_.cuMemUnmap(address_, bytes_);
  api_.cuMemAddressFree(address_, bytes_);
}

}  // namespace warpsan
