#include "host/inject/holds/host_sides.h"

#include <algorithm>

#include "host/inject/holds/host_party.h"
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

HostSides::Candidate HostSides::Match(AddressRange range, bool writes, uint64_t sides,
                                      const volatile Meeting& meeting) const {
  Candidate found = {.place = {range.begin + hold_.DistanceFrom(range.begin), range.end}};
  if (range.begin == 0 || found.place.address >= range.end) return {};
  for (int side = 0; side < 2; ++side) {
    const Meeting::Place other = meeting.PlaceOf(1 - side);
    if ((sides >> side & 1) == 0 || hold_.sides[side].writes != writes || !other.Fits(found.place))
      continue;
    found.sides |= 1 << side;
    found.place.address = std::max(found.place.address, other.address);
  }
  return found;
}

std::optional<int> HostSides::Await(const Candidate& candidate, volatile Meeting& meeting) {
  for (int side = 0; side < 2; ++side) {
    if ((candidate.sides >> side & 1) == 0 || attempts_[side] >= kAttempts ||
        is_claimed_[side].exchange(true)) {
      continue;
    }
    if (meeting.Await(side, side == hold_.first, candidate.place, HostParty())) {
      attempts_[side] = kAttempts;
      return side;
    }
    ++attempts_[side];
    is_claimed_[side] = false;
    break;
  }
  return std::nullopt;
}

void HostSides::CountAttempt(uint64_t sides) {
  for (int side = 0; side < 2; ++side) attempts_[side] += static_cast<int>(sides >> side & 1);
}

void HostSides::SampleHostMemory(uint64_t address, volatile Meeting::Sample& sample) const {
  uint64_t value = 0;
  if (AccessWatch::Read({address, address + hold_.bytes}, &value)) Meeting::Note(sample, value);
}

void HostSides::Accessing(uint64_t stack, AddressRange range, bool writes,
                          volatile Meeting& meeting) {
  const Candidate candidate = Match(range, writes, SidesOf(stack), meeting);
  const std::optional<int> side = Await(candidate, meeting);
  if (!side.has_value()) return;
  SampleHostMemory(std::max(candidate.place.address, meeting.PlaceOf(1 - *side).address),
                   meeting.sides[*side].before);
  meeting.Leave(*side);
}

}  // namespace warpsan
