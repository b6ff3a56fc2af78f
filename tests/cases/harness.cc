#include "tests/cases/harness.h"

#include <cstdio>
#include <cstdlib>

namespace cases {
namespace {

constinit const Case* first_case = nullptr;

}  // namespace

void CheckCuda(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

void Synchronize() {
  CHECK_CUDA(cudaGetLastError());
  CHECK_CUDA(cudaDeviceSynchronize());
}

Case::Case(const char* source_file, Form racy_form, Form fixed_form)
    : file(source_file), racy(racy_form), fixed(fixed_form), next(first_case) {
  first_case = this;
}

const Case* Case::First() { return first_case; }

}  // namespace cases
