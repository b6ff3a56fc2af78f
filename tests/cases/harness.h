// Registration and error checking for the cases. Each case is compiled twice, so this header
// includes as little as it can.
//
// A case is one file, NAME.cu, that holds a racy program, its fix, and a comment line for each
// error or warning that the racy form must get, and no other:
//
//   expect: LEVEL KIND SPACE A B
//
// A and B are marks, written in square brackets in a comment at the end of a line of code. A mark
// goes on the innermost line of the access that is not in a toolkit header. The fixed form gets no
// error or warning. Both hold for optimized code and for -G.
//
// Other comment lines that a case may have:
//
//   needs: sm_80      It is left out for older GPUs; with sm_90a, for all but that architecture.
//   needs: CUDA 13    It is left out of the builds by other compilers, which have CUDA 12.
//   build: optimized  It is left out under -G, which waits for each wgmma at once.
//
// -G keeps the dead side of `if (kFixed)`, and a bar.arrive that may run counts as run: choose
// that with `if constexpr`.
//
// Recordings of the cases are committed, and hold line numbers: keep launches small, and record a
// case again after editing it.

#ifndef WARPSAN_TESTS_CASES_HARNESS_H_
#define WARPSAN_TESTS_CASES_HARNESS_H_

#include <cuda_runtime_api.h>

// Ends the process with status 1 if a CUDA runtime call fails.
#define CHECK_CUDA(call) ::cases::CheckCuda((call), #call)

namespace cases {

void CheckCuda(cudaError_t result, const char* call);

// Waits for the launches so far, and ends the process with status 1 if one of them failed.
void Synchronize();

// Constructing one at namespace scope adds it to the executable's list.
class Case {
 public:
  // Runs one form of the program to its end, and says whether its result is right.
  using Form = bool (*)();

  Case(const char* source_file, Form racy_form, Form fixed_form);
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  // The head of the list of all cases, which has no particular order.
  static const Case* First();

  const char* const file;
  const Form racy;
  const Form fixed;
  const Case* const next;
};

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_HARNESS_H_
