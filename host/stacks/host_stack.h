// Host call stacks, as the application captures them and as a report shows them.

#ifndef WARPSAN_HOST_STACKS_HOST_STACK_H_
#define WARPSAN_HOST_STACKS_HOST_STACK_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace warpsan {

// A return address, or a frame of Python.
struct CapturedFrame {
  friend bool operator==(const CapturedFrame&, const CapturedFrame&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const CapturedFrame& frame) {
    return Hash::combine(std::move(hash), frame.path, frame.position, frame.function);
  }

  bool is_python() const { return !function.empty(); }

  std::string path;       // Of the ELF file or the Python source. Empty for generated machine code.
  uint64_t position = 0;  // The return address minus the load bias, or the line.
  std::string function;   // Only of Python.
};

// Stands in the place of a module.
inline constexpr const char* kPythonModule = "<python>";

struct HostFrame {
  bool is_python() const { return module == kPythonModule; }

  std::string module;  // The file's name, without its directory.
  uint64_t offset = 0;
  std::string function;  // Readable. May be empty.
  std::string file;      // Empty without debug information.
  int line = 0;
  bool inlined = false;    // Into the next frame.
  bool installed = false;  // Its module is a part of an installed Python package.
};

struct HostStack {
  bool is_python() const { return !frames.empty() && frames.front().is_python(); }

  // The frame that made the call. Null if there are none.
  const HostFrame* issuer() const {
    if (!library_frames.empty()) return library_frames.data();
    return frames.empty() ? nullptr : frames.data();
  }

  // Innermost first.
  std::vector<const HostFrame*> AllFrames() const {
    std::vector<const HostFrame*> all;
    all.reserve(library_frames.size() + frames.size());
    for (const HostFrame& frame : library_frames) all.push_back(&frame);
    for (const HostFrame& frame : frames) all.push_back(&frame);
    return all;
  }

  // The outermost CUDA API function, such as "cudaMemcpyAsync". Empty if unknown.
  std::string call;
  // Innermost first. They start at the caller of that function, or in Python at the user's line.
  std::vector<HostFrame> frames;
  // Of a Python program: those between that function and the user's line, innermost first.
  std::vector<HostFrame> library_frames;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_HOST_STACK_H_
