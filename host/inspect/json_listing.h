// Modules and their kernels as scripts read them. docs/formats.md describes the fields.
//
// The document comes in pieces, so that memory holds one module of a large library at a time.

#ifndef WARPSAN_HOST_INSPECT_JSON_LISTING_H_
#define WARPSAN_HOST_INSPECT_JSON_LISTING_H_

#include <cstdint>
#include <optional>
#include <string>

#include "host/inspect/module_summary.h"

namespace warpsan {

std::string JsonOpening();

// Modules are numbered from 1.
std::string ModuleJson(const ModuleSummary& module, uint64_t number);

// `failure` says why the list ends early.
std::string JsonClosing(const std::optional<std::string>& failure);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_JSON_LISTING_H_
