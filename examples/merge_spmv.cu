// Multiplies a sparse matrix in CSR form by a vector, with the merge-path method of Merrill and
// Garland, which gives every thread the same amount of work however uneven the rows are.
//
// Think of merging two sorted lists: the offsets at which rows end, and the indices of the
// nonzeros. Each step of that merge either adds a nonzero to a sum or finishes a row. The steps are
// cut into equal tiles, and three kernels follow one another:
//
//   Search     finds where each tile starts;
//   Multiply   takes a tile's steps, and leaves the sum of its unfinished row as a carry;
//   FixUp      adds the carries to their rows.
//
//   warpsan ./merge_spmv          reports nothing
//   warpsan ./merge_spmv --race   reports the race that this plants in FixUp

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// All are small, so that a small matrix gives Multiply and FixUp several blocks.
constexpr int kThreads = 64;
constexpr int kStepsPerThread = 3;
constexpr int kStepsPerTile = kThreads * kStepsPerThread;
constexpr int kFixUpThreads = 4;

struct Matrix {
  int rows;
  int nonzeros;
  const int* row_ends;  // CSR's row offsets, less the leading 0.
  const int* columns;
  const float* values;
};

// How many rows and nonzeros the merge has consumed.
struct Position {
  int row;
  int nonzero;
};

// A part of the sum of a row that a later thread or tile finishes.
struct Carry {
  int row;
  float sum;
};

// Where a merge of `size.row` row ends with `size.nonzero` indices, which count up from
// `first_nonzero`, stands after `steps` steps, or at its end if that comes sooner.
__device__ Position PositionAfter(int steps, const int* row_ends, int first_nonzero,
                                  Position size) {
  steps = min(steps, size.row + size.nonzero);
  int low = max(steps - size.nonzero, 0);
  int high = min(steps, size.row);
  while (low < high) {
    const int row = (low + high) / 2;
    if (row_ends[row] < first_nonzero + steps - row) {
      low = row + 1;
    } else {
      high = row;
    }
  }
  return {low, steps - low};
}

// `starts` has one more element than there are tiles, for the end of the last.
__global__ void Search(Matrix matrix, int tiles, Position* starts) {
  const int tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile > tiles) return;
  starts[tile] =
      PositionAfter(tile * kStepsPerTile, matrix.row_ends, 0, {matrix.rows, matrix.nonzeros});
}

// Leaves in carries[t] the sum of what the threads up to t carry for the row of thread t. The rows
// ascend, so if two threads carry for one row, all between them do.
__device__ void ScanCarries(Carry carry, Carry* carries) {
  const int t = threadIdx.x;
  carries[t] = carry;
  __syncthreads();
  for (int distance = 1; distance < kThreads; distance *= 2) {
    if (t >= distance && carries[t - distance].row == carry.row) {
      carry.sum += carries[t - distance].sum;
    }
    __syncthreads();
    carries[t].sum = carry.sum;
    __syncthreads();
  }
}

__global__ void Multiply(Matrix matrix, const float* x, const Position* starts, float* y,
                         Carry* tile_carries) {
  __shared__ int row_ends[kStepsPerTile];
  __shared__ float products[kStepsPerTile];
  __shared__ Carry carries[kThreads];
  const int t = threadIdx.x;
  const Position start = starts[blockIdx.x];
  const Position end = starts[blockIdx.x + 1];
  const Position size = {end.row - start.row, end.nonzero - start.nonzero};

  for (int i = t; i < size.row; i += kThreads) row_ends[i] = matrix.row_ends[start.row + i];
  for (int i = t; i < size.nonzero; i += kThreads) {
    products[i] = matrix.values[start.nonzero + i] * x[matrix.columns[start.nonzero + i]];
  }
  __syncthreads();

  // Positions count from the tile's start here.
  const Position first = PositionAfter(t * kStepsPerThread, row_ends, start.nonzero, size);
  Position at = first;
  float sum = 0;
  for (int step = 0; step < kStepsPerThread; ++step) {
    if (at.row < size.row && row_ends[at.row] == start.nonzero + at.nonzero) {
      y[start.row + at.row++] = sum;
      sum = 0;
    } else if (at.nonzero < size.nonzero) {
      sum += products[at.nonzero++];
    }
  }

  // The first row that a thread finishes may have begun in the threads before it.
  ScanCarries({start.row + at.row, sum}, carries);
  if (t > 0 && at.row > first.row) y[start.row + first.row] += carries[t - 1].sum;
  if (t == kThreads - 1) tile_carries[blockIdx.x] = carries[t];
}

