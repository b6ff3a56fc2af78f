// Serves every CUDA process under a command until they and the command have ended.

#ifndef WARPSAN_HOST_COLLECTOR_COLLECTOR_H_
#define WARPSAN_HOST_COLLECTOR_COLLECTOR_H_

#include "host/collector/client.h"
#include "host/collector/command.h"
#include "host/collector/rendezvous.h"

namespace warpsan {

// `command` has been started. Returns its status.
int Collect(const Command& command, Rendezvous& rendezvous, const CollectorServices& services);

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_COLLECTOR_H_
