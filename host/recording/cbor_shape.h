// A check that CBOR is safe to hand to the JSON library, whose parser recurses without bound and
// takes tens of bytes for an item of one.

#ifndef WARPSAN_HOST_RECORDING_CBOR_SHAPE_H_
#define WARPSAN_HOST_RECORDING_CBOR_SHAPE_H_

#include <string_view>

#include "host/base/status.h"

namespace warpsan {

// DataLoss unless `bytes` starts with a whole item that has only definite lengths and no tags, and
// is neither far deeper nor far larger than a block of entries.
absl::Status CheckCborShape(std::string_view bytes);

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_CBOR_SHAPE_H_
