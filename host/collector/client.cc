#include "host/collector/client.h"

#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "host/gpu/gpu_processor.h"
#include "host/stacks/stack_table.h"

namespace warpsan {
namespace {

using protocol::Reply;

// Each open launch costs memory and a place in every pass.
constexpr size_t kLaunchesBetweenDrains = 4096;

// A warp that was switched out in mid-record finishes it in its next time slice, unless it faulted.
constexpr auto kLongestWaitForHole = std::chrono::seconds(1);

int ProcessOf(int socket) {
  ucred credentials{};
  socklen_t size = sizeof(credentials);
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size);
  return credentials.pid;
}

}  // namespace

Client::Client(UniqueFd socket, uint64_t source, int root_process,
               const CollectorServices& services)
    : channel_(std::move(socket)),
      services_(services),
      is_root_(ProcessOf(fd()) == root_process),
      feed_(source, ProcessOf(fd()), services.findings, services.recording) {}

bool Client::has_open_launches() const {
  return std::ranges::any_of(contexts_, [this](const auto& entry) {
    return feed_.check().OpenLaunches(entry.first) != 0;
  });
}

void Client::Serve(bool all) {
  ReadMessages();
  ForEachBusyContext([&](uint64_t id, Context& context) -> absl::StatusOr<uint64_t> {
    const bool crowded = feed_.check().OpenLaunches(id) > context.drain_at_launches;
    if (all || crowded) return Drain(id, context, Occasion::kAny);
    if (context.headroom == 0 && std::atomic_ref(context.signals->full) == 0) return 0;
    return Drain(id, context, Occasion::kFullRing);
  });
  if (all) feed_.check().Compare();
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
    case protocol::Type::kModule:
      unused_modules_[message.As<protocol::Module>().module] = std::move(message.tail);
      break;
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
    case protocol::Type::kFailure:
      feed_.Emit(CheckFailed{std::move(message.tail)});
      break;
    default:
      deferred_ = std::move(message);
  }
}

void Client::AnswerDeferred(const protocol::Message& request) {
  if (request.type == protocol::Type::kHello) return Greet(request);
  if (request.type == protocol::Type::kQueryModule) return QueryModule(request);
  if (request.type == protocol::Type::kQuerySelected) {
    channel_.Send(Reply{.ok = services_.selection.SelectsKernel(request.tail)});
    return;
  }
  if (request.type == protocol::Type::kQueryVariables) return QueryVariables(request);
  if (request.type == protocol::Type::kQueryKernel) return QueryKernel(request);
  Reply reply = {.ok = true};
  if (request.type == protocol::Type::kAttach) {
    const absl::Status status = Attach(request);
    if (status.ok()) return;
    feed_.Fail(status);
    reply.ok = false;
  } else if (request.type == protocol::Type::kKernel) {
    absl::StatusOr<KernelLoaded> kernel = ReadKernel(request);
    if (!kernel.ok()) feed_.Fail(kernel.status());
    reply.ok = kernel.ok() && feed_.Emit(*std::move(kernel));
  } else if (request.type == protocol::Type::kDetach) {
    EndContext(request.As<protocol::Detach>().context);
  } else {
    reply.value = ForEachBusyContext([this](uint64_t id, Context& c) { return Flush(id, c); });
    reply.launches_open = has_open_launches();
    feed_.check().Compare();
  }
  services_.printer.CatchUp();
  channel_.Send(reply);
}

void Client::Greet(const protocol::Message& message) {
  const Selection& selection = services_.selection;
  const protocol::Welcome welcome = {
      .selected = selection.SelectsProcess(is_root_, absl::StrSplit(message.tail, '\0')),
      .filters_kernels = selection.FiltersKernels(),
      .launch_skip = selection.launch_skip,
      .launch_count = selection.launch_count};
  if (!welcome.selected) feed_.Emit(ProcessSkipped{});
  channel_.Send(welcome);
}

// It reads the cubin without keeping it, as most modules never have a kernel launched.
void Client::QueryModule(const protocol::Message& message) {
  const auto cubin = Cubin::Parse(unused_modules_[message.As<protocol::QueryModule>().module]);
  const auto is_selected = [&](const CubinFunction& function) {
    return function.is_kernel && services_.selection.SelectsKernel(function.name);
  };
  channel_.Send(
      Reply{.ok = !cubin.ok() || std::ranges::any_of((*cubin)->functions(), is_selected)});
}

absl::Status Client::Attach(const protocol::Message& message) {
  const auto request = message.As<protocol::Attach>();
  WARPSAN_ASSIGN_OR_RETURN(Gpu* const gpu, services_.gpus.Open(request.gpu));
  Context context = {gpu, MapSharedPage<RingSignals>(message.file)};
  if (context.signals == nullptr) return ErrnoStatus("cannot map the program's signal page");
  const uint32_t capacity = services_.gpus.RingCapacity(*gpu);
  WARPSAN_ASSIGN_OR_RETURN(context.ring,
                           DeviceRing::Create(*gpu, capacity, request.signals_address));
  WARPSAN_ASSIGN_OR_RETURN(const UniqueFd handle, context.ring->buffer().Export());
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Processor> processor, MakeGpuProcessor(*gpu, capacity));
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Workspace> workspace,
                           Workspace::Create(std::move(processor), {}));
  spdlog::debug("context {} has a ring of {} records", request.context, capacity);
  const Reply reply = {.ok = feed_.StartContext(request.context, std::move(workspace)),
                       .value = context.ring->buffer().size()};
  context.drain_at_launches = kLaunchesBetweenDrains;
  if (reply.ok) contexts_.emplace(request.context, std::move(context));
  channel_.Send(reply, {}, handle.get());
  return absl::OkStatus();
}

