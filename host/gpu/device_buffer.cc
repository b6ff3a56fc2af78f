#include "host/gpu/device_buffer.h"

namespace warpsan {

DeviceBuffer::DeviceBuffer(Gpu& gpu, Sharing sharing) : gpu_(gpu) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu.ordinal()};
  if (sharing == Sharing::kExportable) {
    properties_.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  }
}

absl::StatusOr<std::unique_ptr<DeviceBuffer>> DeviceBuffer::Reserve(Gpu& gpu, size_t max_bytes,
                                                                    Sharing sharing) {
  std::unique_ptr<DeviceBuffer> buffer(new DeviceBuffer(gpu, sharing));
  WARPSAN_RETURN_IF_ERROR(WARPSAN_DRIVER(cuMemGetAllocationGranularity, &buffer->unit_,
                                         &buffer->properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  buffer->reserved_ = buffer->RoundUp(max_bytes);
  WARPSAN_RETURN_IF_ERROR(
      WARPSAN_DRIVER(cuMemAddressReserve, &buffer->address_, buffer->reserved_, 0, 0, 0));
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  // Nothing can be done about a failure here, and the driver frees everything at exit.
  DeviceBuffer::Clear(0).IgnoreError();
  if (address_ != 0) WARPSAN_DRIVER(cuMemAddressFree, address_, reserved_).IgnoreError();
}

absl::Status DeviceBuffer::Clear(size_t kept_bytes) {
  absl::Status status = gpu_.Wait();
  for (; !parts_.empty() && size_ - parts_.back().bytes >= kept_bytes; parts_.pop_back()) {
    const Part& part = parts_.back();
    size_ -= part.bytes;
    status.Update(WARPSAN_DRIVER(cuMemUnmap, address_ + size_, part.bytes));
    status.Update(WARPSAN_DRIVER(cuMemRelease, part.handle));
    gpu_.Refund(part.bytes);
  }
  if (size_ != 0) status.Update(gpu_.Zero(data(), size_));
  return status;
}

absl::Status DeviceBuffer::Grow(size_t bytes) {
  if (bytes <= size_) return absl::OkStatus();
  if (bytes > reserved_) return absl::ResourceExhaustedError("a table of the analysis is full");
  const size_t more = RoundUp(bytes) - size_;
  WARPSAN_RETURN_IF_ERROR(gpu_.Charge(more));
  if (absl::Status status = MapPart(more); !status.ok()) {
    gpu_.Refund(more);
    return status;
  }
  size_ += more;
  return gpu_.Zero(data() + size_ - more, more);
}

absl::Status DeviceBuffer::MapPart(size_t bytes) {
  const CUdeviceptr address = address_ + size_;
  const CUmemAccessDesc access = {properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_DRIVER(cuMemCreate, &handle, bytes, &properties_, 0));
  absl::Status status = WARPSAN_DRIVER(cuMemMap, address, bytes, 0, handle, 0);
  if (status.ok()) {
    status = WARPSAN_DRIVER(cuMemSetAccess, address, bytes, &access, 1);
    if (!status.ok()) WARPSAN_DRIVER(cuMemUnmap, address, bytes).IgnoreError();
  }
  if (status.ok()) {
    parts_.push_back({handle, bytes});
  } else {
    WARPSAN_DRIVER(cuMemRelease, handle).IgnoreError();
  }
  return status;
}

absl::StatusOr<UniqueFd> DeviceBuffer::Export() const {
  int fd = -1;
  WARPSAN_RETURN_IF_ERROR(WARPSAN_DRIVER(cuMemExportToShareableHandle, &fd, parts_.front().handle,
                                         CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  return UniqueFd(fd);
}

}  // namespace warpsan
