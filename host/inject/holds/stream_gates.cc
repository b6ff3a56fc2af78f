#include "host/inject/holds/stream_gates.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "host/inject/driver/quiet_thread.h"
#include "host/inject/driver/relaxed_capture.h"
#include "host/inject/holds/host_party.h"

namespace warpsan {
namespace {

// These follow the Meeting in its page. Each word is set to the gate's number.
struct GateWords {
  static constexpr uint32_t kCount = 128;

  static GateWords& Of(RingSignals* signals, uint32_t number) {
    return reinterpret_cast<GateWords*>(reinterpret_cast<Meeting*>(signals + 1) +
                                        1)[number % kCount];
  }

  std::atomic<uint32_t> reached;
  std::atomic<uint32_t> opened;
  std::atomic<uint32_t> passed;
  std::atomic<uint64_t> value;  // Of the racing bytes, after the transfer.
};
static_assert(sizeof(RingSignals) + sizeof(Meeting) + GateWords::kCount * sizeof(GateWords) <=
              kPageBytes);

constexpr auto kDelayOfRank = std::chrono::microseconds(150);
// A gate holds nothing up until its stream has reached it.
constexpr auto kLongestBacklog = std::chrono::seconds(60);

}  // namespace

struct StreamGates::Gate {
  GateWords& words() const { return GateWords::Of(page.signals.get(), number); }
  volatile Meeting& meeting() const { return Meeting::Of(page.signals.get()); }

  // The words may have gone to a later gate.
  void Open() const {
    uint32_t latest = 0;
    while (latest < number && !words().opened.compare_exchange_weak(latest, number)) {
    }
  }

