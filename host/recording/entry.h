// What a recording holds. docs/formats.md describes the file.

#ifndef WARPSAN_HOST_RECORDING_ENTRY_H_
#define WARPSAN_HOST_RECORDING_ENTRY_H_

#include <cstdint>
#include <string>
#include <variant>

#include "host/events/events.h"

namespace warpsan {

// Some of a context's records, in ring order, as record_codec.h encodes them.
struct RecordRun {
  uint64_t context = 0;
  std::string bytes;
};

// The last entry of a whole recording.
struct RunEnded {
  int program_status = 0;
};

struct Entry {
  uint64_t source = 0;  // Tells apart the processes, and the programs that one of them executes.
  int process = 0;
  std::variant<Event, RecordRun, RunEnded> content;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_ENTRY_H_
