#include "host/stacks/python_stacks.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "host/stacks/own_memory.h"
#include "host/stacks/python_lines.h"

namespace warpsan {
namespace {

// These also end a walk through memory that has been put to another use.
constexpr size_t kMaxTextLength = 4096;
constexpr size_t kMaxLineTableBytes = 1 << 22;
constexpr int kMaxThreads = 1024;

template <typename Pointer>
bool FindSymbol(const char* name, Pointer& pointer) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  return pointer != Pointer();
}

bool IsAutogradThread() {
  std::array<char, 16> name = {};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()).starts_with("pt_autograd_");
}

class FrameReader {
 public:
  FrameReader(const PythonLayout& layout, uintptr_t code_type, bool may_vanish)
      : layout_(layout), code_type_(code_type), memory_(may_vanish) {}

  uintptr_t NextThread(uintptr_t thread) { return memory_.Read(thread + layout_.thread.next); }

  std::vector<CapturedFrame> FramesOf(uintptr_t thread, size_t limit) {
    uintptr_t frame = memory_.Read(thread + layout_.thread.frame);
    if (frame != 0 && layout_.thread.within_cframe.has_value()) {
      frame = memory_.Read(frame + *layout_.thread.within_cframe);
    }
    std::vector<CapturedFrame> frames;
    // The interpreter may put a frame of its own below each.
    for (size_t steps = 0; frame != 0 && frames.size() < limit && steps < 2 * limit; ++steps) {
      const uintptr_t previous = memory_.Read(frame + layout_.frame.previous);
      if (std::optional<CapturedFrame> read = ReadFrame(frame)) frames.push_back(*std::move(read));
      frame = previous;
    }
    return frames;
  }

 private:
  // Nothing for a frame of the interpreter's own.
  std::optional<CapturedFrame> ReadFrame(uintptr_t frame) {
    constexpr uintptr_t kTagBits = 3;
    const uintptr_t code = memory_.Read(frame + layout_.frame.code) & ~kTagBits;
    if (code == 0 || memory_.Read(code + layout_.type()) != code_type_) return std::nullopt;
    const int first_line = memory_.Read<int>(code + layout_.code.first_line);
    const uintptr_t file = memory_.Read(code + layout_.code.file);
    const uintptr_t name = memory_.Read(code + layout_.code.name);
    const uintptr_t table = memory_.Read(code + layout_.code.line_table);
    const std::optional<int> line =
        FindPythonLine(layout_.minor, ReadLineTable(table), InstructionOf(frame, code));
    if (!line.has_value()) return std::nullopt;
    CapturedFrame read = {ReadText(file), static_cast<uint32_t>(int64_t{first_line} + *line),
                          ReadText(name)};
    return read.path == "<shim>" ? std::nullopt : std::optional(std::move(read));
  }

  int64_t InstructionOf(uintptr_t frame, uintptr_t code) {
    if (layout_.minor == 10) return memory_.Read<int>(frame + layout_.frame.instruction);
    uintptr_t first = code + layout_.code.instructions;
    if (const auto& copies = layout_.code_copies) {
      const uintptr_t array = memory_.Read(code + copies->array);
      first =
          memory_.Read(array + 8 + 8 * uintptr_t{memory_.Read<uint32_t>(frame + copies->index)});
    }
    return static_cast<int64_t>(memory_.Read(frame + layout_.frame.instruction) - first) / 2;
  }

  // Its bytes follow its length and its hash.
  std::string ReadLineTable(uintptr_t bytes) {
    const size_t length = memory_.Read(bytes + layout_.length());
    return memory_.ReadBytes(bytes + layout_.length() + 16, std::min(length, kMaxLineTableBytes));
  }

