#include "host/check/context_check.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "host/check/launch_gaps.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {
namespace {

ReportedMemory DescribeShared(uint64_t address, int architecture) {
  const uint64_t reserved = ReservedSharedBytes(architecture);
  address = OffsetOfAddress(address);
  return {.kind = MemoryKind::kShared,
          .address = address,
          .offset = address - std::min(address, reserved)};
}

bool IsPossibleShape(const Launched& event) {
  const auto within = [](const Dim3& dim, uint64_t limit) {
    const uint64_t area = uint64_t{dim.x} * dim.y;
    return area <= limit && dim.volume() != 0 && dim.volume() <= limit;
  };
  const Dim3& grid = event.grid;
  const Dim3& cluster = event.cluster;
  return within(grid, std::numeric_limits<uint32_t>::max()) &&
         within(event.block, uint64_t{kMaxWarps} * kLanes) && within(cluster, kMaxClusterSize) &&
         grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0;
}

ClusterShape ShapeOf(const Launched& event, const Protocols& protocols) {
  const Dim3 cluster = protocols.pipelined() ? event.cluster : Dim3{};
  return {event.grid.x, event.grid.y, static_cast<uint8_t>(cluster.x),
          static_cast<uint8_t>(cluster.y), static_cast<uint8_t>(cluster.z)};
}

}  // namespace

ContextCheck::ContextCheck(std::unique_ptr<Workspace> workspace, ProcessState& process)
    : engine_(std::move(workspace)),
      catalog_(std::make_unique<CodeCatalog>(engine_.workspace())),
      process_(process),
      findings_(process.findings) {}

absl::Status ContextCheck::AddKernel(const std::shared_ptr<Module>& module,
                                     const KernelLoaded& event) {
  engine_.workspace().StartTimer();
  WARPSAN_RETURN_IF_ERROR(FreeUnloadedCode());
  LoadedKernel loaded = {module, event};
  WARPSAN_RETURN_IF_ERROR(Catalog(loaded));
  Lap("read-code");
  kernels_[event.kernel] = std::move(loaded);
  return absl::OkStatus();
}

absl::Status ContextCheck::Catalog(LoadedKernel& loaded) {
  WARPSAN_ASSIGN_OR_RETURN(Kernel kernel, catalog_->Add(loaded.module, loaded.event));
  loaded.kernel = std::make_shared<const Kernel>(std::move(kernel));
  return absl::OkStatus();
}

void ContextCheck::RemoveKernelsOf(uint64_t module) {
  absl::erase_if(kernels_, [&](const auto& entry) { return entry.second.event.module == module; });
  has_unloaded_ = true;
}

// The engine's tables of code only grow. So they are made anew, once most of what they hold is
// gone.
absl::Status ContextCheck::FreeUnloadedCode() {
  if (!launches_.empty() || !std::exchange(has_unloaded_, false)) return absl::OkStatus();
  absl::flat_hash_set<const Module*> loaded;
  for (const auto& [id, kernel] : kernels_) loaded.insert(kernel.module.get());
  size_t live_bytes = 0;
  size_t dead_bytes = 0;
  for (const std::shared_ptr<Module>& module : catalog_->modules()) {
    (loaded.contains(module.get()) ? live_bytes : dead_bytes) += module->image_bytes();
  }
  if (dead_bytes <= live_bytes) return absl::OkStatus();

  WARPSAN_RETURN_IF_ERROR(engine_.ForgetCode());
  catalog_ = std::make_unique<CodeCatalog>(engine_.workspace());
  places_.clear();
  vague_places_.clear();
  for (auto& [id, kernel] : kernels_) WARPSAN_RETURN_IF_ERROR(Catalog(kernel));
  return absl::OkStatus();
}

