// Spreads heat over a plate that is cut into boxes, as block-structured mesh codes do.
//
// Each box has a border of ghost cells, which mirror the edges of its neighbours, and two copies of
// its field, which take turns as the old and the new one. The boxes are dealt out to a few streams,
// and each step has two phases:
//
//   FillGhosts   copies the neighbours' edges, each once an event says that it is up to date;
//   Advance      computes the new field from the old one, and records the box's event.
//
// Neighbours wait for one another, so no box can get far enough ahead to overwrite an edge that is
// still to be copied.
//
//   warpsan ./stencil          reports nothing
//   warpsan ./stencil --race   reports the race that this plants in FillGhosts

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// The portability layer. A port to another vendor's GPUs would replace this part alone.

#define GPU_DEVICE __device__
#define GPU_HOST_DEVICE __host__ __device__
#define GPU_MALLOC(pointer, bytes) Check(cudaMalloc(&(pointer), bytes))
#define GPU_FREE(pointer) Check(cudaFree(pointer))
#define GPU_COPY(to, from, bytes) Check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault))
#define GPU_SYNCHRONIZE() Check(cudaDeviceSynchronize())
#define GPU_STREAM_CREATE(stream) Check(cudaStreamCreateWithFlags(&(stream), cudaStreamNonBlocking))
#define GPU_STREAM_DESTROY(stream) Check(cudaStreamDestroy(stream))
#define GPU_STREAM_WAIT(stream, event) Check(cudaStreamWaitEvent(stream, event))
#define GPU_EVENT_CREATE(event) Check(cudaEventCreateWithFlags(&(event), cudaEventDisableTiming))
#define GPU_EVENT_DESTROY(event) Check(cudaEventDestroy(event))
#define GPU_EVENT_RECORD(event, stream) Check(cudaEventRecord(event, stream))

// Runs the block that follows it for each cell (i, j) of a region. The block is no argument of the
// macro, so that its lines keep their own numbers.
// NOLINTNEXTLINE(bugprone-macro-parentheses): i and j are names that it declares.
#define PARALLEL_FOR(region, stream, i, j) Loop{region, stream} << [=] GPU_DEVICE(int i, int j)

using GpuStream = cudaStream_t;
using GpuEvent = cudaEvent_t;

void Check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "stencil: %s\n", cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

// A rectangle of the plate's cells.
struct Region {
  int i;
  int j;
  int width;
  int height;
};

template <typename Body>
__global__ void ForEachCell(Region region, Body body) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= region.width * region.height) return;
  body(region.i + cell % region.width, region.j + cell / region.width);
}

struct Loop {
  Region region;
  GpuStream stream;
};

template <typename Body>
void operator<<(const Loop& loop, Body body) {
  constexpr int kThreads = 32;
  const int blocks = (loop.region.width * loop.region.height + kThreads - 1) / kThreads;
  ForEachCell<<<blocks, kThreads, 0, loop.stream>>>(loop.region, body);
  Check(cudaGetLastError());
}

// The application.

constexpr int kBoxesAcross = 3;
constexpr int kBoxesDown = 2;
constexpr int kBoxSide = 8;
constexpr int kStreams = 4;
constexpr int kSteps = 3;
constexpr int kPlateWidth = kBoxesAcross * kBoxSide;
constexpr int kPlateHeight = kBoxesDown * kBoxSide;
constexpr Region kPlate = {0, 0, kPlateWidth, kPlateHeight};

// A view of the temperatures of a region and its ghost cells, indexed as the plate is.
struct Field {
  float* data;
  Region region;

  GPU_HOST_DEVICE float& operator()(int i, int j) const {
    return data[(j - region.j + 1) * (region.width + 2) + i - region.i + 1];
  }
};

constexpr int CellsWithGhosts(Region region) { return (region.width + 2) * (region.height + 2); }

struct Box {
  Region region;
  Field fields[2];  // Step n reads fields[n % 2], and writes the other.
  GpuStream stream;
  GpuEvent advanced;
};

// Starting from small integers, a few steps are exact, so host and device agree to the bit.
GPU_HOST_DEVICE float Diffused(Field old, int i, int j) {
  return 0.5f * old(i, j) +
         0.125f * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1));
}

// The temperatures at the start. Ghost cells are 0, and those around the plate stay so.
std::vector<float> InitialCells(Region region) {
  std::vector<float> cells(CellsWithGhosts(region));
  const Field field = {cells.data(), region};
  for (int j = region.j; j < region.j + region.height; ++j) {
    for (int i = region.i; i < region.i + region.width; ++i) field(i, j) = (7 * i + 13 * j) % 32;
  }
  return cells;
}

