// The phrases that every format for people shares. Control characters come out escaped.

#ifndef WARPSAN_HOST_REPORT_WORDING_H_
#define WARPSAN_HOST_REPORT_WORDING_H_

#include <string>
#include <vector>

#include "host/base/kernel_name.h"
#include "host/report/report.h"

namespace warpsan {

// "race on global memory in sum(float*, int)".
std::string Headline(const Report& report, NameStyle style = NameStyle::kShort);

// "sum.cu:41 against sum.cu:18".
std::string PairOf(const Report& report);

// "read", "write" or "atomic"; or "start" or "exit", of a block.
const char* OperationName(AccessType type);

// The operation, with what makes it and its strength where those are not the usual ones.
std::string DescribeOperation(AccessType type);

// For an asynchronous access: the instruction that issues it, and the wait that completes it.
const char* IssuerOf(AccessType type);
const char* WaitFor(AccessType type);

// An access is its action, such as "write"; its maker, " of 4 bytes by block ..."; its location;
// and its callers, " in total(), inlined at sum.cu:52".
std::string DescribeAction(const ReportedAccess& access);
std::string DescribeMaker(const ReportedAccess& access, NameStyle style = NameStyle::kShort);
std::string DescribeCallers(const std::vector<Frame>& frames);

// "byte 4 of a 64-byte cudaMalloc allocation, made at main.cu:7".
std::string DescribeMemory(const Report& report);

// "seen 9 times in 2 launches", and then ", first in launch 5 <<<...>>>" or nothing.
std::string Seen(const Report& report);
std::string DescribeFirstLaunch(const Report& report);

// "15 more pairs of accesses in this kernel, ...", or nothing.
std::string DescribeOtherPairs(const Report& report);

std::string Explain(const std::vector<Gap>& gaps);

// "checked in part: sum(float*, int), 2 launches: ...".
std::string DescribeIncomplete(const IncompleteKernel& kernel, NameStyle style = NameStyle::kShort);
std::string DescribeOmission(const Omission& omission);
// A line for each of both, but for what the options left out. Those that fail the run come first.
std::vector<std::string> DescribeGaps(const Summary& summary, NameStyle style = NameStyle::kShort);
// How to excuse them, in several lines. Empty if there is nothing to excuse.
std::string AdviseExcuses(const Summary& summary);

// "1 error, 0 warnings; 12 of 12 launches checked".
std::string SummaryLine(const Summary& summary, bool infos_shown);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_WORDING_H_
