// Serves every CUDA process under a command until they and the command have ended.

#ifndef WARPSAN_HOST_COLLECTOR_COLLECTOR_H_
#define WARPSAN_HOST_COLLECTOR_COLLECTOR_H_

#include "host/collector/client.h"
#include "host/collector/command.h"
#include "host/collector/rendezvous.h"

namespace warpsan {

struct Collected {
  int program_status = 0;  // 0 if the program has outlived a signal, and is still running.
  // The collector's thread did not end in time. It now waits for a lock on the findings that the
  // caller holds, so the caller must write its outputs and leave by _exit.
  bool is_stuck = false;
};

// `command` has been started. If it is interrupted, this returns within eight seconds, whatever the
// analysis is doing.
Collected Collect(const Command& command, Rendezvous& rendezvous,
                  const CollectorServices& services);

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_COLLECTOR_H_
