// CUTLASS's warp-specialized GEMM for Hopper: tensor-map copies, multicast in clusters of two, and
// wgmma. The inputs are small whole numbers, so the product is exact.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "cutlass/cutlass.h"
#include "cutlass/epilogue/collective/collective_builder.hpp"
#include "cutlass/gemm/collective/collective_builder.hpp"
#include "cutlass/gemm/device/gemm_universal_adapter.h"
#include "cutlass/gemm/kernel/gemm_universal.hpp"
#include "tests/cases/device_array.h"

namespace cases::cutlass_gemm {

using Half = cutlass::half_t;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm90;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
using Tile = cute::Shape<cute::_128, cute::_128, cute::_64>;
using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;

using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, Tile, Cluster, cutlass::epilogue::collective::EpilogueTileAuto, float,
    float, float, RowMajor, 4, float, RowMajor, 4,
    cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using Mainloop = cutlass::gemm::collective::CollectiveBuilder<
    Sm90, OpClassTensorOp, Half, RowMajor, 8, Half, ColumnMajor, 8, float, Tile, Cluster,
    cutlass::gemm::collective::StageCount<3>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<
    cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Mainloop, Epilogue>>;

constexpr int kSize = 512;

int ElementOfA(int i) { return i % 7 - 3; }
int ElementOfB(int i) { return i % 5 - 2; }

int ElementOfProduct(int i) {
  int sum = 0;
  for (int k = 0; k < kSize; ++k) {
    sum += ElementOfA(i / kSize * kSize + k) * ElementOfB(i % kSize * kSize + k);
  }
  return sum;
}

bool Run() {
  const DeviceArray<Half> a(kSize * kSize, ElementOfA);
  const DeviceArray<Half> b(kSize * kSize, ElementOfB);
  const DeviceArray<float> product(kSize * kSize);
  const auto stride = cute::make_stride(int64_t{kSize}, cute::_1{}, int64_t{0});
  const Gemm::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                  {kSize, kSize, kSize},
                                  {a.get(), stride, b.get(), stride},
                                  {{1.0F, 0.0F}, product.get(), stride, product.get(), stride}};
  const DeviceArray<char> workspace(static_cast<int>(Gemm::get_workspace_size(arguments)) + 1);
  cutlass::Status status = Gemm::can_implement(arguments);
  if (status == cutlass::Status::kSuccess) status = Gemm().run(arguments, workspace.get());
  if (status != cutlass::Status::kSuccess) {
    std::fprintf(stderr, "CUTLASS failed: %s\n", cutlassGetStatusString(status));
    return false;
  }
  return product.Holds(ElementOfProduct);
}

}  // namespace cases::cutlass_gemm

int main() {
  const bool right = cases::cutlass_gemm::Run();
  std::puts(right ? "product is right" : "product is wrong");
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
