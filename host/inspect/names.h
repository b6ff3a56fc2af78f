// The words that the text and the JSON of warpsan inspect share. Scripts rely on them.

#ifndef WARPSAN_HOST_INSPECT_NAMES_H_
#define WARPSAN_HOST_INSPECT_NAMES_H_

#include "host/cubin/decode/machine_instruction.h"
#include "host/report/vocabulary.h"

namespace warpsan {

inline const char* NameOf(AddressSpace space) {
  if (space == AddressSpace::kGeneric) return "generic";
  return space == AddressSpace::kGlobal ? "global" : "shared";
}

inline const char* NameOf(AccessKind kind) {
  if (kind == AccessKind::kLoad) return "load";
  return kind == AccessKind::kStore ? "store" : "atomic";
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_NAMES_H_
