// The parts of a text report that tell of launches, streams, graphs and host call stacks. Control
// characters in names and paths come out escaped.

#ifndef WARPSAN_HOST_REPORT_OPERATION_TEXT_H_
#define WARPSAN_HOST_REPORT_OPERATION_TEXT_H_

#include <string>

#include "host/base/dim3.h"
#include "host/report/operation.h"

namespace warpsan {

std::string Triple(const Dim3& dim);

// "launch 5 <<<(8,1,1), (128,1,1)>>>"
std::string DescribeLaunch(const ReportedLaunch& launch);

// "on stream 2", after the node, graph and replay if it has those.
std::string DescribeQueue(const ReportedQueue& queue);

// "main.cu:12 in Run()"
std::string DescribeHostFrame(const HostFrame& frame);

// A whole line of source text, after its number.
std::string DescribeSource(int line, const std::string& source);

// Whole lines: its call stack and its test. A call in Python has its source, unless that was shown.
std::string DescribeOrigin(const ReportedLaunch& launch, bool has_shown_call);

// The same, after a line for the launch and its queue.
std::string DescribeIssue(const ReportedOperation& operation, bool has_shown_call);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_OPERATION_TEXT_H_
