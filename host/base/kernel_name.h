// Readable names for device functions.

#ifndef WARPSAN_HOST_BASE_KERNEL_NAME_H_
#define WARPSAN_HOST_BASE_KERNEL_NAME_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsan {

// The name as the source spells it, without the namespaces that nvcc invents for `static`
// functions. `$kernel$callee` gives the callee. A name that is not mangled comes back unchanged.
// One of more than 1,024 characters gives only its outline, `at::native::kernel<...>(...)`.
std::string Demangle(std::string_view mangled);

// The name of a frame, which fingerprints hold: no return type and, where it would pass about 100
// characters, template arguments collapsed to `<...>` and then parameters to `(...)`.
std::string ShortName(std::string_view mangled);

// The name for a headline. Where ShortName would collapse the template arguments, this keeps their
// outer levels without namespaces, as they tell a library's kernels apart.
std::string BriefName(std::string_view mangled);

// kSimple has neither template arguments nor parameters.
enum class NameStyle : uint8_t { kShort, kFull, kSimple, kMangled };

std::string KernelName(std::string_view mangled, NameStyle style);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_KERNEL_NAME_H_
