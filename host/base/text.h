// Names and numbers as they are shown to people.

#ifndef WARPSAN_HOST_BASE_TEXT_H_
#define WARPSAN_HOST_BASE_TEXT_H_

#include <cstdint>
#include <string>

namespace warpsan {

// Escapes the control characters of ASCII, and the further ones of Unicode in UTF-8.
std::string Printable(const std::string& text);

// "4,096".
std::string Grouped(uint64_t number);

// "1 launch", or with `plural` appended, "4,096 launches".
std::string Counted(uint64_t count, const std::string& noun, const char* plural = "s");

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_TEXT_H_
