// Checks a recording on the CPU.

#ifndef WARPSAN_HOST_RECORDING_REPLAY_H_
#define WARPSAN_HOST_RECORDING_REPLAY_H_

#include <cstddef>

#include "host/base/status.h"
#include "host/engine/workspace.h"
#include "host/recording/recording_file.h"
#include "host/report/findings.h"

namespace warpsan {

// Returns the recorded program's exit status. After an error, `findings` has what came before it.
// The engine of each context may use `memory_limit` bytes. Its pool starts small, whatever `sizes`
// say.
absl::StatusOr<int> Replay(RecordingReader& reader, size_t memory_limit, Findings& findings,
                           WorkspaceSizes sizes = {}, const Switches& switches = {});

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_REPLAY_H_
