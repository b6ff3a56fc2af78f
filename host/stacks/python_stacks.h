// Reads the Python call stack of the calling thread, in a process that runs CPython.
//
// It reads the interpreter's structures, as Python's own functions for this need the global
// interpreter lock. Taking that could deadlock: PyTorch gives it up around a call, and then calls
// CUDA under locks of its own, for which the next holder may wait.

#ifndef WARPSAN_HOST_STACKS_PYTHON_STACKS_H_
#define WARPSAN_HOST_STACKS_PYTHON_STACKS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/stacks/host_stack.h"
#include "host/stacks/python_layout.h"

namespace warpsan {

class PythonStacks {
 public:
  static constexpr size_t kMaxFrames = 200;  // The innermost are kept.

  // Looks for an interpreter of a known release, which takes the loader's lock.
  PythonStacks();

  // For any thread. Innermost first, and empty if there is no such interpreter. In one of PyTorch's
  // autograd threads, the frames of the thread that waits in backward() follow its own.
  std::vector<CapturedFrame> Capture() const;

 private:
  std::vector<CapturedFrame> FramesOfBackward(uintptr_t own_thread) const;

  const PythonLayout* layout_ = nullptr;
  uintptr_t code_type_ = 0;
  // None of these needs the lock.
  int (*is_initialized_)() = nullptr;
  uintptr_t (*this_thread_)() = nullptr;
  uintptr_t (*main_interpreter_)() = nullptr;
  uintptr_t (*first_thread_)(uintptr_t interpreter) = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_PYTHON_STACKS_H_
