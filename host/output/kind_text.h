// What each kind of report means, apart from any one race.

#ifndef WARPSAN_HOST_OUTPUT_KIND_TEXT_H_
#define WARPSAN_HOST_OUTPUT_KIND_TEXT_H_

#include "shadow/rule/kinds.h"

namespace warpsan {

struct KindText {
  const char* missing;  // A few words, to label the edge that is not there.
  const char* meaning;  // A sentence. Kinds that share a name share it.
};

KindText TextOf(HazardKind kind);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_KIND_TEXT_H_
