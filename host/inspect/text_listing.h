// A module and its kernels as people read them.

#ifndef WARPSAN_HOST_INSPECT_TEXT_LISTING_H_
#define WARPSAN_HOST_INSPECT_TEXT_LISTING_H_

#include <string>

#include "host/inspect/module_summary.h"

namespace warpsan {

// Whole lines, with control characters in names escaped. Modules are numbered from 1.
std::string ModuleText(const ModuleSummary& module, uint64_t number);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_TEXT_LISTING_H_
