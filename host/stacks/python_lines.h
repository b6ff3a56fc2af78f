// Finds the line of an instruction in a code object's co_linetable.

#ifndef WARPSAN_HOST_STACKS_PYTHON_LINES_H_
#define WARPSAN_HOST_STACKS_PYTHON_LINES_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpsan {

// `instruction` counts units of two bytes. The result counts from the code's first line, and is
// nothing for an instruction that has no line. Any bytes may be given as the table.
std::optional<int> FindPythonLine(int minor_version, std::string_view table, int64_t instruction);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_PYTHON_LINES_H_
