// What the checks of one process's contexts share.

#ifndef WARPSAN_HOST_CHECK_PROCESS_STATE_H_
#define WARPSAN_HOST_CHECK_PROCESS_STATE_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "host/check/stack_catalog.h"
#include "host/order/program_order.h"
#include "host/report/findings.h"

namespace warpsan {

struct ProcessState {
  ProcessState(int id, Findings& all_findings) : process(id), findings(all_findings) {}

  int process;
  Findings& findings;
  ProgramOrder order;
  StackCatalog stacks;
  bool skipped_a_node = false;  // It may record all the same, with its neighbours' callback data.
  std::map<uint64_t, std::pair<std::string, uint64_t>> constants;  // Names and sizes, by address.
  HostMoment now = 0;  // Of the event that is being handled.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_PROCESS_STATE_H_
