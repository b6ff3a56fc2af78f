#include "host/base/kernel_name.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"

namespace warpsan {
namespace {

// A mangled class name of that many letters.
std::string Type(size_t length) { return absl::StrCat(length, std::string(length, 'T')); }

TEST(DemangleTest, GivesTheFullName) {
  EXPECT_EQ(Demangle("_Z11reduce_rowsPfi"), "reduce_rows(float*, int)");
  EXPECT_EQ(Demangle("_ZN2ns4scanIiEEvPT_"), "void ns::scan<int>(int*)");
}

TEST(DemangleTest, LeavesOtherNamesAlone) {
  for (const char* name :
       {"", "i", "triton_poi_fused_0", "_Z", "_Z99short", "$", "__nv_static_9"}) {
    EXPECT_EQ(Demangle(name), name);
    EXPECT_EQ(ShortName(name), name);
  }
}

TEST(DemangleTest, DropsWhatNvccAdds) {
  EXPECT_EQ(Demangle("_ZN38_INTERNAL_a7163b07_8_calls_cu_da525d4f8OutlinedEPi"), "Outlined(int*)");
  EXPECT_EQ(Demangle("$_Z6kernelv$_Z6calleei"), "callee(int)");
  EXPECT_EQ(Demangle("$__internal_0_$__cuda_sm20_div_s64"), "__cuda_sm20_div_s64");
  EXPECT_EQ(Demangle("__nv_static_29__a7163b07_8_calls_cu_da525d4f__Z6kernelPi"), "kernel(int*)");
  EXPECT_EQ(Demangle("_ZN13MY_INTERNAL_x1fEv"), "MY_INTERNAL_x::f()");
}

TEST(DemangleTest, OutlinesANameThatIsTooLong) {
  EXPECT_EQ(ShortName("_ZN2at6native6kernelI" + Type(3000) + "EEvi").substr(0, 23),
            "at::native::kernel<...>");
}

TEST(ShortNameTest, DropsTheReturnType) {
  EXPECT_EQ(ShortName("_Z11reduce_rowsPfi"), "reduce_rows(float*, int)");
  EXPECT_EQ(ShortName("_ZN2ns4scanIjEESt4pairIiiEPT_"), "ns::scan<unsigned int>(unsigned int*)");
  EXPECT_EQ(ShortName("_ZN12_GLOBAL__N_11kIiEEvv"), "(anonymous namespace)::k<int>()");
  EXPECT_EQ(ShortName("_ZltIiEbT_S0_"), "operator< <int>(int, int)");
  EXPECT_EQ(ShortName("_ZNK1FclIiEEvT_"), "F::operator()<int>(int) const");
  EXPECT_EQ(ShortName("_Z1kIZ4mainEUliE_EvT_"), "k<main::{lambda(int)#1}>(main::{lambda(int)#1})");
}

TEST(ShortNameTest, CollapsesTemplateArgumentsAndThenParameters) {
  EXPECT_EQ(ShortName("_Z1kI" + Type(120) + "EvSt4pairIiiEf"), "k<...>(std::pair<...>, float)");
  EXPECT_EQ(ShortName("_Z1kI" + Type(120) + "EvT_"), "k<...>(...)");
  EXPECT_EQ(ShortName("_Z1k" + Type(120)), "k(...)");
}

TEST(BriefNameTest, KeepsWhatTellsALibrarysKernelsApart) {
  EXPECT_EQ(BriefName("_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_21CUDAFunctorOnSelf_add"
                      "IN3c108BFloat16EEESt5arrayIPcLm2EEEEviT0_T1_"),
            "at::native::vectorized_elementwise_kernel<4, CUDAFunctorOnSelf_add<BFloat16>, "
            "array<char*, 2ul>>(...)");
  EXPECT_EQ(BriefName("_ZN2at6native18elementwise_kernelILi128ELi4EZNS0_22gpu_kernel_impl_nocastIZZ"
                      "ZNS0_15sin_kernel_cudaERNS_18TensorIteratorBaseEENKUlvE_clEvENKUlvE_clEvEUlf"
                      "E_EEvS4_RKT_EUliE_EEviT1_"),
            "at::native::elementwise_kernel<128, 4, gpu_kernel_impl_nocast<sin_kernel_cuda>>(...)");
}

TEST(BriefNameTest, KeepsTheFirstArgumentOfANameThatIsTooLong) {
  EXPECT_EQ(BriefName("_ZN7cutlass6KernelINS_4gemm13GemmUniversalI" + Type(3000) + "EEEEvT_"),
            "cutlass::Kernel<GemmUniversal...>(...)");
  EXPECT_EQ(BriefName("_Z1kILi4E" + Type(3000) + "EvT_"), "k<...>(...)");
}

TEST(BriefNameTest, DropsTheLastArgumentsIfItMust) {
  EXPECT_EQ(BriefName("_Z1kI3Add" + Type(200) + "Evv"), "k<Add, ...>(...)");
}

TEST(BriefNameTest, IsTheShortNameWhereThatLosesNothingOrNothingFits) {
  for (const std::string& name : {std::string("_ZN2ns4scanIjEESt4pairIiiEPT_"),
                                  "_Z1kI" + Type(300) + "EvT_", "_Z1k" + Type(120)}) {
    EXPECT_EQ(BriefName(name), ShortName(name));
  }
}

}  // namespace
}  // namespace warpsan