  // As UTF-8, and never empty. Its state follows its length and its hash.
  std::string ReadText(uintptr_t text) {
    const size_t length = memory_.Read(text + layout_.length());
    const uint32_t state =
        memory_.Read<uint32_t>(text + layout_.length() + 16) >> layout_.text.kind_bit;
    const uint32_t width = state & 7;
    const bool is_compact = (state & 8) != 0;
    const bool is_ascii = (state & 16) != 0;
    if (!is_compact || length == 0 || length > kMaxTextLength) return "?";
    if (is_ascii) return memory_.ReadBytes(text + layout_.text.ascii_size, length);
    std::u32string points;
    for (uintptr_t at = text + layout_.text.compact_size; points.size() < length; at += width) {
      const char32_t point = width == 1   ? memory_.Read<uint8_t>(at)
                             : width == 2 ? memory_.Read<uint16_t>(at)
                                          : memory_.Read<uint32_t>(at);
      const bool is_character = point < 0xd800 || (point >= 0xe000 && point <= 0x10ffff);
      points += is_character ? point : U'\ufffd';
    }
    return std::filesystem::path(points).string();
  }

  const PythonLayout& layout_;
  uintptr_t code_type_;
  OwnMemory memory_;
};

}  // namespace

PythonStacks::PythonStacks() {
  const char* (*version)() = nullptr;
  uintptr_t type_type = 0;
  if (std::getenv("WARPSAN_NO_PYTHON_FRAMES") != nullptr || !FindSymbol("Py_GetVersion", version) ||
      !FindSymbol("PyType_Type", type_type) || !FindSymbol("PyCode_Type", code_type_) ||
      !FindSymbol("Py_IsInitialized", is_initialized_) ||
      !FindSymbol("PyGILState_GetThisThreadState", this_thread_) ||
      !FindSymbol("PyInterpreterState_Main", main_interpreter_) ||
      !FindSymbol("PyInterpreterState_ThreadHead", first_thread_)) {
    return;
  }
  for (const PythonLayout& layout : kPythonLayouts) {
    if (std::string_view(version()).starts_with("3." + std::to_string(layout.minor) + ".") &&
        OwnMemory(/*may_vanish=*/false).Read(code_type_ + layout.type()) == type_type) {
      layout_ = &layout;
    }
  }
}

std::vector<CapturedFrame> PythonStacks::Capture() const {
  if (layout_ == nullptr || is_initialized_() == 0) return {};
  // The main thread frees the state of all others when Python ends, and does not wait for them.
  const bool is_main = syscall(SYS_gettid) == getpid();
  const uintptr_t thread = this_thread_();
  std::vector<CapturedFrame> frames;
  if (thread != 0) {
    frames =
        FrameReader(*layout_, code_type_, /*may_vanish=*/!is_main).FramesOf(thread, kMaxFrames);
  }
  if (!is_main && IsAutogradThread()) {
    std::ranges::move(FramesOfBackward(thread), std::back_inserter(frames));
    if (frames.size() > kMaxFrames) frames.resize(kMaxFrames);
  }
  return frames;
}

// Empty if threads wait at different calls, as nothing tells whose work this is.
std::vector<CapturedFrame> PythonStacks::FramesOfBackward(uintptr_t own_thread) const {
  const uintptr_t interpreter = main_interpreter_();
  if (interpreter == 0) return {};
  FrameReader reader(*layout_, code_type_, /*may_vanish=*/true);
  const auto is_waiting = [](const std::vector<CapturedFrame>& frames) {
    return !frames.empty() && frames[0].function == "_engine_run_backward";
  };
  std::vector<CapturedFrame> found;
  uintptr_t thread = first_thread_(interpreter);
  for (int i = 0; thread != 0 && i < kMaxThreads; ++i, thread = reader.NextThread(thread)) {
    if (thread == own_thread || !is_waiting(reader.FramesOf(thread, 1))) continue;
    std::vector<CapturedFrame> frames = reader.FramesOf(thread, kMaxFrames);
    if (!is_waiting(frames)) continue;
    if (!found.empty() && frames != found) return {};
    found = std::move(frames);
  }
  return found;
}

}  // namespace warpsan