absl::StatusOr<Module*> Client::UseModule(uint64_t id) {
  if (auto unused = unused_modules_.extract(id)) {
    feed_.Emit(ModuleLoaded{id, std::move(unused.mapped())});
  }
  return feed_.check().FindModule(id);
}

void Client::QueryVariables(const protocol::Message& message) {
  const absl::StatusOr<Module*> module = UseModule(message.As<protocol::QueryVariables>().module);
  std::string names;
  if (module.ok()) {
    for (const std::string_view name : (*module)->cubin().Variables()) {
      names.append(name).push_back('\0');
    }
  }
  channel_.Send(Reply{.ok = module.ok()}, names);
}

void Client::QueryKernel(const protocol::Message& message) {
  const absl::StatusOr<Module*> module = UseModule(message.As<protocol::QueryKernel>().module);
  const absl::StatusOr<KernelCode> code =
      module.ok() ? (*module)->FindKernel(message.tail) : module.status();
  Reply reply;
  std::string names;
  if (!code.ok()) {
    feed_.Fail(code.status());
  } else if (code->features.device_launch) {
    reply.refusal = Gap::kDeviceLaunch;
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
  const auto context = contexts_.find(request.context);
  if (context == contexts_.end()) return absl::NotFoundError("a context is no longer checked");
  WARPSAN_RETURN_IF_ERROR(context->second.gpu->MakeCurrent());
  KernelLoaded kernel = {request.context, request.module, request.kernel,
                         message.tail.substr(request.functions * sizeof(uint64_t))};
  WARPSAN_ASSIGN_OR_RETURN(Module* const module, UseModule(kernel.module));
  WARPSAN_ASSIGN_OR_RETURN(const KernelCode code, module->FindKernel(kernel.name));
  for (size_t i = 0; i < request.functions; ++i) {
    uint64_t pc = 0;
    std::memcpy(&pc, &message.tail[i * sizeof(pc)], sizeof(pc));
    if (pc != 0) kernel.functions.push_back({code.functions.at(i)->name, pc});
  }
  return kernel;
}

template <typename Step>
uint64_t Client::ForEachBusyContext(Step step) {
  uint64_t records = 0;
  std::vector<uint64_t> failed;
  for (auto& [id, context] : contexts_) {
    // A launch that was given up is not open, but its warps still need room.
    if (feed_.check().OpenLaunches(id) == 0 && std::atomic_ref(context.signals->full) == 0)
      continue;
    const absl::StatusOr<uint64_t> result = step(id, context);
    records += result.value_or(0);
    if (result.ok()) continue;
    std::atomic_ref(context.signals->stop) = 1;
    feed_.Fail(result.status());
    failed.push_back(id);
  }
  for (const uint64_t id : failed) {
    feed_.Emit(ContextEnded{id});
    contexts_.erase(id);
  }
  return records;
}

absl::StatusOr<uint32_t> Client::Drain(uint64_t id, Context& context, Occasion occasion) {
  const bool last = occasion == Occasion::kLast;
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  WARPSAN_ASSIGN_OR_RETURN(
      Batch batch, context.ring->Pending(occasion == Occasion::kFullRing ? context.headroom : 0));
  // Warps may raise the flag again before they see the room that the last drain made.
  if (occasion == Occasion::kFullRing && !batch.is_interrupted) {
    std::atomic_ref(context.signals->full) = 0;
    return 0;
  }
  // Warps that were told to stop may have left holes in the middle of what they recorded.
  batch.skip_holes = last && std::atomic_ref(context.signals->stop) == 0;
  batch.is_interrupted &= !last;
  ReadMessages();  // A launch is announced before its first record is claimed.
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  WARPSAN_ASSIGN_OR_RETURN(const Analysis analysis, feed_.Consume(id, *context.ring, batch));
  services_.progress.AddRecords(analysis.records);
  if (batch.is_interrupted) context.headroom = batch.ring.capacity() / 2;
  if (!analysis.wants_early_drain) context.headroom = 0;
  std::atomic_ref(context.signals->full) = 0;
  context.drain_at_launches = feed_.check().OpenLaunches(id) + kLaunchesBetweenDrains;
  return analysis.records;
}

absl::StatusOr<uint64_t> Client::Flush(uint64_t id, Context& context) {
  using Clock = std::chrono::steady_clock;
  WARPSAN_RETURN_IF_ERROR(context.gpu->MakeCurrent());
  WARPSAN_ASSIGN_OR_RETURN(const Batch wanted, context.ring->Pending());
  uint64_t records = 0;
  Clock::time_point last_progress = Clock::now();
  while (records < wanted.claimed) {
    WARPSAN_ASSIGN_OR_RETURN(const uint32_t taken, Drain(id, context, Occasion::kAny));
    records += taken;
    const uint32_t hole = context.ring->tail().record;
    if (taken != 0) {
      last_progress = Clock::now();
    } else if (context.dead_hole == hole || Clock::now() - last_progress > kLongestWaitForHole) {
      context.dead_hole = hole;
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  return records;
}

void Client::EndContext(uint64_t id) {
  auto node = contexts_.extract(id);
  if (node.empty()) return;
  const absl::StatusOr<uint32_t> records = Drain(id, node.mapped(), Occasion::kLast);
  if (!records.ok()) feed_.Fail(records.status());
  feed_.Emit(ContextEnded{id});
}

void Client::Close() {
  for (auto& [id, context] : contexts_) {
    if (connected_) std::atomic_ref(context.signals->stop) = 1;
  }
  while (!contexts_.empty()) EndContext(contexts_.begin()->first);
  feed_.check().End();
}

}  // namespace warpsan
