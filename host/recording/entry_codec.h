// Entries as a recording stores them: a CBOR array of maps with named fields.

#ifndef WARPSAN_HOST_RECORDING_ENTRY_CODEC_H_
#define WARPSAN_HOST_RECORDING_ENTRY_CODEC_H_

#include <string>
#include <string_view>
#include <vector>

#include "host/base/status.h"
#include "host/recording/entry.h"

namespace warpsan {

std::string EncodeEntries(std::vector<Entry> entries);
absl::StatusOr<std::vector<Entry>> DecodeEntries(std::string_view bytes);

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_ENTRY_CODEC_H_
