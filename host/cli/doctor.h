// warpsan doctor.

#ifndef WARPSAN_HOST_CLI_DOCTOR_H_
#define WARPSAN_HOST_CLI_DOCTOR_H_

namespace warpsan {

// Prints a line for each thing that a check needs, with the remedy where it is lacking. Returns 0
// if a check can run on some GPU, and otherwise the status of a failed check.
int Doctor();

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_DOCTOR_H_
