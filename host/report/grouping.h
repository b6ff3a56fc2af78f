// One bug, one report. A race is judged for each pair of sites, and the pairs that one change would
// mend are then shown as one report.

#ifndef WARPSAN_HOST_REPORT_GROUPING_H_
#define WARPSAN_HOST_REPORT_GROUPING_H_

#include <string>
#include <vector>

#include "host/report/report.h"

namespace warpsan {

// The same for the pairs that make one report. They have one kind and standing, and also:
//   between operations, the same two calls;
//   within a launch, the same two lines, or without lines the same kernel.
std::string GroupOf(const Report& pair);

// One report for each group, in the order of the groups' first pairs. Which pair it shows does not
// depend on their order. It has the tests of them all.
std::vector<Report> JoinPairs(std::vector<Report> pairs);

// The reverse.
std::vector<const Report*> PairsOf(const std::vector<Report>& reports);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_GROUPING_H_
