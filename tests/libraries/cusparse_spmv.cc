// cuSPARSE's product of a sparse matrix and a vector, as a case for each format and algorithm.

#include <cuda_runtime.h>
#include <cusparse.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

#define CHECK_CUSPARSE(call) CheckCusparse((call), #call)

namespace cases {
namespace {

constexpr int kColumns = 4096;

void CheckCusparse(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  std::fprintf(stderr, "%s failed: %s\n", call, cusparseGetErrorString(status));
  std::exit(EXIT_FAILURE);
}

// Rows are from empty to half full. All numbers are small integers, so any order of sums is exact.
struct Problem {
  Problem() : offsets(RandomOffsets(kColumns / 2)), x(kColumns), product(offsets.size() - 1) {
    for (int column = 0; column < kColumns; ++column) x[column] = column % 7;
    for (int row = 0; row < row_count(); ++row) {
      for (int i = offsets[row]; i < offsets[row + 1]; ++i) {
        rows.push_back(row);
        columns.push_back(i - offsets[row] + row % (kColumns / 2));
        values.push_back(i % 5 + 1);
        product[row] += values.back() * x[columns.back()];
      }
    }
  }

  int row_count() const { return product.size(); }

  std::vector<int> offsets;
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<float> values;
  std::vector<float> x;
  std::vector<float> product;
};

void Multiply(cusparseSpMatDescr_t matrix, cusparseDnVecDescr_t x, cusparseDnVecDescr_t y,
              cusparseSpMVAlg_t algorithm) {
  constexpr cusparseOperation_t kAsItIs = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const float alpha = 1;
  const float beta = 0;
  cusparseHandle_t handle = nullptr;
  CHECK_CUSPARSE(cusparseCreate(&handle));
  size_t bytes = 0;
  CHECK_CUSPARSE(cusparseSpMV_bufferSize(handle, kAsItIs, &alpha, matrix, x, &beta, y, CUDA_R_32F,
                                         algorithm, &bytes));
  const DeviceArray<char> scratch(bytes + 1);  // Some algorithms ask for none.
  CHECK_CUSPARSE(cusparseSpMV(handle, kAsItIs, &alpha, matrix, x, &beta, y, CUDA_R_32F, algorithm,
                              scratch.get()));
  Synchronize();
  CHECK_CUSPARSE(cusparseDestroy(handle));
}

template <cusparseFormat_t kFormat, cusparseSpMVAlg_t kAlgorithm>
bool Run() {
  const Problem problem;
  const int row_count = problem.row_count();
  const auto rows = ToDevice(kFormat == CUSPARSE_FORMAT_CSR ? problem.offsets : problem.rows);
  const auto columns = ToDevice(problem.columns);
  const auto values = ToDevice(problem.values);
  const auto in = ToDevice(problem.x);
  const DeviceArray<float> out(row_count);

  cusparseSpMatDescr_t matrix = nullptr;
  if constexpr (kFormat == CUSPARSE_FORMAT_CSR) {
    CHECK_CUSPARSE(cusparseCreateCsr(&matrix, row_count, kColumns, kElements, rows.get(),
                                     columns.get(), values.get(), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  } else {
    CHECK_CUSPARSE(cusparseCreateCoo(&matrix, row_count, kColumns, kElements, rows.get(),
                                     columns.get(), values.get(), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  }
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  CHECK_CUSPARSE(cusparseCreateDnVec(&x, kColumns, in.get(), CUDA_R_32F));
  CHECK_CUSPARSE(cusparseCreateDnVec(&y, row_count, out.get(), CUDA_R_32F));
  Multiply(matrix, x, y, kAlgorithm);
  CHECK_CUSPARSE(cusparseDestroyDnVec(y));
  CHECK_CUSPARSE(cusparseDestroyDnVec(x));
  CHECK_CUSPARSE(cusparseDestroySpMat(matrix));
  return BeginsWith(out, problem.product);
}

constexpr Case::Form kCsr = Run<CUSPARSE_FORMAT_CSR, CUSPARSE_SPMV_ALG_DEFAULT>;
constexpr Case::Form kCsrAlg2 = Run<CUSPARSE_FORMAT_CSR, CUSPARSE_SPMV_CSR_ALG2>;
constexpr Case::Form kCoo = Run<CUSPARSE_FORMAT_COO, CUSPARSE_SPMV_ALG_DEFAULT>;

const Case kCsrCase("csr", kCsr, kCsr);
const Case kCsrAlg2Case("csr_alg2", kCsrAlg2, kCsrAlg2);
const Case kCooCase("coo", kCoo, kCoo);

}  // namespace
}  // namespace cases
