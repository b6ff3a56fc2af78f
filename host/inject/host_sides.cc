#include "host/inject/host_sides.h"

#include "host/inject/host_party.h"
#include "host/watch/access_watch.h"

namespace warpsan {

uint64_t HostSides::SidesOf(uint64_t stack) {
  if (!hold_.exists() || hold_.is_within_launch) return 0;
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = sides_of_stack_.try_emplace(stack);
  if (is_new) known->second = link_.Ask(protocol::QuerySides{stack}).As<protocol::Reply>().value;
  uint64_t sides = known->second;
  for (int side = 0; side < 2; ++side) {
    if (attempts_[side] >= kAttempts) sides &= ~(uint64_t{1} << side);
  }
  return sides;
}

std::optional<uint64_t> HostSides::FindIn(AddressRange range, bool writes, uint64_t sides,
                                          const volatile Meeting& meeting) const {
  for (int side = 0; side < 2; ++side) {
    if ((sides >> side & 1) == 0 || hold_.sides[side].writes != writes) continue;
    const uint64_t address = meeting.PlaceFor(side, range.begin + hold_.DistanceFrom(range.begin));
    if (range.begin != 0 && address - range.begin < range.size()) return address;
  }
  return std::nullopt;
}

std::optional<int> HostSides::Await(uint64_t sides, uint64_t address, volatile Meeting& meeting) {
  for (int side = 0; side < 2; ++side) {
    if ((sides >> side & 1) == 0 || is_claimed_[side].exchange(true)) continue;
    if (meeting.Await(side, side == hold_.first, address, HostParty())) {
      attempts_[side] = kAttempts;
      return side;
    }
    ++attempts_[side];
    is_claimed_[side] = false;
    break;
  }
  return std::nullopt;
}

void HostSides::SampleHostMemory(uint64_t address, volatile Meeting::Sample& sample) const {
  uint64_t value = 0;
  if (AccessWatch::Read({address, address + hold_.bytes}, &value)) Meeting::Note(sample, value);
}

void HostSides::Accessing(uint64_t stack, AddressRange range, bool writes,
                          volatile Meeting& meeting) {
  const uint64_t sides = SidesOf(stack);
  const std::optional<uint64_t> address = FindIn(range, writes, sides, meeting);
  const std::optional<int> side = address ? Await(sides, *address, meeting) : std::nullopt;
  if (!side.has_value()) return;
  SampleHostMemory(*address, meeting.sides[*side].before);
  meeting.Leave(*side);
}

}  // namespace warpsan