void FillGhosts(const std::vector<Box>& boxes, const Box& box, int step, bool race) {
  const Region own = box.region;
  const Region west = {own.i - 1, own.j, 1, kBoxSide};
  const Region east = {own.i + kBoxSide, own.j, 1, kBoxSide};
  const Region north = {own.i, own.j - 1, kBoxSide, 1};
  const Region south = {own.i, own.j + kBoxSide, kBoxSide, 1};
  for (const Region& ghosts : {west, east, north, south}) {
    if (ghosts.i < 0 || ghosts.i == kPlateWidth) continue;
    if (ghosts.j < 0 || ghosts.j == kPlateHeight) continue;
    const Box& neighbour = boxes[ghosts.j / kBoxSide * kBoxesAcross + ghosts.i / kBoxSide];

    const bool forget = race && ghosts.i == east.i;
    if (!forget) GPU_STREAM_WAIT(box.stream, neighbour.advanced);

    const Field to = box.fields[step % 2];
    const Field from = neighbour.fields[step % 2];
    PARALLEL_FOR(ghosts, box.stream, i, j) { to(i, j) = from(i, j); };
  }
}

void Advance(const Box& box, int step) {
  const Field old = box.fields[step % 2];
  const Field next = box.fields[(step + 1) % 2];
  PARALLEL_FOR(box.region, box.stream, i, j) { next(i, j) = Diffused(old, i, j); };
  GPU_EVENT_RECORD(box.advanced, box.stream);
}

Box MakeBox(Region region, GpuStream stream) {
  Box box = {region, {}, stream, nullptr};
  const std::vector<float> cells = InitialCells(region);
  for (Field& field : box.fields) {
    field.region = region;
    GPU_MALLOC(field.data, cells.size() * sizeof(float));
    GPU_COPY(field.data, cells.data(), cells.size() * sizeof(float));
  }
  GPU_EVENT_CREATE(box.advanced);
  return box;
}

// Copies the box's last field into the plate's.
void Gather(const Box& box, Field plate) {
  const Region region = box.region;
  std::vector<float> cells(CellsWithGhosts(region));
  GPU_COPY(cells.data(), box.fields[kSteps % 2].data, cells.size() * sizeof(float));
  const Field field = {cells.data(), region};
  for (int j = region.j; j < region.j + region.height; ++j) {
    for (int i = region.i; i < region.i + region.width; ++i) plate(i, j) = field(i, j);
  }
}

std::vector<float> SolveOnDevice(bool race) {
  GpuStream streams[kStreams];
  for (GpuStream& stream : streams) GPU_STREAM_CREATE(stream);
  std::vector<Box> boxes;
  for (int j = 0; j < kPlateHeight; j += kBoxSide) {
    for (int i = 0; i < kPlateWidth; i += kBoxSide) {
      boxes.push_back(MakeBox({i, j, kBoxSide, kBoxSide}, streams[boxes.size() % kStreams]));
    }
  }
  GPU_SYNCHRONIZE();

  for (int step = 0; step < kSteps; ++step) {
    for (const Box& box : boxes) FillGhosts(boxes, box, step, race);
    for (const Box& box : boxes) Advance(box, step);
  }
  GPU_SYNCHRONIZE();

  std::vector<float> cells(CellsWithGhosts(kPlate));
  for (const Box& box : boxes) {
    Gather(box, {cells.data(), kPlate});
    for (const Field& field : box.fields) GPU_FREE(field.data);
    GPU_EVENT_DESTROY(box.advanced);
  }
  for (GpuStream stream : streams) GPU_STREAM_DESTROY(stream);
  return cells;
}

std::vector<float> SolveOnHost() {
  std::vector<float> cells = InitialCells(kPlate);
  std::vector<float> next_cells(cells.size());
  for (int step = 0; step < kSteps; ++step) {
    const Field old = {cells.data(), kPlate};
    const Field next = {next_cells.data(), kPlate};
    for (int j = 0; j < kPlateHeight; ++j) {
      for (int i = 0; i < kPlateWidth; ++i) next(i, j) = Diffused(old, i, j);
    }
    cells.swap(next_cells);
  }
  return cells;
}

int main(int argc, char** argv) {
  const bool race = argc == 2 && std::strcmp(argv[1], "--race") == 0;
  if (argc > 1 && !race) {
    std::fprintf(stderr, "usage: stencil [--race]\n");
    return 2;
  }

  const bool right = SolveOnDevice(race) == SolveOnHost();
  std::printf("the temperatures are %s\n", right ? "right" : "wrong");
  // With the race, either outcome is to be expected.
  return right || race ? EXIT_SUCCESS : EXIT_FAILURE;
}