  SignalPage page;
  CUstream stream;
  uint32_t number;
  uint32_t rank;
  uint64_t sides;
  HostSides::Candidate candidate{};  // Once it is described.
  std::atomic<bool> is_described = false;
  std::atomic<bool> copies_value = false;
};

// A thread-local object would be gone before the calls of a program's static destructors.
thread_local std::shared_ptr<StreamGates::Gate>* StreamGates::current = nullptr;

StreamGates::StreamGates(const CudaApi& api, StepLog& log, StreamTable& streams, Tracker& tracker,
                         LaunchSteering& launches, HostSides& sides, Schedule schedule,
                         CallHooks& hooks)
    : api_(api),
      log_(log),
      streams_(streams),
      tracker_(tracker),
      launches_(launches),
      sides_(sides),
      schedule_(schedule) {
  const auto hook = [&]<typename Arguments>(CallHooks::Ids ids, Arguments /*type*/) {
    hooks.OnEntry(ids, [this](const DriverCall& call) {
      CUstream stream = nullptr;
      if constexpr (requires { Arguments::hStream; }) stream = call.As<Arguments>().hStream;
      Close(call.Resolve(stream), call.context());
    });
    hooks.OnExit(ids, [this](const DriverCall& /*call*/) { Follow(); });
  };
#define WARPSAN_GATE(call) hook({WARPSAN_ASYNC_IDS(call)}, call##_params())
  WARPSAN_GATE(cuMemcpyAsync);
  WARPSAN_GATE(cuMemcpyHtoDAsync_v2);
  WARPSAN_GATE(cuMemcpyDtoHAsync_v2);
  WARPSAN_GATE(cuMemcpyDtoDAsync_v2);
  WARPSAN_GATE(cuMemcpyPeerAsync);
  WARPSAN_GATE(cuMemcpy2DAsync_v2);
  WARPSAN_GATE(cuMemcpy3DAsync_v2);
  WARPSAN_GATE(cuMemsetD8Async);
  WARPSAN_GATE(cuMemsetD16Async);
  WARPSAN_GATE(cuMemsetD32Async);
  WARPSAN_GATE(cuMemsetD2D8Async);
  WARPSAN_GATE(cuMemsetD2D16Async);
  WARPSAN_GATE(cuMemsetD2D32Async);
#undef WARPSAN_GATE
  hook({WARPSAN_SYNC_IDS(cuMemcpy), WARPSAN_SYNC_IDS(cuMemcpyHtoD_v2),
        WARPSAN_SYNC_IDS(cuMemcpyDtoH_v2), WARPSAN_SYNC_IDS(cuMemcpyDtoD_v2),
        WARPSAN_SYNC_IDS(cuMemsetD8_v2), WARPSAN_SYNC_IDS(cuMemsetD16_v2),
        WARPSAN_SYNC_IDS(cuMemsetD32_v2), WARPSAN_SYNC_IDS(cuMemcpy2D_v2),
        WARPSAN_SYNC_IDS(cuMemcpy2DUnaligned_v2), WARPSAN_SYNC_IDS(cuMemcpy3D_v2),
        WARPSAN_SYNC_IDS(cuMemcpyPeer), WARPSAN_SYNC_IDS(cuMemsetD2D8_v2),
        WARPSAN_SYNC_IDS(cuMemsetD2D16_v2), WARPSAN_SYNC_IDS(cuMemsetD2D32_v2)},
       cuMemcpy_params());
}

void StreamGates::Close(CUstream stream, CUcontext context) {
  if (context == nullptr || streams_.IsCapturing(stream)) return;
  const uint64_t sides = sides_.SidesOf(log_.Stack());
  const uint32_t rank =
      schedule_.Picks(transfers_++) ? launches_.RankOfStream(streams_.StreamOf(stream)) : 0;
  if (sides == 0 && rank == 0) return;
  const SignalPage page =
      tracker_.PageOf(streams_.RootOf(streams_.ContextOf(stream).value_or(context)));
  if (page.signals == nullptr) return;
  const std::shared_ptr<Gate> gate(new Gate{page, stream, ++gates_, rank, sides});
  // The thread comes first, so that no gate is left without one.
  StartQuietThread([this, gate] { Keep(*gate); });
  const RelaxedCapture relaxed(api_);
  // A stream that does not exist is the application's error to get.
  if (api_.cuStreamWriteValue32(stream, page.OnDevice(&gate->words().reached), gate->number, 0) !=
      CUDA_SUCCESS) {
    gate->words().reached = gate->number;
    return;
  }
  api_.cuStreamWaitValue32(stream, page.OnDevice(&gate->words().opened), gate->number,
                           CU_STREAM_WAIT_VALUE_GEQ);
  if (sides != 0) current = new std::shared_ptr(gate);
}

void StreamGates::Transferring(const Transferred& transfer) {
  if (current == nullptr || (*current)->is_described) return;
  Gate& gate = **current;
  for (const bool writes : {false, true}) {
    const AddressRange range = ExtentOf(writes ? transfer.destination : transfer.source,
                                        transfer.width, transfer.height, transfer.depth);
    const HostSides::Candidate found = sides_.Match(range, writes, gate.sides, gate.meeting());
    if (found.sides != 0) gate.candidate = found;
  }
  gate.is_described = true;
}

void StreamGates::Follow() {
  const std::unique_ptr<std::shared_ptr<Gate>> own(std::exchange(current, nullptr));
  if (own == nullptr) return;
  Gate& gate = **own;
  gate.is_described = true;
  if (gate.candidate.sides == 0) return;
  const uint64_t address = gate.candidate.place.address;
  const RelaxedCapture relaxed(api_);
  unsigned type = CU_MEMORYTYPE_HOST;
  api_.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  gate.words().value = 0;
  // A copy from host to host would make this thread wait for the stream.
  gate.copies_value = type != CU_MEMORYTYPE_HOST &&
                      api_.cuMemcpyAsync(gate.page.OnDevice(&gate.words().value), address,
                                         sides_.bytes(), gate.stream) == CUDA_SUCCESS;
  api_.cuStreamWriteValue32(gate.stream, gate.page.OnDevice(&gate.words().passed), gate.number, 0);
}

void StreamGates::Keep(Gate& gate) {
  const GateWords& words = gate.words();
  const bool is_reached =
      HostParty::WaitUntil([&] { return words.reached >= gate.number; }, kLongestBacklog);
  std::this_thread::sleep_for(kDelayOfRank * gate.rank * schedule_.scale());
  if (!is_reached || gate.sides == 0) return gate.Open();
  // A call that blocks may tell what it touches only when it returns.
  const bool is_described = HostParty::WaitUntil([&] { return gate.is_described.load(); });
  if (!is_described) sides_.CountAttempt(gate.sides);
  volatile Meeting& meeting = gate.meeting();
  const std::optional<int> side =
      is_described ? sides_.Await(gate.candidate, meeting) : std::nullopt;
  gate.Open();
  if (!side.has_value() || !HostParty::WaitUntil([&] { return words.passed >= gate.number; }))
    return;
  const uint64_t address =
      std::max(gate.candidate.place.address, meeting.PlaceOf(1 - *side).address);
  if (!gate.copies_value) {
    sides_.SampleHostMemory(address, meeting.sides[*side].after);
  } else if (address == gate.candidate.place.address) {
    Meeting::Note(meeting.sides[*side].after, words.value);
  }
  meeting.Leave(*side);
}

}  // namespace warpsan
