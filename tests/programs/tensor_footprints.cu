// Makes random tensor-map copies, and compares what the GPU touched with what warpsan predicts.
// It runs without warpsan. The "racy" form shifts each copy by a row, and must be noticed.
//
// needs: sm_90

#include <cuda.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "shadow/trace/tensor_copy.h"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

#define OPERANDS                                                                               \
  ::"r"(tile), "l"(&map), "r"(full.address()), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), \
      "r"(at[4]), "h"(copy.offsets[0]), "h"(copy.offsets[1]), "h"(copy.offsets[2]) : "memory"
#define LOAD_OR_STORE(rank, load_mode, store_mode, coordinates, offsets)                     \
  if (copy.loads) {                                                                          \
    asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global" load_mode            \
                 ".mbarrier::complete_tx::bytes [%0], [%1, {" coordinates "}], [%2]" offsets \
                 ";" OPERANDS);                                                              \
  } else {                                                                                   \
    asm volatile("cp.async.bulk.tensor." rank ".global.shared::cta" store_mode               \
                 ".bulk_group [%1, {" coordinates "}], [%0];" OPERANDS);                     \
  }                                                                                          \
  break
#define TILED(rank, coordinates) LOAD_OR_STORE(rank, "", "", coordinates, "")
#define IM2COL(rank, coordinates, offsets) \
  LOAD_OR_STORE(rank, ".im2col", ".im2col_no_offs", coordinates, ", {" offsets "}")

namespace cases::tensor_footprints {

constexpr int kSharedBytes = 96 << 10;
constexpr int kGlobalBytes = 1 << 20;
constexpr int kCopies = 400;

// What a byte holds before the copy.
enum Mark : uint8_t { kOutside, kPredictedSource, kOtherSource, kDestination };
using Bytes = std::vector<uint8_t>;

struct Copy {
  warpsan::TensorOperands operands;  // Its shared address counts from the start of the block's.
  uint16_t offsets[3];
  uint32_t bytes;
  bool loads;
};

// Shared memory starts as `image`, and ends there.
__global__ void Make(const __grid_constant__ CUtensorMap map, Copy copy, uint8_t* image) {
  extern __shared__ __align__(1024) uint8_t room[];
  __shared__ Mbarrier full;
  for (int i = threadIdx.x; i < kSharedBytes; i += blockDim.x) room[i] = image[i];
  ExpectTile(full, copy.loads ? static_cast<int>(copy.bytes) : 0);
  if (HandTileToOne()) {
    const unsigned tile = SharedAddress(room) + copy.operands.shared_address;
    const int32_t* at = copy.operands.coordinates;
    switch (copy.operands.im2col ? -copy.operands.rank : copy.operands.rank) {
      case 1:
        TILED("1d", "%3");
      case 2:
        TILED("2d", "%3, %4");
      case 3:
        TILED("3d", "%3, %4, %5");
      case 4:
        TILED("4d", "%3, %4, %5, %6");
      case 5:
        TILED("5d", "%3, %4, %5, %6, %7");
      case -3:
        IM2COL("3d", "%3, %4, %5", "%8");
      case -4:
        IM2COL("4d", "%3, %4, %5, %6", "%8, %9");
      default:
        IM2COL("5d", "%3, %4, %5, %6, %7", "%8, %9, %10");
    }
    FinishStores();
  }
  full.Wait();
  __syncthreads();
  for (int i = threadIdx.x; i < kSharedBytes; i += blockDim.x) image[i] = room[i];
}

// A map and a copy through it that the GPU accepts.
class RandomCopy {
 public:
  RandomCopy(int seed, void* tensor) : random_(seed) {
    copy.loads = seed % 2 == 0;
    operands_.im2col = Pick(0, 2) == 0;
    interleave_ = Pick(0, 4) == 0 ? Pick(1, 2) : 0;
    operands_.rank = Pick(operands_.im2col || interleave_ != 0 ? 3 : 1, 5);
    operands_.shared_address = 128 * Pick(0, 8);
    swizzle_ = interleave_ == 2 ? 1 : interleave_ == 1 ? 0 : Pick(0, 3);
    const int size_log = Pick(0, 3);
    constexpr CUtensorMapDataType kTypes[] = {
        CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
        CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_DATA_TYPE_INT64};
    PickBox(16 >> size_log);
    const auto interleave = static_cast<CUtensorMapInterleave>(interleave_);
    const auto swizzle = static_cast<CUtensorMapSwizzle>(swizzle_);
    if (operands_.im2col) {
      PickCorners();
      const int channels = interleave_ != 0 ? interleave_ * 16 >> size_log : box_[0];
      CHECK_DRIVER(cuTensorMapEncodeIm2col, &map, kTypes[size_log], operands_.rank, tensor, sizes_,
                   strides_, lower_, upper_, channels, Pick(1, 40), steps_, interleave, swizzle, {},
                   {});
    } else {
      CHECK_DRIVER(cuTensorMapEncodeTiled, &map, kTypes[size_log], operands_.rank, tensor, sizes_,
                   strides_, box_, steps_, interleave, swizzle, {}, {});
    }
  }

  CUtensorMap map{};
  Copy copy{};

 private:
  int Pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  // A copy starts at a granule, and only a load may start outside the tensor.
  void PickBox(int in_granule) {
    const int before = copy.loads ? -1 : 0;
    const int widest = interleave_ != 0 ? 2 : swizzle_ != 0 ? 1 << swizzle_ : 6;
    box_[0] =
        in_granule * (swizzle_ != 0 && interleave_ == 0 ? 1 << Pick(0, swizzle_) : Pick(1, widest));
    sizes_[0] = interleave_ != 0 ? Pick(4, 20) : Pick(1, static_cast<int>(2 * box_[0] + 5));
    steps_[0] = interleave_ != 0 ? Pick(1, 2) : 1;
    operands_.coordinates[0] =
        interleave_ != 0 ? Pick(0, 3)
                         : in_granule * Pick(before, static_cast<int>(sizes_[0] - 1) / in_granule);
    uint64_t extent = sizes_[0] * (interleave_ != 0 ? 16 * interleave_ : 16 / in_granule);
    for (int i = 1; i < operands_.rank; ++i) {
      strides_[i - 1] = (extent + 31) / 32 * 32 + uint64_t{32} * Pick(0, 1);
      sizes_[i] = Pick(3, 6);
      box_[i] = Pick(1, 4);
      steps_[i] = std::max(1, Pick(-1, 3));
      operands_.coordinates[i] = Pick(2 * before, static_cast<int>(sizes_[i]) - 1);
      extent = strides_[i - 1] * sizes_[i];
    }
  }

  void PickCorners() {
    const int rank = operands_.rank;
    const int first = interleave_ != 0 ? 0 : 1;
    for (int i = 0; i < rank - 2; ++i) {
      lower_[i] = copy.loads ? Pick(-2, 0) : Pick(0, 1);
      upper_[i] = Pick(-1, copy.loads ? 1 : 0);
      operands_.coordinates[first + i] =
          Pick(lower_[i], static_cast<int>(sizes_[first + i]) - 1 + upper_[i]);
      copy.offsets[i] = copy.loads ? Pick(0, 2) : 0;
      operands_.offsets |= copy.offsets[i] << i * (rank == 4 ? 8 : 5);
    }
    if (interleave_ != 0) operands_.coordinates[rank - 2] = Pick(0, 1);
    operands_.coordinates[rank - 1] = Pick(0, static_cast<int>(sizes_[rank - 1]) - 1);
  }

  std::mt19937 random_;
  warpsan::TensorOperands& operands_ = copy.operands;
  int interleave_;
  int swizzle_;
  cuuint64_t sizes_[5] = {};
  cuuint64_t strides_[4] = {};
  cuuint32_t box_[5] = {};
  cuuint32_t steps_[5] = {};
  int lower_[3] = {};
  int upper_[3] = {};
};

inline bool IsPredicted(RandomCopy& made, int shift, uint8_t* tensor, uint8_t* image) {
  Copy& copy = made.copy;
  warpsan::TensorMapWords words;
  std::memcpy(words.words, &made.map, sizeof(words));
  const warpsan::TensorCopy model(words, copy.operands, copy.loads);
  copy.bytes = model.bytes();

  std::vector<uint64_t> in_global;
  std::vector<uint64_t> in_shared;
  for (uint32_t row = 0; row < model.rows(); ++row) {
    const warpsan::Span span = model.GlobalRow(row);
    for (uint32_t i = 0; i < span.bytes; ++i)
      in_global.push_back(span.address + i - reinterpret_cast<uint64_t>(tensor));
  }
  const warpsan::TileShape shape = model.SharedShape();
  in_shared.reserve(size_t{16} * shape.size());
  for (uint32_t i = 0; i < shape.size() * 16; ++i)
    in_shared.push_back(shape.At(i / 16) * 16 + i % 16);

  Bytes global(kGlobalBytes, copy.loads ? kOtherSource : kDestination);
  Bytes shared(kSharedBytes, copy.loads ? kDestination : kOtherSource);
  const auto& read = copy.loads ? in_global : in_shared;
  const auto& written = copy.loads ? in_shared : in_global;
  for (const uint64_t place : read) (copy.loads ? global : shared).at(place) = kPredictedSource;
  CHECK_CUDA(cudaMemcpy(tensor, global.data(), kGlobalBytes, kToDevice));
  CHECK_CUDA(cudaMemcpy(image, shared.data(), kSharedBytes, kToDevice));
  copy.operands.coordinates[copy.operands.rank - 1] += shift;
  Make<<<1, 256, kSharedBytes>>>(made.map, copy, image);
  Bytes& result = copy.loads ? shared : global;
  CHECK_CUDA(cudaMemcpy(result.data(), copy.loads ? image : tensor, result.size(), kToHost));

  const auto count = [&](Mark mark) -> size_t { return std::ranges::count(result, mark); };
  return count(kPredictedSource) == read.size() && count(kOtherSource) == 0 &&
         count(kDestination) == result.size() - written.size() &&
         std::ranges::none_of(written, [&](uint64_t at) { return result.at(at) == kDestination; });
}

template <bool kFixed>
bool Run() {
  const DeviceArray<uint8_t> tensor(kGlobalBytes);
  const DeviceArray<uint8_t> image(kSharedBytes);
  CHECK_CUDA(cudaFuncSetAttribute(Make, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes));
  for (int seed = 0; seed < kCopies; ++seed) {
    RandomCopy made(seed, tensor.get());
    const bool shifts = !kFixed && !made.copy.operands.im2col && made.copy.operands.rank > 1;
    if (IsPredicted(made, shifts ? 1 : 0, tensor.get(), image.get())) continue;
    std::printf("copy %d touched other bytes\n", seed);
    return false;
  }
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_footprints
