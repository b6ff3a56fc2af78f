// An encoded frame is its offset in 8 bytes and its module's number in one. Modules are numbered as
// they appear, and the first use of a number is followed by the path and a zero byte.

#include "host/stacks/stack_table.h"

#include <unwind.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "host/stacks/loaded_modules.h"

namespace warpsan {
namespace {

constexpr size_t kOffsetBytes = sizeof(ReturnAddress::offset);
static_assert(StackTable::kMaxFrames <= 256, "A module's number has one byte.");

// backtrace() does the same, but opens libgcc_s on first use and so takes the loader's lock.
std::span<uintptr_t> Unwind(std::span<uintptr_t> addresses) {
  std::span<uintptr_t> unused = addresses;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* data) {
        auto& room = *static_cast<std::span<uintptr_t>*>(data);
        room.front() = _Unwind_GetIP(frame);
        if (room.front() == 0) return _URC_END_OF_STACK;
        room = room.subspan(1);
        return room.empty() ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &unused);
  return addresses.first(addresses.size() - unused.size());
}

std::string EncodeStack(const std::vector<ReturnAddress>& addresses) {
  std::string encoded;
  std::vector<std::string_view> modules;
  for (const ReturnAddress& address : addresses) {
    const size_t number = std::ranges::find(modules, address.module) - modules.begin();
    encoded.append(reinterpret_cast<const char*>(&address.offset), kOffsetBytes);
    encoded.push_back(static_cast<char>(number));
    if (number == modules.size()) {
      modules.push_back(address.module);
      encoded.append(address.module).push_back('\0');
    }
  }
  return encoded;
}

}  // namespace

uint64_t StackTable::Capture(
    const std::function<void(uint64_t id, std::string_view encoded)>& announce) {
  ProgramCounters addresses = {};
  const std::span<uintptr_t> frames = Unwind(addresses);
  if (const uint64_t id = FindAnnounced(addresses); id != 0) return id;

  const std::string encoded = EncodeStack(LocateInModules(frames));
  Stack* stack = FindOrAdd(encoded);
  if (stack == nullptr) return 0;
  {
    const std::lock_guard lock(stack->announcing);
    if (!stack->announced) announce(stack->id, encoded);
    stack->announced = true;
  }
  const std::lock_guard lock(mutex_);
  announced_.emplace(addresses, stack->id);
  return stack->id;
}

size_t StackTable::HashAddresses::operator()(const ProgramCounters& addresses) const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(addresses.data()), sizeof(addresses)});
}

uint64_t StackTable::FindAnnounced(const ProgramCounters& addresses) {
  const uint64_t unloads = CountUnloads();
  const std::lock_guard lock(mutex_);
  if (unloads > unloads_) {
    unloads_ = unloads;
    announced_.clear();
  }
  const auto found = announced_.find(addresses);
  return found == announced_.end() ? 0 : found->second;
}

StackTable::Stack* StackTable::FindOrAdd(std::string_view encoded) {
  const size_t hash = std::hash<std::string_view>()(encoded);
  const std::lock_guard lock(mutex_);
  if (stacks_.size() == kMaxStacks && !stacks_.contains(hash)) return nullptr;
  Stack& stack = stacks_[hash];
  if (stack.id == 0) stack.id = stacks_.size();
  return &stack;
}

std::vector<ReturnAddress> DecodeStack(std::string_view encoded) {
  std::vector<ReturnAddress> addresses;
  std::vector<std::string_view> modules;
  while (encoded.size() > kOffsetBytes && addresses.size() < StackTable::kMaxFrames) {
    uint64_t offset = 0;
    std::memcpy(&offset, encoded.data(), kOffsetBytes);
    const size_t number = static_cast<uint8_t>(encoded[kOffsetBytes]);
    encoded.remove_prefix(kOffsetBytes + 1);
    if (number >= modules.size()) {
      const size_t end = encoded.find('\0');
      if (number > modules.size() || end == std::string_view::npos) break;
      modules.push_back(encoded.substr(0, end));
      encoded.remove_prefix(end + 1);
    }
    addresses.push_back({std::string(modules[number]), offset});
  }
  return addresses;
}

}  // namespace warpsan