absl::Status ContextCheck::Begin(const Launched& event) {
  const auto found = kernels_.find(event.kernel);
  if (found == kernels_.end()) return absl::NotFoundError("a launch names an unknown kernel");
  const Kernel& kernel = *found->second.kernel;
  const uint32_t tag = LaunchTag(event.number + event.tag_offset);
  if (launches_.contains(tag)) {
    return absl::OutOfRangeError("a launch was still open 16,777,216 launches later");
  }
  ReportedLaunch reported = {process_.process, event.number, event.grid, event.block};
  reported.test = process_.order.test();
  if (event.queue.exists()) {
    IssuedOperation operation = {{},       OperationKind::kKernel, event.stack, kernel.name,
                                 reported, kernel.traits};
    WARPSAN_ASSIGN_OR_RETURN(
        reported.queue,
        process_.order.Launch(std::move(operation), event.queue, event.programmatic, process_.now));
  }
  if (!IsPossibleShape(event)) {
    process_.order.Finish(process_.now, Footprint());
    findings_.AddLaunch(kernel.name, {Gap::kNoRecords}, reported);
    return absl::OkStatus();
  }
  LaunchGaps gaps = FindGaps(kernel.features, event, found->second.event.records_allocations);
  const ClusterShape shape = ShapeOf(event, gaps.protocols);
  engine_.Begin({.tag = tag,
                 .blocks = static_cast<uint32_t>(event.grid.volume()),
                 .threads_per_block = static_cast<uint32_t>(event.block.volume()),
                 .block_width = event.block.x,
                 .cluster = shape,
                 .entry = kernel.entry,
                 .body_instructions = kernel.body_instructions,
                 .first_range = kernel.first_range,
                 .range_count = static_cast<uint32_t>(kernel.ranges.size()),
                 .unmodelled = gaps.unmodelled,
                 .protocols = gaps.protocols});
  launches_[tag] = {event,
                    process_.now,
                    reported,
                    found->second.kernel,
                    std::move(gaps.gaps),
                    shape,
                    gaps.protocols.named_barriers || kernel.features.mbarrier};
  return absl::OkStatus();
}

absl::StatusOr<Analysis> ContextCheck::Analyze(const Batch& batch) {
  const bool skips = engine_.workspace().optimizations().Has(Optimization::kFootprintSkipping);
  engine_.WantFootprints([&](uint32_t tag) {
    return !skips || process_.order.NeedsFootprint(launches_.at(tag).moment);
  });
  WARPSAN_ASSIGN_OR_RETURN(Analysis analysis, engine_.Analyze(batch));
  // The table's order is arbitrary. This one makes the first report of a pair its earliest
  // launch's.
  std::ranges::stable_sort(analysis.hazards, {}, [](const Hazard& hazard) {
    return std::tuple(hazard.launch, hazard.sites());
  });
  for (const JudgedHazard& hazard : analysis.hazards)
    WARPSAN_RETURN_IF_ERROR(Add(hazard, analysis));
  Conclude(analysis.ended);
  WARPSAN_RETURN_IF_ERROR(FreeUnloadedCode());
  Lap("reports");
  // The records of a launch that was given up keep coming, and are accounted for with it.
  if (analysis.strays != 0 && !abandoned_a_launch_ && !process_.skipped_a_node) {
    findings_.AddFailure("some records belong to no running block of a known launch");
  }
  return analysis;
}

absl::StatusOr<ReportedStep> ContextCheck::Describe(const WeakLink::End& end,
                                                    const OpenLaunch& launch) {
  WARPSAN_ASSIGN_OR_RETURN(const CallPath* path, catalog_->PathOf(end.site));
  return ReportedStep{launch.BlockAt(end.block), launch.event.block.At(end.thread), *path};
}

ReportedMemory ContextCheck::DescribeGlobal(uint64_t address, const OpenLaunch& launch) {
  ReportedMemory memory = process_.order.allocations().Describe(address, launch.moment);
  memory.allocated_at = process_.stacks.Find(memory.stack);
  return memory;
}