// A thread for each carry. Of a block's carries for one row, the first adds up them all.
__global__ void FixUp(const Carry* carries, int tiles, int rows, float* y, bool race) {
  const int tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile >= tiles) return;
  const int row = carries[tile].row;
  if (row == rows || (threadIdx.x > 0 && carries[tile - 1].row == row)) return;

  const int block_end = min(tiles, (blockIdx.x + 1) * blockDim.x);
  float sum = 0;
  for (int i = tile; i < block_end && carries[i].row == row; ++i) sum += carries[i].sum;

  // A long row has carries in the next block too.
  if (race) {
    y[row] += sum;
  } else {
    atomicAdd(&y[row], sum);
  }
}

void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "merge_spmv: %s\n", cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

template <typename T>
class DeviceCopy {
 public:
  explicit DeviceCopy(const std::vector<T>& host) {
    Check(cudaMalloc(&data_, host.size() * sizeof(T)));
    Check(cudaMemcpy(data_, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceCopy(const DeviceCopy&) = delete;
  DeviceCopy& operator=(const DeviceCopy&) = delete;
  ~DeviceCopy() { Check(cudaFree(data_)); }

  T* get() const { return data_; }

 private:
  T* data_ = nullptr;
};

struct Problem {
  std::vector<int> row_ends;
  std::vector<int> columns;
  std::vector<float> values;
  std::vector<float> x;
};

// Every fifth row is empty, as are the last ten, and two rows span several tiles. All numbers are
// small integers, so a sum is exact in any order.
Problem MakeProblem() {
  constexpr int kRows = 100;
  constexpr int kColumns = 600;
  std::vector<int> lengths(kRows);
  for (int row = 0; row < kRows - 10; ++row) lengths[row] = row % 5;
  lengths[21] = 300;
  lengths[61] = 520;

  Problem problem;
  for (int row = 0; row < kRows; ++row) {
    for (int i = 0; i < lengths[row]; ++i) {
      problem.columns.push_back(i * (kColumns / lengths[row]));
      problem.values.push_back((row + i) % 4 + 1);
    }
    problem.row_ends.push_back(problem.columns.size());
  }
  for (int column = 0; column < kColumns; ++column) problem.x.push_back(column % 7 + 1);
  return problem;
}

std::vector<float> MultiplyOnHost(const Problem& problem) {
  std::vector<float> y;
  int i = 0;
  for (const int row_end : problem.row_ends) {
    float sum = 0;
    for (; i < row_end; ++i) sum += problem.values[i] * problem.x[problem.columns[i]];
    y.push_back(sum);
  }
  return y;
}

std::vector<float> MultiplyOnDevice(const Problem& problem, bool race) {
  const int rows = problem.row_ends.size();
  const int nonzeros = problem.values.size();
  const int tiles = (rows + nonzeros + kStepsPerTile - 1) / kStepsPerTile;
  std::vector<float> result(rows, -1);

  const DeviceCopy row_ends(problem.row_ends);
  const DeviceCopy columns(problem.columns);
  const DeviceCopy values(problem.values);
  const DeviceCopy x(problem.x);
  const DeviceCopy y(result);
  const DeviceCopy starts{std::vector<Position>(tiles + 1)};
  const DeviceCopy carries{std::vector<Carry>(tiles)};
  const Matrix matrix = {rows, nonzeros, row_ends.get(), columns.get(), values.get()};

  Search<<<tiles / kThreads + 1, kThreads>>>(matrix, tiles, starts.get());
  Multiply<<<tiles, kThreads>>>(matrix, x.get(), starts.get(), y.get(), carries.get());
  const int fix_up_blocks = (tiles + kFixUpThreads - 1) / kFixUpThreads;
  FixUp<<<fix_up_blocks, kFixUpThreads>>>(carries.get(), tiles, rows, y.get(), race);
  Check(cudaGetLastError());
  Check(cudaMemcpy(result.data(), y.get(), rows * sizeof(float), cudaMemcpyDeviceToHost));
  return result;
}

int main(int argc, char** argv) {
  const bool race = argc == 2 && std::strcmp(argv[1], "--race") == 0;
  if (argc > 1 && !race) {
    std::fprintf(stderr, "usage: merge_spmv [--race]\n");
    return 2;
  }

  const Problem problem = MakeProblem();
  const bool right = MultiplyOnDevice(problem, race) == MultiplyOnHost(problem);
  std::printf("the product is %s\n", right ? "right" : "wrong");
  // With the race, either outcome is to be expected.
  return right || race ? EXIT_SUCCESS : EXIT_FAILURE;
}
