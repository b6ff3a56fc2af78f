#include "host/engine/workspace.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "shadow/order/block_state.h"
#include "shadow/order/signals/release_cache.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/segment.h"
#include "shadow/witness/footprint.h"

namespace warpsan {
namespace {

// Address space only. It also keeps a CodeIndex clear of kCalledSiteBit.
constexpr size_t kMaxTableBytes = size_t{1} << 30;
constexpr size_t kMinTableBytes = size_t{32} << 20;
constexpr size_t kTableShareOfSpace = 4;

// The pool leaves this share of the limit to the tables that grow with the program's code.
constexpr size_t kTableShare = 8;
constexpr size_t kMaxTableReserve = size_t{64} << 20;

// The tables for signals take no more than this share of what is left.
constexpr size_t kSignalShare = 4;
constexpr uint32_t kMinSuspects = 1 << 12;

// Of the memory that the pool can have, this share is kept from loads, for what cannot be marked.
constexpr size_t kShareForWrites = 4;

bool HasFinishedWithMarks(const LaunchState& launch) {
  return launch.progress.global.marks != 0 && launch.has_finished();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workspace>> Workspace::Create(std::unique_ptr<Processor> processor,
                                                             const WorkspaceSizes& sizes,
                                                             const Switches& switches) {
  std::unique_ptr<Workspace> workspace(new Workspace(std::move(processor), sizes, switches));
  WARPSAN_RETURN_IF_ERROR(workspace->ReserveTables(sizes));
  return workspace;
}

absl::Status Workspace::ReserveTables(const WorkspaceSizes& sizes) {
  // Together the tables reserve less than four times the memory that there is.
  const size_t table_bytes =
      std::min(kMaxTableBytes, processor_->AvailableBytes() / kTableShareOfSpace);
  for (Table* table :
       {&control_, &instructions_, &ranges_, &tasks_, &hash_tables_, &owners_, &free_list_, &pages_,
        &footprints_, &steps_, &users_, &signal_tables_, &gate_}) {
    WARPSAN_ASSIGN_OR_RETURN(table->buffer,
                             processor_->Reserve(std::max(table_bytes, kMinTableBytes)));
  }
  WARPSAN_RETURN_IF_ERROR(control_.buffer->Grow(sizeof(Control)));
  WARPSAN_RETURN_IF_ERROR(hash_tables_.buffer->Grow(sizes.hazards * sizeof(Hazard) +
                                                    sizes.called_sites * sizeof(AtomicWord) +
                                                    sizes.open_blocks * sizeof(OpenBlocks::Slot)));
  WARPSAN_RETURN_IF_ERROR(footprints_.buffer->Grow(sizes.first_footprint_bytes));
  const size_t available = processor_->AvailableBytes();
  max_pool_bytes_ = std::min<size_t>(
      kMaxPoolBytes, available - std::min(available / kTableShare, kMaxTableReserve));
  WARPSAN_ASSIGN_OR_RETURN(pool_.buffer, processor_->Reserve(max_pool_bytes_ + kChunkBytes));

  auto* control = control_.As<Control>();
  auto* hazards = hash_tables_.As<Hazard>();
  auto* sites = reinterpret_cast<AtomicWord*>(hazards + sizes.hazards);
  pass_.plan.optimizations = switches_.optimizations;
  pass_.status = &control->pass;
  pass_.batch.status = &control->batch;
  pass_.tasks = tasks_.As<SegmentTask>();
  pass_.launches = {.launches = reinterpret_cast<LaunchState*>(control + 1)};
  pass_.code = {ranges_.As<CodeRange>(), instructions_.As<Instruction>(),
                steps_.As<UnrecordedStep>(), users_.As<Users>()};
  pass_.sites = {sites, sizes.called_sites};
  pass_.pool = {.memory = pool_.As<char>(),
                .owners = owners_.As<Owner>(),
                .pages = pages_.As<uint64_t>(),
                .free_list = free_list_.As<uint32_t>(),
                .counts = &control->pass.free_chunks};
  pass_.open_blocks = {reinterpret_cast<OpenBlocks::Slot*>(sites + sizes.called_sites),
                       sizes.open_blocks};
  pass_.hazards = {hazards, &control->pass.hazards, sizes.hazards};
  pass_.footprints = {footprints_.As<LineBytes>(), &control->pass.footprint_units,
                      sizes.first_footprint_bytes / sizeof(LineBytes)};
  first_pool_bytes_ =
      std::max<size_t>(std::min(sizes.first_pool_bytes, available / 4), kChunkBytes);
  return GrowPoolTo(first_pool_bytes_);
}

absl::Status Workspace::ShrinkPool() {
  const auto chunks = static_cast<uint32_t>(first_pool_bytes_ / kChunkBytes);
  if (pass_.pool.chunks == chunks) return absl::OkStatus();
  pass_.pool.chunks = chunks;
  WARPSAN_RETURN_IF_ERROR(owners_.buffer->Clear(chunks * sizeof(Owner)));
  WARPSAN_RETURN_IF_ERROR(pages_.buffer->Clear(chunks * sizeof(uint64_t)));
  WARPSAN_RETURN_IF_ERROR(free_list_.buffer->Clear(chunks * sizeof(uint32_t)));
  WARPSAN_RETURN_IF_ERROR(pool_.buffer->Clear(size_t{chunks} * kChunkBytes));
  SetNearlyFull();
  return absl::OkStatus();
}

absl::Status Workspace::ForgetCode() {
  for (Table* table : {&instructions_, &ranges_, &steps_, &users_}) table->count = 0;
  return processor_->Zero(pass_.sites.slots, pass_.sites.capacity * sizeof(AtomicWord));
}

absl::Status Workspace::AddSignalTables() {
  constexpr size_t kKnownRaceBytes = SuspectList::kKnownRaces * sizeof(uint64_t);
  const auto bytes_of = [](const WorkspaceSizes& sizes) {
    return sizes.releases * sizeof(ReleaseCache::Slot) +
           sizes.sync_events * (sizeof(SyncEvent) + sizeof(CrowdEntry)) +
           sizes.suspects * sizeof(Hazard) + kKnownRaceBytes;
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
  auto* crowds = reinterpret_cast<CrowdEntry*>(events + sizes.sync_events);
  auto* suspects = reinterpret_cast<Hazard*>(crowds + sizes.sync_events);
  known_races_ = reinterpret_cast<uint64_t*>(suspects + sizes.suspects);
  pass_.signals.releases = {releases, sizes.releases};
  pass_.signals.log = {events, &control->logs.sync, sizes.sync_events};
  pass_.signals.crowds = {{crowds, &control->logs.crowds, sizes.sync_events}};
  pass_.hazards.suspects = {suspects, &control->pass.suspects, sizes.suspects, known_races_};
  return absl::OkStatus();
}

absl::Status Workspace::GrowPoolTo(size_t bytes) {
  const auto chunks = static_cast<uint32_t>(bytes / kChunkBytes);
  WARPSAN_RETURN_IF_ERROR(owners_.buffer->Grow(chunks * sizeof(Owner)));
  WARPSAN_RETURN_IF_ERROR(pages_.buffer->Grow(chunks * sizeof(uint64_t)));
  WARPSAN_RETURN_IF_ERROR(free_list_.buffer->Grow(chunks * sizeof(uint32_t)));
  WARPSAN_RETURN_IF_ERROR(pool_.buffer->Grow(size_t{chunks} * kChunkBytes));
  pass_.pool.chunks = chunks;
  SetNearlyFull();
  return absl::OkStatus();
}

// What the pool can have changes as the application takes and frees memory.
void Workspace::SetNearlyFull() {
  const size_t most = std::min(
      max_pool_bytes_, size_t{pass_.pool.chunks} * kChunkBytes + processor_->AvailableBytes());
  const size_t bytes = sizes_.read_shadow_bytes.value_or(most - most / kShareForWrites);
  pass_.pool.nearly_full = std::min(bytes, max_pool_bytes_) / kChunkBytes;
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
  SetNearlyFull();
  return false;
}

bool Workspace::UseFewerWorkers() {
  if (!pass_.plan.follows_signals() || pass_.plan.max_signal_workers == 1) return false;
  pass_.plan.max_signal_workers = std::max(pass_.plan.max_signal_workers / 8, 1U);
  return true;
}

template <typename T>
absl::StatusOr<uint32_t> Workspace::Append(Table& table, std::span<const T> elements) {
  const uint32_t first = table.count;
  if (elements.empty()) return first;
  WARPSAN_RETURN_IF_ERROR(table.buffer->Grow((first + elements.size()) * sizeof(T)));
  WARPSAN_RETURN_IF_ERROR(
      processor_->Write(table.As<T>() + first, elements.data(), elements.size_bytes()));
  table.count += elements.size();
  return first;
}

absl::StatusOr<CodeIndex> Workspace::AddInstructions(std::span<const Instruction> instructions) {
  WARPSAN_ASSIGN_OR_RETURN(const uint32_t first, Append(instructions_, instructions));
  return CodeIndex{first};
}

absl::StatusOr<uint32_t> Workspace::AddRanges(std::span<const CodeRange> ranges) {
  return Append(ranges_, ranges);
}

absl::StatusOr<uint32_t> Workspace::AddSteps(std::span<const UnrecordedStep> steps) {
  return Append(steps_, steps);
}

absl::StatusOr<uint32_t> Workspace::AddUsers(std::span<const Users> users) {
  return Append(users_, users);
}

void Workspace::StartTimer() const {
  if (switches_.timers != nullptr) switches_.timers->Start();
}

void Workspace::Lap(const char* step) const {
  if (switches_.timers == nullptr) return;
  processor_->Wait().IgnoreError();  // The next call reports it too.
  switches_.timers->Lap(step);
}

absl::Status Workspace::StartBatch(const Batch& batch, std::span<LaunchState> launches) {
  uint64_t keys = 0;
  pass_.plan.variants = 0;
  pass_.plan.max_signal_workers = kMaxWorkers;
  for (LaunchState& launch : launches) {
    launch.in_batch = {.first_key = std::exchange(keys, keys + launch.blocks),
                       .wants_footprint = launch.in_batch.wants_footprint};
    pass_.plan.variants |= 1U << static_cast<int>(launch.plan.variant);
  }
  static_cast<Batch&>(pass_.batch) = batch;
  pass_.batch.ignored_key = std::max<uint64_t>(keys, 1);
  control_copy_.batch = {
      .length = batch.claimed, .last_launch = batch.claimed, .first_deferred = batch.claimed};
  control_copy_.fronts = {};
  batch_is_new_ = true;
  if (pass_.pool.chunks > pass_.pool.nearly_full) SetNearlyFull();

  const size_t records = batch.ring.capacity();
  if (pass_.plan.follows_signals()) {
    WARPSAN_RETURN_IF_ERROR(gate_.buffer->Grow(records + SignalGate::kStride));
    pass_.signals.gate = {gate_.As<uint8_t>(), &control_.As<Control>()->fronts};
    // The gate must find nothing pending just past the batch.
    WARPSAN_RETURN_IF_ERROR(
        processor_->Zero(gate_.As<uint8_t>() + batch.claimed, SignalGate::kStride));
    if (known_races_ == nullptr) WARPSAN_RETURN_IF_ERROR(AddSignalTables());
  }
  pass_.batch.analysed = reinterpret_cast<bool*>(pass_.tasks + records);
  return tasks_.buffer->Grow(records * (sizeof(SegmentTask) + sizeof(bool)));
}

// Nothing here waits, unless it is timed: a pause would hand a shared GPU back to the application.
absl::Status Workspace::RunSteps(bool wants_footprints) {
  constexpr std::array kWorkerSteps = {"barrier-workers", "signal-workers", "pipeline-workers"};
  const OpenBlocks& open = pass_.open_blocks;
  WARPSAN_RETURN_IF_ERROR(processor_->Zero(open.slots, open.capacity * sizeof(OpenBlocks::Slot)));
  WARPSAN_RETURN_IF_ERROR(processor_->Sweep(pass_));
  Lap("sweep");
  if (std::exchange(batch_is_new_, false)) {
    WARPSAN_RETURN_IF_ERROR(processor_->Prepare(pass_, [this](const char* step) { Lap(step); }));
  }
  for (const Variant variant : kVariants) {
    if (!pass_.plan.Has(variant)) continue;
    WARPSAN_RETURN_IF_ERROR(processor_->RunWorkers(pass_, variant));
    Lap(kWorkerSteps.at(static_cast<size_t>(variant)));
  }
  if (wants_footprints) {
    WARPSAN_RETURN_IF_ERROR(processor_->ReadFootprints(pass_));
    Lap("footprints");
  }
  return absl::OkStatus();
}

absl::StatusOr<PassResult> Workspace::RunPass(std::span<LaunchState> launches) {
  const std::span<std::byte> launch_bytes = std::as_writable_bytes(launches);
  Control& control = control_copy_;
  control.pass = {};
  std::vector<std::byte> image(sizeof(Control) + launch_bytes.size());
  std::memcpy(image.data(), &control, sizeof(Control));
  std::ranges::copy(launch_bytes, image.begin() + sizeof(Control));
  WARPSAN_RETURN_IF_ERROR(control_.buffer->Grow(image.size()));
  WARPSAN_RETURN_IF_ERROR(processor_->Write(control_.As<char>(), image.data(), image.size()));
  pass_.launches.count = launches.size();
  Lap("upload");

  WARPSAN_RETURN_IF_ERROR(RunSteps(std::ranges::any_of(
      launches, [](const LaunchState& launch) { return launch.in_batch.wants_footprint; })));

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
    Lap("read-marks");
  }

  const size_t used = control.pass.free_chunks.InUseOf(pass_.pool.chunks);
  PassResult result = {control.pass, control.batch, control.logs, used * kChunkBytes};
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
  Lap("download");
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
  if (!HasCaller(site)) return CalledSite{kNoCaller, static_cast<CodeIndex>(site)};
  AtomicWord word = 0;
  WARPSAN_RETURN_IF_ERROR(
      processor_->Read(&word, pass_.sites.slots + SlotOfSite(site), sizeof(word)));
  return CalledSite::Unpack(word);
}

absl::Status Workspace::AddKnownRace(uint64_t key) {
  return processor_->Write(known_races_ + key % SuspectList::kKnownRaces, &key, sizeof(key));
}

}  // namespace warpsan