absl::Status ContextCheck::Add(const JudgedHazard& hazard, const Analysis& analysis) {
  OpenLaunch& launch = launches_.at(hazard.launch);
  const Launched& event = launch.event;
  WARPSAN_ASSIGN_OR_RETURN(const CallPath* first, catalog_->PathOf(hazard.first.site));
  WARPSAN_ASSIGN_OR_RETURN(const CallPath* second, catalog_->PathOf(hazard.second.site));
  PairKey key = KeyOf(*first, *second);
  if (hazard.kind == HazardKind::kUndecided) {
    launch.gaps.insert(Gap::kUndecided);
    if (hazard.hit_limit) launch.gaps.insert(Gap::kSearchLimit);
    findings_.AddUndecided(std::move(key));
    return absl::OkStatus();
  }
  const auto describe = [&](const HazardSide& side, const CallPath& path) {
    return ReportedAccess{side.type, launch.BlockAt(side.block), event.block.At(side.thread), path};
  };
  const bool is_new = launch.reported.emplace(key, LevelOf(hazard.kind)).second;
  Report report = {.kind = hazard.kind,
                   .relation = hazard.relation,
                   .has_named_barriers = launch.has_named_barriers,
                   .kernel = launch.kernel->name,
                   .accesses = {describe(hazard.first, *first), describe(hazard.second, *second)},
                   .memory = hazard.shared
                                 ? DescribeShared(hazard.address, launch.kernel->architecture)
                                 : DescribeGlobal(hazard.address, launch),
                   .launch = launch.reported_as,
                   .count = std::max<uint64_t>(hazard.count, 1),
                   .launches = is_new ? 1U : 0U};
  report.launch.stack = process_.stacks.Find(event.stack);
  const uint32_t first_block = launch.shape.FirstOf(hazard.second.block);
  report.in_one_cluster = launch.shape.FirstOf(hazard.first.block) == first_block;
  if (hazard.shared)
    report.memory.block = launch.BlockAt(first_block + RankOfAddress(hazard.address));
  WARPSAN_ASSIGN_OR_RETURN(report.accesses[0].caveats, catalog_->CaveatsOf(hazard.first.site));
  WARPSAN_ASSIGN_OR_RETURN(report.accesses[1].caveats, catalog_->CaveatsOf(hazard.second.site));
  if (hazard.kind == HazardKind::kMissingBarrier) {
    const BarrierSigns signs = engine_.BarrierSignsOf(hazard.launch, analysis);
    WARPSAN_ASSIGN_OR_RETURN(const CallPath* barrier,
                             catalog_->FindSkippedBarrier(*launch.kernel, signs, hazard));
    if (barrier != nullptr) report.skipped_barrier = *barrier;
  }
  if (hazard.link.has_value()) {
    report.link.emplace();
    WARPSAN_ASSIGN_OR_RETURN(report.link->signal, Describe(hazard.link->signal, launch));
    WARPSAN_ASSIGN_OR_RETURN(report.link->wait, Describe(hazard.link->wait, launch));
  }
  if (report.memory.kind != MemoryKind::kUnknown) {
    findings_.Add(std::move(report));
    return absl::OkStatus();
  }
  const auto [held, is_first] = launch.held.try_emplace({std::move(key), hazard.kind}, report);
  if (!is_first) held->second.count += report.count;
  return absl::OkStatus();
}

absl::StatusOr<const AccessPlace*> ContextCheck::PlaceOf(const SiteFootprint& site,
                                                         const Kernel& kernel) {
  const AccessPlace*& place = places_[{site.site, bool{site.type.traits.reads_map}}];
  if (place == nullptr) {
    WARPSAN_ASSIGN_OR_RETURN(AccessPlace described,
                             catalog_->PlaceOf(site.site, site.type, kernel));
    place = process_.order.AddPlace(std::move(described));
  }
  return place;
}

// For read marks, or else for constant memory. Neither tells which loads were made, so those may
// precede the kernel's dependency wait.
absl::StatusOr<const AccessPlace*> ContextCheck::PlaceOfVagueLoads(const Kernel& kernel,
                                                                   bool of_marks) {
  const AccessPlace*& place = vague_places_[{kernel.entry, of_marks}];
  if (place == nullptr) {
    WARPSAN_ASSIGN_OR_RETURN(const CallPath* path,
                             catalog_->PathOf(SiteWithoutCaller(kernel.entry)));
    place = process_.order.AddPlace(
        {.type = of_marks ? TypeOfMarks() : MakeAccessType(Operation::kLoad, 0, Via::kThread),
         .precedes_dependency_wait = true,
         .observes = of_marks,
         .path = *path,
         .is_vague = true});
  }
  return place;
}

