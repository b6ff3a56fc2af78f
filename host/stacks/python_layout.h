// Where each release of CPython on x86-64 keeps the parts of a call stack. The offsets are those of
// the fields named below, in that release's headers. A bug-fix release does not move them.

#ifndef WARPSAN_HOST_STACKS_PYTHON_LAYOUT_H_
#define WARPSAN_HOST_STACKS_PYTHON_LAYOUT_H_

#include <array>
#include <optional>

namespace warpsan {

struct PythonLayout {
  // PyObject::ob_type is the last word of the header, and a string's or a bytes' length the next.
  int type() const { return header - 8; }
  int length() const { return header; }

  int minor;   // As in Python 3.12.
  int header;  // sizeof(PyObject), which is 32 in a free-threaded build.

  struct Thread {  // PyThreadState.
    int frame;     // current_frame; or frame; or cframe, whose current_frame is `within_cframe`.
    std::optional<int> within_cframe;
    int next = 8;
  } thread;

  struct Frame {  // _PyInterpreterFrame, or in 3.10 PyFrameObject.
    int previous;
    int code;
    int instruction;  // A pointer, or in 3.10 an index.
  } frame;

  struct Code {  // PyCodeObject.
    int first_line;
    int file;
    int name;
    int line_table;
    int instructions;  // co_code_adaptive.
  } code;

  struct Text {      // PyASCIIObject.
    int ascii_size;  // The characters follow the one struct or the other.
    int compact_size;
    int kind_bit = 2;  // Of the state: three bits of kind, then `compact`, then `ascii`.
  } text;

  // Where each thread runs a copy of the instructions.
  struct CodeCopies {
    int array;  // PyCodeObject::co_tlbc.
    int index;  // _PyInterpreterFrame::tlbc_index.
  };
  std::optional<CodeCopies> code_copies;
};

inline constexpr auto kPythonLayouts = std::to_array<PythonLayout>({
    {10, 16, {24}, {24, 32, 96}, {40, 104, 112, 120}, {48, 72}},
    {11, 16, {56, 8}, {48, 32, 56}, {72, 112, 120, 136, 184}, {48, 72}},
    {12, 16, {56, 0}, {8, 0, 56}, {68, 112, 120, 136, 192}, {40, 56}},
    {13, 16, {72}, {8, 0, 56}, {68, 112, 120, 136, 200}, {40, 56}},
    {13, 32, {72}, {8, 0, 56}, {84, 128, 136, 152, 216}, {56, 72}},
    {14, 16, {72}, {8, 0, 56}, {68, 112, 120, 136, 208}, {40, 56}},
    {14, 32, {72}, {8, 0, 56}, {84, 128, 136, 152, 232}, {56, 72, 8}, {{224, 72}}},
    {15, 16, {72}, {8, 0, 56}, {68, 112, 120, 136, 208}, {40, 56}},
});

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_PYTHON_LAYOUT_H_
