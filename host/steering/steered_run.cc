#include "host/steering/steered_run.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace warpsan {
namespace {

// A stack's outer frames may have been cut off at another depth.
constexpr size_t kFramesCompared = 4;

bool IsMadeAt(const ReportedAccess& access, const Module& module, const CubinFunction& function,
              uint32_t offset) {
  const CallPath& path = access.path;
  const Frame& innermost = path.library_frames.empty() ? path.location() : path.library_frames[0];
  if (access.is_host_call() || innermost.offset != offset) return false;
  const Frame found = module.FramesAt(function, offset).front();
  return found.function == innermost.function && found.line == innermost.line;
}

bool StartAlike(std::span<const HostFrame> a, std::span<const HostFrame> b) {
  const size_t count = std::min({a.size(), b.size(), kFramesCompared});
  return count != 0 &&
         std::ranges::equal(
             a.first(count), b.first(count), [](const HostFrame& x, const HostFrame& y) {
               return std::tie(x.module, x.offset, x.line) == std::tie(y.module, y.offset, y.line);
             });
}

}  // namespace

std::vector<SteeredPoint> SteeredRun::PointsOf(Module& module, const CubinFunction& function,
                                               const FunctionAddress& address) const {
  const std::vector<Instruction>& instructions = module.Scan(function).instructions;
  std::vector<SteeredPoint> points;
  const auto add = [&](uint32_t index, uint32_t place) {
    uint32_t roles = instructions[index].roles.signals ? SteeredPoint::kSignals : 0;
    for (int side = 0; race_ != nullptr && side < 2; ++side) {
      if (IsMadeAt(race_->accesses.at(side), module, function, index * kInstructionBytes))
        roles |= 1 << side;
    }
    if (roles != 0) points.push_back({CompactPc(address.pc) + place, roles});
  };
  for (uint32_t index = 0; index < instructions.size(); ++index) add(index, index);
  for (const auto [from, to] : address.moved_accesses) add(from, to);
  return points;
}

uint64_t SteeredRun::SidesInKernel(const std::string& kernel) const {
  uint64_t sides = 0;
  for (int side = 0; race_ != nullptr && side < 2; ++side) {
    if (race_->KernelOf(race_->accesses.at(side)) == kernel) sides |= 1 << side;
  }
  return sides;
}

uint64_t SteeredRun::SidesFrom(const HostStack& stack) const {
  uint64_t sides = 0;
  for (int side = 0; race_ != nullptr && side < 2; ++side) {
    const ReportedAccess& access = race_->accesses.at(side);
    if (access.is_host_call() && StartAlike(access.operation->launch.stack->frames, stack.frames))
      sides |= 1 << side;
  }
  return sides;
}

bool SteeredRun::SelectsModule(const Cubin& cubin) {
  if (race_ == nullptr) return true;
  const auto has_side = [&](const CubinFunction& one) { return SidesInKernel(one.name) != 0; };
  if (std::ranges::none_of(cubin.functions(), has_side)) return false;
  for (const CubinFunction& function : cubin.functions()) kernels_.insert(function.name);
  return true;
}

void SteeredRun::AddPage(const UniqueFd& file) {
  if (race_ == nullptr) return;
  if (Mapping<RingSignals> page = MapSharedPage<RingSignals>(file))
    pages_.push_back(std::move(page));
}

Meeting SteeredRun::FindMeeting() const {
  const auto progress = [](const Meeting& meeting) {
    const auto& [a, b] = meeting.sides;
    return std::tuple(a.state + b.state, std::min(a.arrivals, b.arrivals), a.arrivals + b.arrivals);
  };
  Meeting best{};
  for (const Mapping<RingSignals>& page : pages_) {
    const Meeting& meeting = const_cast<Meeting&>(Meeting::Of(page.get()));
    if (progress(meeting) > progress(best)) best = meeting;
  }
  return best;
}

}  // namespace warpsan
