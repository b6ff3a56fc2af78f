#include "host/collector/client.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/base/text.h"
#include "host/check/launch_gaps.h"
#include "host/gpu/gpu_processor.h"
#include "host/stacks/stack_table.h"

namespace warpsan {
namespace {

using protocol::Reply;

// What a context of the collector takes besides its buffers, as measured on Hopper.
constexpr size_t kContextBytes = size_t{600} << 20;

// The driver needs some room beside an allocation.
constexpr size_t kAllocationMargin = size_t{256} << 20;

absl::Status AnnouncePolls(const FunctionScan& scan, uint32_t pc, DeviceRing& ring) {
  std::vector<PollTable::Poll> polls;
  polls.reserve(scan.polls.size());
  for (const RepeatedPoll& poll : scan.polls)
    polls.push_back({pc + poll.index, pc + poll.first_copy});
  return ring.AnnouncePolls(pc, scan.instructions.size(), polls);
}

}  // namespace

Client::Client(protocol::Channel channel, uint64_t source, int root_process,
               const CollectorServices& services, std::function<void()> give_back_memory)
    : channel_(std::move(channel)),
      services_(services),
      give_back_memory_(std::move(give_back_memory)),
      is_root_(PeerOf(fd()).pid == root_process),
      contexts_(feed_, services.progress, [this] { ReadMessages(); }),
      feed_(source, PeerOf(fd()).pid, services.findings, services.recording) {}

void Client::Serve(bool all) {
  ReadMessages();
  contexts_.DrainRings(all);
  if (all) {
    feed_.check().Compare();
    contexts_.GiveBackMemory(ContextSet::Which::kIdle);
  }
  while (deferred_.has_value()) AnswerDeferred(*std::exchange(deferred_, std::nullopt));
}

void Client::ReadMessages() {
  connected_ = connected_ && channel_.Fill();
  while (std::optional<protocol::Message> message = channel_.Next()) Handle(*std::move(message));
}

void Client::Handle(protocol::Message message) {
  switch (message.type) {
    case protocol::Type::kPrepare:
      // A failure is reported if the process goes on to launch a kernel.
      services_.gpus.Open(message.As<protocol::Prepare>().gpu).IgnoreError();
      break;
    case protocol::Type::kModule: {
      const auto [id, has_beacons] = message.As<protocol::Module>();
      unused_modules_[id] = {id, std::move(message.tail), has_beacons};
      break;
    }
    case protocol::Type::kUnload:
      if (const uint64_t id = message.As<protocol::Unload>().module;
          unused_modules_.erase(id) == 0) {
        feed_.Emit(ModuleUnloaded{id});
      }
      break;
    case protocol::Type::kLaunch:
      feed_.Emit(message.As<protocol::Launch>().event);
      break;
    case protocol::Type::kSkip: {
      const auto [reason, number, grid, block, queue] = message.As<protocol::Skip>();
      feed_.Emit(LaunchSkipped{std::move(message.tail), reason, number, grid, block, queue});
      break;
    }
    case protocol::Type::kAllocate: {
      const auto [address, size, kind, queue, stack] = message.As<protocol::Allocate>();
      feed_.Emit(Allocated{address, size, kind, std::move(message.tail), queue, stack});
      break;
    }
    case protocol::Type::kFree:
      feed_.Emit(message.As<protocol::Free>().event);
      break;
    case protocol::Type::kStack:
      feed_.EmitStack(message.As<protocol::Stack>().stack, DecodeStack(message.tail));
      break;
    case protocol::Type::kStep:
      feed_.Emit(message.As<protocol::StepTaken>().event);
      break;
    case protocol::Type::kTest:
      feed_.Emit(TestChanged{std::move(message.tail)});
      break;
    case protocol::Type::kSkipCall:
      feed_.Emit(CallSkipped{std::move(message.tail)});
      break;
    case protocol::Type::kOmit:
      feed_.Emit(Omitted{message.As<protocol::Omit>().reason, std::move(message.tail)});
      break;
    case protocol::Type::kFailure:
      feed_.Emit(CheckFailed{std::move(message.tail)});
      break;
    default:
      deferred_ = std::move(message);
  }
}

void Client::AnswerDeferred(const protocol::Message& request) {
  if (request.type == protocol::Type::kHello) return Greet(request);
  if (request.type == protocol::Type::kPlantBeacons) {
    channel_.Send(Reply{.ok = true}, services_.beacons.WithBeacons(request.tail));
    return;
  }
  if (request.type == protocol::Type::kQueryModule) return QueryModule(request);
  if (request.type == protocol::Type::kQuerySelected) {
    channel_.Send(Reply{.ok = services_.selection.SelectsKernel(request.tail) &&
                              services_.steered.SelectsKernel(request.tail)});
    return;
  }
  if (request.type == protocol::Type::kQueryVariables) return QueryVariables(request);
  if (request.type == protocol::Type::kQueryKernel) return QueryKernel(request);
  if (request.type == protocol::Type::kQueryMemoryInUse) {
    const MemoryInUse in_use = feed_.check().FindMemoryInUse();
    channel_.Send(Reply{.ok = true, .launches_open = in_use.has_open_launches}, in_use.Encode());
    return;
  }
  Reply reply = {.ok = true};
  if (request.type == protocol::Type::kAttach) {
    const absl::Status status = Attach(request);
    if (status.ok()) return;
    feed_.Fail(status);
    reply.ok = false;
  } else if (request.type == protocol::Type::kKernel) {
    absl::StatusOr<KernelLoaded> kernel = ReadKernel(request);
    if (!kernel.ok()) feed_.Fail(kernel.status());
    if (kernel.ok()) reply.value = services_.steered.SidesInKernel(kernel->name);
    reply.ok = kernel.ok() && feed_.Emit(*std::move(kernel));
  } else if (request.type == protocol::Type::kQuerySides) {
    reply.value = services_.steered.SidesFrom(
        feed_.check().DescribeStack(request.As<protocol::QuerySides>().stack));
  } else if (request.type == protocol::Type::kImage) {
    if (const absl::Status status = AnnounceImage(request); !status.ok()) feed_.Fail(status);
  } else if (request.type == protocol::Type::kDetach) {
    contexts_.EndContext(request.As<protocol::Detach>().context);
  } else if (request.type == protocol::Type::kMakeRoom) {
    MakeRoom(request.As<protocol::MakeRoom>().bytes);
  } else if (request.type == protocol::Type::kAllocationFailed) {
    ExplainFailure(request.As<protocol::AllocationFailed>());
  } else {
    reply.value = contexts_.FlushRings();
    reply.launches_open = has_open_launches();
    feed_.check().Compare();
  }
  services_.printer.CatchUp();
  channel_.Send(reply);
}

// A launch that is over holds its shadow until its last records have been analysed.
void Client::MakeRoom(uint64_t bytes) {
  const size_t free = services_.gpus.LeastFreeBytes();
  if (free > kAllocationMargin && bytes < free - kAllocationMargin) return;
  contexts_.FlushRings();
  give_back_memory_();
}

void Client::ExplainFailure(const protocol::AllocationFailed& allocation) {
  const std::optional<size_t> buffers = services_.gpus.MostHeldBytes();
  if (!buffers.has_value()) return;
  const size_t held = *buffers + kContextBytes;
  if (allocation.bytes > allocation.free_bytes + held || std::exchange(explained_failure_, true))
    return;
  services_.printer.Warn(absl::StrCat("an allocation of ", Grouped(allocation.bytes),
                                      " bytes failed because of warpsan, which holds about ",
                                      Grouped(held >> 20),
                                      " MiB of the GPU's memory; --memory-limit lowers that"));
}

void Client::Greet(const protocol::Message& message) {
  greeted_ = true;
  const Selection& selection = services_.selection;
  const protocol::Welcome welcome = {
      .selected = selection.SelectsProcess(is_root_, absl::StrSplit(message.tail, '\0')),
      .filters_kernels = selection.FiltersKernels() || services_.steered.steering().hold.exists(),
      .host_accesses = selection.host_accesses,
      .host_threads = selection.host_threads,
      .launch_skip = selection.launch_skip,
      .launch_count = selection.launch_count,
      .memory_limit = services_.gpus.options().limit.value_or(0),
      .steering = services_.steered.steering()};
  if (!welcome.selected) feed_.Emit(ProcessSkipped{});
  channel_.Send(welcome);
}

// It reads the cubin without keeping it, as most modules never have a kernel launched.
void Client::QueryModule(const protocol::Message& message) {
  const auto cubin =
      Cubin::Parse(unused_modules_[message.As<protocol::QueryModule>().module].cubin);
  const auto is_selected = [&](const CubinFunction& function) {
    return function.is_kernel && services_.selection.SelectsKernel(function.name);
  };
  channel_.Send(
      Reply{.ok = !cubin.ok() || (std::ranges::any_of((*cubin)->functions(), is_selected) &&
                                  services_.steered.SelectsModule(**cubin))});
}

absl::Status Client::Attach(const protocol::Message& message) {
  const auto request = message.As<protocol::Attach>();
  WARPSAN_ASSIGN_OR_RETURN(Gpu* const gpu, services_.gpus.Open(request.gpu));
  Mapping<RingSignals> signals = MapSharedPage<RingSignals>(message.file);
  if (signals == nullptr) return ErrnoStatus("cannot map the program's signal page");
  const uint32_t capacity = services_.gpus.RingCapacity(*gpu);
  ContextSet::Context context = {gpu};
  WARPSAN_ASSIGN_OR_RETURN(
      context.ring, DeviceRing::Create(*gpu, capacity, std::move(signals), request.signals_address,
                                       services_.steered.steering()));
  services_.steered.AddPage(message.file);
  WARPSAN_ASSIGN_OR_RETURN(const UniqueFd handle, context.ring->buffer().Export());
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Processor> processor, MakeGpuProcessor(*gpu, capacity));
  WARPSAN_ASSIGN_OR_RETURN(
      std::unique_ptr<Workspace> workspace,
      Workspace::Create(std::move(processor),
                        {.read_shadow_bytes = services_.gpus.options().read_shadow_bytes},
                        services_.switches));
  spdlog::debug("context {} has a ring of {} records", request.context, capacity);
  const Reply reply = {.ok = feed_.StartContext(request.context, std::move(workspace)),
                       .value = context.ring->buffer().size()};
  if (reply.ok) contexts_.Add(request.context, std::move(context));
  channel_.Send(reply, {}, handle.get());
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Module>> Client::UseModule(uint64_t id) {
  if (auto unused = unused_modules_.extract(id)) feed_.Emit(std::move(unused.mapped()));
  return feed_.check().FindModule(id);
}

void Client::QueryVariables(const protocol::Message& message) {
  const absl::StatusOr<std::shared_ptr<Module>> module =
      UseModule(message.As<protocol::QueryVariables>().module);
  Reply reply = {.ok = module.ok()};
  std::string names;
  if (module.ok()) {
    const Cubin& cubin = (*module)->cubin();
    reply.value = cubin.Constants().size();
    for (const auto& variables : {cubin.Constants(), cubin.Variables()}) {
      for (const std::string_view name : variables) names.append(name).push_back('\0');
    }
  }
  channel_.Send(reply, names);
}

absl::Status Client::AnnounceImage(const protocol::Message& message) {
  const auto [id, image] = message.As<protocol::ImageCreated>();
  const ContextSet::Context* context = contexts_.Find(id);
  if (context == nullptr) return absl::OkStatus();
  WARPSAN_RETURN_IF_ERROR(context->gpu->MakeCurrent());
  return context->ring->AnnounceImage(image);
}

void Client::QueryKernel(const protocol::Message& message) {
  const absl::StatusOr<std::shared_ptr<Module>> module =
      UseModule(message.As<protocol::QueryKernel>().module);
  const absl::StatusOr<KernelCode> code =
      module.ok() ? (*module)->FindKernel(message.tail) : module.status();
  Reply reply;
  std::string names;
  if (!code.ok()) {
    feed_.Fail(code.status());
  } else if (const std::optional<Gap> refusal = FindRefusal(code->features)) {
    reply.refusal = *refusal;
  } else {
    reply.ok = true;
    reply.value = code->features.waits ? 1 : 0;
    for (const CubinFunction* function : code->functions)
      names.append(function->name).push_back('\0');
  }
  channel_.Send(reply, names);
}

absl::StatusOr<KernelLoaded> Client::ReadKernel(const protocol::Message& message) {
  const auto request = message.As<protocol::Kernel>();
  const ContextSet::Context* context = contexts_.Find(request.context);
  if (context == nullptr) return absl::NotFoundError("a context is no longer checked");
  WARPSAN_RETURN_IF_ERROR(context->gpu->MakeCurrent());
  KernelLoaded kernel = {request.context, request.module, request.kernel,
                         message.tail.substr(request.functions * sizeof(uint64_t))};
  kernel.records_allocations = true;
  WARPSAN_ASSIGN_OR_RETURN(const std::shared_ptr<Module> module, UseModule(kernel.module));
  WARPSAN_ASSIGN_OR_RETURN(const KernelCode code, module->FindKernel(kernel.name));
  for (size_t i = 0; i < request.functions; ++i) {
    uint64_t pc = 0;
    std::memcpy(&pc, &message.tail[i * sizeof(pc)], sizeof(pc));
    if (pc == 0) continue;
    kernel.functions.push_back({code.functions.at(i)->name, pc});
    WARPSAN_ASSIGN_OR_RETURN(kernel.functions.back().moved_accesses,
                             module->MovedAccessesOf(*code.functions[i]));
    if (services_.steered.steering().exists()) {
      WARPSAN_RETURN_IF_ERROR(context->ring->AnnouncePoints(
          CompactPc(pc), code.functions[i]->code.size() / kInstructionBytes,
          services_.steered.PointsOf(*module, *code.functions[i], kernel.functions.back())));
    }
    if (!services_.switches.optimizations.Has(Optimization::kPollSkipping)) continue;
    WARPSAN_RETURN_IF_ERROR(
        AnnouncePolls(module->Scan(*code.functions[i]), CompactPc(pc), *context->ring));
  }
  return kernel;
}

void Client::Close() {
  if (!greeted_)
    feed_.Emit(
        CheckFailed{"a process could not use its connection to the collector, and ran unchecked"});
  if (connected_) contexts_.StopAll();
  contexts_.EndAll();
  feed_.check().End();
}

}  // namespace warpsan
