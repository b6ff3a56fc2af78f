// An encoded frame is its position in 8 bytes, and the numbers of its path and its function in two
// each. Texts are numbered as they appear, and the first use of a number is followed by the text
// and a zero byte.

#include "host/stacks/stack_table.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <string>

#include "host/base/bytes.h"
#include "host/stacks/loaded_modules.h"
#include "shadow/simt/hash.h"

namespace warpsan {
namespace {

using TextNumber = uint16_t;
constexpr size_t kMaxEncodedFrames = StackTable::kMaxFrames + PythonStacks::kMaxFrames;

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

size_t HashOfStack(std::span<const uintptr_t> addresses, const std::vector<CapturedFrame>& python) {
  const std::hash<std::string_view> hash_of;
  size_t hash = hash_of({reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
  for (const CapturedFrame& frame : python) {
    for (const size_t part : {hash_of(frame.path), hash_of(frame.function), frame.position}) {
      hash = HashBits(hash + part);
    }
  }
  return hash;
}

template <typename Number>
void AppendNumber(Number number, std::string& encoded) {
  encoded.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

std::string EncodeStack(const std::vector<CapturedFrame>& frames) {
  std::string encoded;
  std::vector<std::string_view> texts;
  for (const CapturedFrame& frame : frames) {
    AppendNumber(frame.position, encoded);
    for (const std::string_view text : {frame.path.c_str(), frame.function.c_str()}) {
      const size_t number = std::ranges::find(texts, text) - texts.begin();
      AppendNumber<TextNumber>(number, encoded);
      if (number < texts.size()) continue;
      texts.push_back(text);
      encoded.append(text).push_back('\0');
    }
  }
  return encoded;
}

bool TakeText(std::string_view& encoded, std::vector<std::string_view>& texts, std::string& text) {
  TextNumber number = 0;
  if (!Take(encoded, number) || number > texts.size()) return false;
  if (number == texts.size()) {
    const size_t end = encoded.find('\0');
    if (end == std::string_view::npos) return false;
    texts.push_back(encoded.substr(0, end));
    encoded.remove_prefix(end + 1);
  }
  text = texts[number];
  return true;
}

}  // namespace

uint64_t StackTable::Capture(
    const std::function<void(uint64_t id, std::string_view encoded)>& announce,
    uintptr_t interrupted) {
  std::array<uintptr_t, kMaxFrames> room = {};
  std::span<uintptr_t> addresses = Unwind(room);
  if (const auto first = std::ranges::find(addresses, interrupted); first != addresses.end()) {
    addresses = {first, addresses.end()};
    ++*first;  // The others are return addresses, which lie just after their instruction's start.
  }
  std::vector<CapturedFrame> python = python_.Capture();
  const size_t hash = HashOfStack(addresses, python);
  if (const uint64_t id = FindAnnounced(hash); id != 0) return id;

  std::vector<CapturedFrame> frames = LocateInModules(addresses);
  std::ranges::move(python, std::back_inserter(frames));
  const std::string encoded = EncodeStack(frames);
  Stack* stack = FindOrAdd(encoded);
  if (stack == nullptr) return 0;
  {
    const std::lock_guard lock(stack->announcing);
    if (!stack->announced) announce(stack->id, encoded);
    stack->announced = true;
  }
  const std::lock_guard lock(mutex_);
  announced_.emplace(hash, stack->id);
  return stack->id;
}

uint64_t StackTable::FindAnnounced(size_t hash) {
  const uint64_t unloads = CountUnloads();
  const std::lock_guard lock(mutex_);
  if (unloads > unloads_) {
    unloads_ = unloads;
    announced_.clear();
  }
  const auto found = announced_.find(hash);
  return found == announced_.end() ? 0 : found->second;
}

StackTable::Stack* StackTable::FindOrAdd(std::string_view encoded) {
  const size_t hash = std::hash<std::string_view>()(encoded);
  const std::lock_guard lock(mutex_);
  if (stacks_.size() == max_stacks_ && !stacks_.contains(hash)) return nullptr;
  Stack& stack = stacks_[hash];
  if (stack.id == 0) stack.id = stacks_.size();
  return &stack;
}

bool IsCalledFrom(AddressRange code) {
  std::array<uintptr_t, StackTable::kMaxFrames> room = {};
  return std::ranges::any_of(Unwind(room),
                             [&](uintptr_t address) { return address - code.begin < code.size(); });
}

std::vector<CapturedFrame> DecodeStack(std::string_view encoded) {
  std::vector<CapturedFrame> frames;
  std::vector<std::string_view> texts;
  CapturedFrame frame;
  while (frames.size() < kMaxEncodedFrames && Take(encoded, frame.position) &&
         TakeText(encoded, texts, frame.path) && TakeText(encoded, texts, frame.function)) {
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace warpsan
