#include "host/gpu/device_ring.h"

#include <algorithm>
#include <bit>

namespace warpsan {

absl::StatusOr<std::unique_ptr<DeviceRing>> DeviceRing::Create(Gpu& gpu, uint32_t capacity,
                                                               Mapping<RingSignals> signals,
                                                               uint64_t signals_address,
                                                               const Steering& steering) {
  const size_t bytes = RingView::BufferBytes(capacity) + sizeof(PollTable) + sizeof(ImageTable) +
                       sizeof(SteeringTable);
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<DeviceBuffer> buffer,
                           DeviceBuffer::Reserve(gpu, bytes, DeviceBuffer::Sharing::kExportable));
  WARPSAN_RETURN_IF_ERROR(buffer->Grow(bytes));
  std::unique_ptr<DeviceRing> ring(
      new DeviceRing(gpu, std::move(buffer), std::move(signals), capacity));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is not this process's address.
  auto* seen_by_warps = reinterpret_cast<RingSignals*>(signals_address);
  const RingHeader header = {.capacity = capacity, .signals = seen_by_warps};
  WARPSAN_RETURN_IF_ERROR(gpu.Write(ring->header(), &header, sizeof(header)));
  WARPSAN_RETURN_IF_ERROR(gpu.Write(&SteeringTable::Of(ring->header(), capacity)->steering,
                                    &steering, sizeof(steering)));
  WARPSAN_RETURN_IF_ERROR(gpu.Wait());
  return ring;
}

absl::Status DeviceRing::AnnouncePolls(uint32_t pc, size_t instructions,
                                       std::span<const PollTable::Poll> polls) {
  const Polls before = polls_;
  // Another module's code may have been there.
  std::ranges::replace_if(
      polls_, [&](PollTable::Poll poll) { return poll.pc - pc < instructions; }, PollTable::Poll{});
  for (const PollTable::Poll poll : polls) polls_[poll.pc % polls_.size()] = poll;
  if (polls_ == before) return absl::OkStatus();
  WARPSAN_RETURN_IF_ERROR(
      gpu_.Write(PollTable::Of(header(), view_.capacity())->polls, polls_.data(), sizeof(polls_)));
  return gpu_.Wait();
}

absl::Status DeviceRing::AnnouncePoints(uint32_t pc, size_t instructions,
                                        std::span<const SteeredPoint> points) {
  const std::vector<SteeredPoint> before = points_;
  std::ranges::replace_if(
      points_, [&](SteeredPoint point) { return point.pc - pc < instructions; }, SteeredPoint{});
  for (const SteeredPoint point : points) {
    SteeredPoint& slot = points_[point.pc % points_.size()];
    if ((slot.roles & SteeredPoint::kSides) == 0) slot = point;
  }
  if (points_ == before) return absl::OkStatus();
  WARPSAN_RETURN_IF_ERROR(gpu_.Write(SteeringTable::Of(header(), view_.capacity())->points,
                                     points_.data(), points_.size() * sizeof(SteeredPoint)));
  return gpu_.Wait();
}

absl::Status DeviceRing::AnnounceImage(const Image& image) {
  Image* slot = &ImageTable::Of(header(), view_.capacity())->SlotOf(image.is_surface, image.handle);
  WARPSAN_RETURN_IF_ERROR(gpu_.Write(slot, &image, sizeof(image)));
  return gpu_.Wait();
}

absl::StatusOr<Batch> DeviceRing::Pending(bool early) const {
  const uint32_t headroom = early ? view_.capacity() / 2 : 0;
  RingPosition cursor{};
  WARPSAN_RETURN_IF_ERROR(gpu_.Read(&cursor, &header()->cursor, sizeof(cursor)));
  return Batch{.ring = view_,
               .tail = tail_,
               .claimed = std::min(cursor.record - tail_.record, view_.capacity()),
               .is_interrupted =
                   !view_.HasRoom({cursor.record + headroom, cursor.payload + headroom}, tail_)};
}

absl::Status DeviceRing::CopyTo(HostRing& mirror, RingPosition end) const {
  // Copies the elements from `first` to `last` of one of the two rings, in two parts if they wrap.
  const auto copy = [&](uint32_t first, uint32_t last, size_t element_bytes, auto element) {
    while (first != last) {
      const uint32_t count = std::min(last - first, view_.capacity() - first % view_.capacity());
      WARPSAN_RETURN_IF_ERROR(
          gpu_.Read(element(mirror.view(), first), element(view_, first), count * element_bytes));
      first += count;
    }
    return absl::OkStatus();
  };
  WARPSAN_RETURN_IF_ERROR(copy(tail_.record, end.record, sizeof(Record),
                               [](const RingView& ring, uint32_t i) { return ring.RecordAt(i); }));
  return copy(tail_.payload, end.payload, kPayloadUnitBytes,
              [](const RingView& ring, uint32_t i) { return ring.Payload<char>(i, 0); });
}

void DeviceRing::Release(RingPosition end) {
  tail_ = end;
  std::atomic_ref(signals_->tail) = std::bit_cast<AtomicWord>(end);
}

}  // namespace warpsan
