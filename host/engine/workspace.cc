#include "host/engine/workspace.h"

#include <algorithm>
#include <cstring>

namespace warpsan {
namespace {

// Address space only. It also keeps a CodeIndex clear of kCalledSiteBit.
constexpr size_t kMaxTableBytes = size_t{1} << 30;

// The pool leaves this share of the limit to the tables that grow with the program's code.
constexpr size_t kTableShare = 8;
constexpr size_t kMaxTableReserve = size_t{64} << 20;

// The tables for signals take no more than this share of what is left.
constexpr size_t kSignalShare = 4;
constexpr uint32_t kMinSuspects = 1 << 12;

// Unless that is more than half of what the pool may grow to.
constexpr size_t kDefaultReadShadowBytes = size_t{512} << 20;

bool HasFinishedWithMarks(const LaunchState& launch) {
  return launch.global.marks != 0 && launch.finished_blocks >= launch.blocks;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Create(std::unique_ptr<Processor> processor,
                                                             const WorkspaceSizes& sizes) {
  std::unique_ptr<Workspace> workspace(new Workspace(std::move(processor), sizes));
  WARPSAN_RETURN_IF_ERROR(workspace->ReserveTables(sizes));
  return workspace;
}

absl::Status Workspace::ReserveTables(const WorkspaceSizes& sizes) {
  for (Table* table : {&control_, &instructions_, &ranges_, &segments_, &hash_tables_, &owners_,
                       &free_list_, &pages_, &footprints_}) {
    WARPSAN_ASSIGN_OR_RETURN(table->buffer, processor_->Reserve(kMaxTableBytes));
    WARPSAN_RETURN_IF_ERROR(table->buffer->Grow(1));
  }
  for (Table* table : {&steps_, &operands_, &signal_tables_, &signal_segments_}) {
    WARPSAN_ASSIGN_OR_RETURN(table->buffer, processor_->Reserve(kMaxTableBytes));
  }
  WARPSAN_RETURN_IF_ERROR(hash_tables_.buffer->Grow(sizes.hazards * sizeof(Hazard) +
                                                    sizes.called_sites * sizeof(AtomicWord) +
                                                    sizes.open_blocks * sizeof(OpenBlocks::Slot)));
  WARPSAN_RETURN_IF_ERROR(footprints_.buffer->Grow(sizes.first_footprint_bytes));
  const size_t available = processor_->AvailableBytes();
  max_pool_bytes_ = std::min<size_t>(
      kMaxPoolBytes, available - std::min(available / kTableShare, kMaxTableReserve));
  WARPSAN_ASSIGN_OR_RETURN(pool_.buffer, processor_->Reserve(max_pool_bytes_ + kChunkBytes));

  auto* control = control_.As<Control>();
  const size_t read_shadow = std::min(
      sizes.read_shadow_bytes.value_or(std::min(kDefaultReadShadowBytes, max_pool_bytes_ / 2)),
      max_pool_bytes_);
  auto* hazards = hash_tables_.As<Hazard>();
  auto* sites = reinterpret_cast<AtomicWord*>(hazards + sizes.hazards);
  pass_ = {.batch_status = &control->batch,
           .status = &control->pass,
           .segments = segments_.As<uint32_t>(),
           .pool = {.memory = pool_.As<char>(),
                    .owners = owners_.As<Owner>(),
                    .pages = pages_.As<uint64_t>(),
                    .free_list = free_list_.As<uint32_t>(),
                    .counts = &control->pass.free_chunks},
           .launches = {.launches = reinterpret_cast<LaunchState*>(control + 1)},
           .code = {ranges_.As<CodeRange>(), instructions_.As<Instruction>(),
                    steps_.As<SilentStep>(), operands_.As<AsyncOperand>()},
           .sites = {sites, sizes.called_sites},
           .open_blocks = {reinterpret_cast<OpenBlocks::Slot*>(sites + sizes.called_sites),
                           sizes.open_blocks},
           .hazards = {hazards, &control->pass.hazards, sizes.hazards},
           .footprints = {footprints_.As<LineBytes>(), &control->pass.footprint_units,
                          sizes.first_footprint_bytes / sizeof(LineBytes)},
           .read_allowance = {static_cast<uint32_t>(read_shadow / kChunkBytes),
                              sizes.least_marked_regions},
           .optimizations = sizes.optimizations,
           .short_launch = sizes.short_launch};
  return GrowPoolTo(std::max<size_t>(std::min(sizes.first_pool_bytes, available / 4), kChunkBytes));
}

absl::Status Workspace::AddSignalTables() {
  constexpr size_t kConvictionBytes = SuspectList::kConvictions * sizeof(uint64_t);
  const auto bytes_of = [](const WorkspaceSizes& sizes) {
    return sizes.releases * sizeof(ReleaseCache::Slot) + sizes.sync_events * sizeof(SyncEvent) +
           sizes.suspects * sizeof(Hazard) + kConvictionBytes;
  };
  WorkspaceSizes sizes = sizes_;
  const size_t share = processor_->AvailableBytes() / kSignalShare;
  while (bytes_of(sizes) > share && sizes.suspects > kMinSuspects) {
    sizes.releases /= 2;
    sizes.sync_events /= 2;
    sizes.suspects /= 2;
  }
  WARPSAN_RETURN_IF_ERROR(signal_tables_.buffer->Grow(bytes_of(sizes)));

  auto* control = control_.As<Control>();
  auto* releases = signal_tables_.As<ReleaseCache::Slot>();
  auto* events = reinterpret_cast<SyncEvent*>(releases + sizes.releases);
  auto* suspects = reinterpret_cast<Hazard*>(events + sizes.sync_events);
  convictions_ = reinterpret_cast<uint64_t*>(suspects + sizes.suspects);
  pass_.releases = {releases, sizes.releases};
  pass_.log = {events, &control->log_length, sizes.sync_events};
  pass_.hazards.suspects = {suspects, &control->pass.suspects, sizes.suspects, convictions_};
  return absl::OkStatus();
}

absl::Status Workspace::GrowPoolTo(size_t bytes) {
  const auto chunks = static_cast<uint32_t>(bytes / kChunkBytes);
  WARPSAN_RETURN_IF_ERROR(owners_.buffer->Grow(chunks * sizeof(Owner)));
  WARPSAN_RETURN_IF_ERROR(pages_.buffer->Grow(chunks * sizeof(uint64_t)));
  WARPSAN_RETURN_IF_ERROR(free_list_.buffer->Grow(chunks * sizeof(uint32_t)));
  WARPSAN_RETURN_IF_ERROR(pool_.buffer->Grow(size_t{chunks} * kChunkBytes));
  pass_.pool.chunks = chunks;
  return absl::OkStatus();
}

absl::StatusOr<bool> Workspace::GrowPool(size_t wanted_bytes) {
  const size_t bytes = size_t{pass_.pool.chunks} * kChunkBytes;
  if (bytes >= max_pool_bytes_) return false;
  wanted_bytes = std::min(wanted_bytes, bytes);
  // The application and other processes' engines may have taken the memory meanwhile.
  const size_t smallest = std::max<size_t>(wanted_bytes / 16, kChunkBytes);
  for (size_t more = std::min(wanted_bytes, max_pool_bytes_ - bytes); more >= smallest; more /= 2) {
    absl::Status status = GrowPoolTo(bytes + more);
    if (status.ok()) return true;
    if (!absl::IsResourceExhausted(status)) return status;
  }
  return false;
}

bool Workspace::UseFewerWorkers() {
  if (!pass_.tracks_signals || pass_.max_signal_workers == 1) return false;
  pass_.max_signal_workers = std::max(pass_.max_signal_workers / 8, 1U);
  return true;
}

template <typename T>
absl::StatusOr<uint32_t> Workspace::Append(Table& table, std::span<const T> elements) {
  const uint32_t first = table.count;
  WARPSAN_RETURN_IF_ERROR(table.buffer->Grow((first + elements.size()) * sizeof(T)));
  WARPSAN_RETURN_IF_ERROR(
      processor_->Write(table.As<T>() + first, elements.data(), elements.size_bytes()));
  table.count += elements.size();
  return first;
}

absl::StatusOr<CodeIndex> Workspace::AddInstructions(std::span<const Instruction> instructions) {
  return Append(instructions_, instructions);
}

absl::StatusOr<uint32_t> Workspace::AddRanges(std::span<const CodeRange> ranges) {
  return Append(ranges_, ranges);
}

absl::StatusOr<uint32_t> Workspace::AddSteps(std::span<const SilentStep> steps) {
  if (steps.empty()) return steps_.count;
  return Append(steps_, steps);
}

absl::StatusOr<uint32_t> Workspace::AddOperands(std::span<const AsyncOperand> operands) {
  if (operands.empty()) return operands_.count;
  return Append(operands_, operands);
}

absl::Status Workspace::StartBatch(const Batch& batch, uint64_t key_limit, bool tracks_signals) {
  pass_.batch = batch;
  pass_.ignored_key = key_limit;
  batch_status_ = {
      .length = batch.claimed, .last_launch = batch.claimed, .first_deferred = batch.claimed};
  batch_is_new_ = true;
  const size_t records = batch.ring.capacity();
  pass_.tracks_signals = tracks_signals;
  pass_.max_signal_workers = kMaxWorkers;
  if (tracks_signals) {
    WARPSAN_RETURN_IF_ERROR(
        signal_segments_.buffer->Grow(records * (sizeof(SignalSegment) + 1) + SignalGate::kStride));
    pass_.signal_segments = signal_segments_.As<SignalSegment>();
    pass_.gate = {reinterpret_cast<uint8_t*>(pass_.signal_segments + records),
                  &pass_.batch_status->settled};
    // The gate must find nothing pending just past the batch.
    WARPSAN_RETURN_IF_ERROR(
        processor_->Zero(pass_.gate.pending + batch.claimed, SignalGate::kStride));
    if (convictions_ == nullptr) WARPSAN_RETURN_IF_ERROR(AddSignalTables());
  }
  pass_.analysed = reinterpret_cast<bool*>(pass_.segments + records);
  return segments_.buffer->Grow(records * (sizeof(uint32_t) + sizeof(bool)));
}

absl::StatusOr<PassResult> Workspace::RunPass(std::span<LaunchState> launches) {
  const std::span<std::byte> launch_bytes = std::as_writable_bytes(launches);
  Control control = {.batch = batch_status_, .log_length = log_length_};
  std::vector<std::byte> image(sizeof(Control) + launch_bytes.size());
  std::memcpy(image.data(), &control, sizeof(Control));
  std::ranges::copy(launch_bytes, image.begin() + sizeof(Control));
  WARPSAN_RETURN_IF_ERROR(control_.buffer->Grow(image.size()));
  WARPSAN_RETURN_IF_ERROR(processor_->Write(control_.As<char>(), image.data(), image.size()));
  pass_.launches.count = launches.size();

  // Nothing here waits until the Read: a pause would hand a shared GPU back to the application.
  const OpenBlocks& open = pass_.open_blocks;
  WARPSAN_RETURN_IF_ERROR(processor_->Zero(open.slots, open.capacity * sizeof(OpenBlocks::Slot)));
  WARPSAN_RETURN_IF_ERROR(processor_->Sweep(pass_));
  if (std::exchange(batch_is_new_, false)) {
    WARPSAN_RETURN_IF_ERROR(processor_->Segment(pass_));
    WARPSAN_RETURN_IF_ERROR(processor_->Sift(pass_));
  }
  WARPSAN_RETURN_IF_ERROR(processor_->RunWorkers(pass_));
  if (std::ranges::any_of(launches, &LaunchState::wants_footprint)) {
    WARPSAN_RETURN_IF_ERROR(processor_->ReadFootprints(pass_));
  }
  const auto read_back = [&] {
    const absl::Status status = processor_->Read(image.data(), control_.As<char>(), image.size());
    std::memcpy(&control, image.data(), sizeof(Control));
    std::copy(image.begin() + sizeof(Control), image.end(), launch_bytes.begin());
    return status;
  };
  WARPSAN_RETURN_IF_ERROR(read_back());
  const bool has_marks = std::ranges::any_of(launches, HasFinishedWithMarks);
  if (has_marks) {
    WARPSAN_RETURN_IF_ERROR(processor_->ReviewAllMarks(pass_));
    WARPSAN_RETURN_IF_ERROR(read_back());
  }

  batch_status_ = control.batch;
  log_length_ = control.log_length;
  const size_t used = control.pass.free_chunks.InUseOf(pass_.pool.chunks);
  PassResult result = {control.pass, control.batch, control.log_length, used * kChunkBytes};
  if (control.pass.suspects != 0) {
    const SuspectList& list = pass_.hazards.suspects;
    result.suspects.resize(std::min(control.pass.suspects, list.capacity));
    WARPSAN_RETURN_IF_ERROR(processor_->Read(result.suspects.data(), list.suspects,
                                             result.suspects.size() * sizeof(Hazard)));
  }
  if (control.pass.hazards != 0) {
    WARPSAN_ASSIGN_OR_RETURN(result.hazards, TakeHazards());
  }
  WARPSAN_ASSIGN_OR_RETURN(result.footprints,
                           TakeFootprints(control.pass.footprint_units, has_marks));
  return result;
}

absl::StatusOr<std::optional<Footprints>> Workspace::TakeFootprints(uint64_t units,
                                                                    bool has_marks) {
  if (units == 0) return Footprints();
  FootprintList& list = pass_.footprints;
  const size_t bytes = units * sizeof(LineBytes);
  if (units > list.capacity) {
    if (bytes > sizes_.max_footprint_bytes) return std::nullopt;
    const absl::Status status = footprints_.buffer->Grow(bytes);
    if (absl::IsResourceExhausted(status)) return std::nullopt;
    WARPSAN_RETURN_IF_ERROR(status);
    list.capacity = units;
    WARPSAN_RETURN_IF_ERROR(processor_->Zero(list.count, sizeof(*list.count)));
    WARPSAN_RETURN_IF_ERROR(processor_->ReadFootprints(pass_));
    if (has_marks) WARPSAN_RETURN_IF_ERROR(processor_->ReviewAllMarks(pass_));
  }
  std::vector<LineBytes> copy(units);
  WARPSAN_RETURN_IF_ERROR(processor_->Read(copy.data(), list.units, bytes));
  return UnpackFootprints(copy);
}

absl::StatusOr<std::vector<Hazard>> Workspace::TakeHazards() {
  std::vector<Hazard> hazards(pass_.hazards.capacity);
  const size_t bytes = hazards.size() * sizeof(Hazard);
  WARPSAN_RETURN_IF_ERROR(processor_->Read(hazards.data(), pass_.hazards.slots, bytes));
  WARPSAN_RETURN_IF_ERROR(processor_->Zero(pass_.hazards.slots, bytes));
  std::erase_if(hazards, [](const Hazard& hazard) { return hazard.key == 0; });
  return hazards;
}

absl::StatusOr<CalledSite> Workspace::Split(Site site) {
  if (!HasCaller(site)) return CalledSite{kNoCaller, site};
  AtomicWord word = 0;
  WARPSAN_RETURN_IF_ERROR(
      processor_->Read(&word, pass_.sites.slots + SlotOfSite(site), sizeof(word)));
  return CalledSite::Unpack(word);
}

absl::StatusOr<std::vector<SyncEvent>> Workspace::ReadLog(uint64_t first, uint64_t end) {
  std::vector<SyncEvent> events(end - first);
  for (size_t done = 0; done < events.size();) {
    const size_t slot = (first + done) % log_capacity();
    const size_t count = std::min(events.size() - done, log_capacity() - slot);
    WARPSAN_RETURN_IF_ERROR(
        processor_->Read(&events[done], pass_.log.events + slot, count * sizeof(SyncEvent)));
    done += count;
  }
  return events;
}

absl::Status Workspace::Convict(uint64_t key) {
  return processor_->Write(convictions_ + key % SuspectList::kConvictions, &key, sizeof(key));
}

}  // namespace warpsan