absl::StatusOr<Footprint> ContextCheck::TakeFootprint(EndedLaunch& end, const Kernel& kernel) {
  Footprint footprint;
  for (SiteFootprint& site : std::exchange(end.footprint, {})) {
    WARPSAN_ASSIGN_OR_RETURN(const AccessPlace* place, site.site == kMarkedSite
                                                           ? PlaceOfVagueLoads(kernel, true)
                                                           : PlaceOf(site, kernel));
    footprint.push_back({place, std::move(site.pages)});
  }
  for (const auto& [address, variable] : process_.constants) {
    if (std::ranges::count(kernel.unseen_constants, variable.first) == 0) continue;
    WARPSAN_ASSIGN_OR_RETURN(const AccessPlace* place, PlaceOfVagueLoads(kernel, false));
    footprint.push_back(
        {place, PagesOf({{address}, variable.second}).value_or(std::vector<TouchedPage>())});
  }
  return footprint;
}

void ContextCheck::End() {
  std::vector<EndedLaunch> ended = engine_.EndAll();
  Conclude(ended);
}

void ContextCheck::Conclude(std::vector<EndedLaunch>& ended) {
  using How = EndedLaunch::How;
  for (EndedLaunch& end : ended) {
    auto node = launches_.extract(end.tag);
    std::set<Gap>& gaps = node.mapped().gaps;
    if (end.how == How::kNoRecords) gaps = {Gap::kNoRecords};
    if (end.how == How::kCutShort) gaps.insert(Gap::kCutShort);
    if (end.how == How::kAbandoned || end.forgot_accesses) gaps.insert(Gap::kMemoryLimit);
    // Such a write is a sign of a race, unless the launch is known to overwrite what it reads.
    if (end.progress.wrote_marked_line)
      gaps.insert(end.progress.works_in_place ? Gap::kReadShadow : Gap::kLateWrite);
    if (end.progress.ran_unknown_code) gaps.insert(Gap::kUnknownCode);
    if (end.progress.ran_unknown_operation) gaps.insert(Gap::kUnknownInstructions);
    if (end.progress.used_unknown_image) gaps.insert(Gap::kTextures);
    if (end.progress.clock_overflowed) gaps.insert(Gap::kTooLong);
    if (end.progress.lost_phases) gaps.insert(Gap::kMbarrierPhases);
    if (end.progress.barriers_overflowed) gaps.insert(Gap::kManyMbarriers);
    for (auto& [key, report] : node.mapped().held) {
      if (end.how == How::kCutShort) {
        findings_.AddUndecided(key.first);
      } else {
        findings_.Add(std::move(report));
      }
    }
    abandoned_a_launch_ |= end.how == How::kAbandoned;
    const OpenLaunch& launch = node.mapped();
    ReportedLaunch reported = launch.reported_as;
    // An excuse may name the library that made it.
    if (!gaps.empty()) reported.stack = process_.stacks.Find(launch.event.stack);
    findings_.AddLaunch(launch.kernel->name, gaps, reported);
    absl::StatusOr<Footprint> footprint = TakeFootprint(end, *launch.kernel);
    if (!footprint.ok()) findings_.AddFailure(std::string(footprint.status().message()));
    // A launch that did not finish has its own gap.
    const bool lost = !footprint.ok() || (end.lost_footprint && end.how == How::kFinished);
    process_.order.Finish(launch.moment,
                          lost ? std::nullopt : std::optional(*std::move(footprint)));
  }
}

std::optional<HostMoment> ContextCheck::OldestOpenLaunch() const {
  std::optional<HostMoment> oldest;
  for (const auto& [tag, launch] : launches_) {
    oldest = std::min(oldest.value_or(launch.moment), launch.moment);
  }
  return oldest;
}

}  // namespace warpsan
