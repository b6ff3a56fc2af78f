#include "host/cubin/elf/cubin.h"

#include <elf.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "host/base/kernel_name.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

using CallsTest = CubinTest;

TEST_P(CallsTest, FindsKernels) {
  EXPECT_EQ(cubin().architecture(), GetParam().architecture);
  EXPECT_TRUE(Function("direct").is_kernel);
  EXPECT_FALSE(Function("direct").code.empty());
  EXPECT_EQ(cubin().Find("absent"), nullptr);
}

TEST_P(CallsTest, ReachesWhatIsCalledDirectlyAndNoMore) {
  EXPECT_EQ(FeaturesOf("direct"), CodeFeatures{.arrival_barriers = 1 << 1});
  EXPECT_THAT(cubin().Reachable(Function("_Z6NestedPi")), testing::SizeIs(1));
}

TEST_P(CallsTest, ReachesWhatPointersMayCall) {
  EXPECT_TRUE(FeaturesOf("through_pointer").block_fence);
  EXPECT_TRUE(FeaturesOf("through_vtable").device_fence);
  EXPECT_FALSE(FeaturesOf("through_pointer").arrival_barriers != 0);
}

TEST_P(CallsTest, ReachesNoOtherKernel) {
  for (const CubinFunction& kernel : cubin().functions()) {
    if (!kernel.is_kernel) continue;
    const std::vector<const CubinFunction*> reached = cubin().Reachable(kernel);
    EXPECT_EQ(reached.at(0), &kernel);
    EXPECT_EQ(std::ranges::count(reached, true, &CubinFunction::is_kernel), 1) << kernel.name;
  }
}

TEST_P(CallsTest, SymbolsChangeAtFunctionEntries) {
  std::set<std::string> names;
  for (const CubinFunction* function : cubin().Reachable(Function("direct"))) {
    const FunctionScan scan = ScanFunction(cubin(), *function);
    std::string_view previous;
    for (uint32_t i = 0; i < scan.instructions.size(); ++i) {
      const std::string_view symbol = cubin().SymbolAt(*function, i * kInstructionBytes);
      EXPECT_EQ(scan.instructions[i].roles.function_entry,
                std::exchange(previous, symbol) != symbol);
      names.insert(Demangle(symbol));
    }
  }
  EXPECT_THAT(names, testing::UnorderedElementsAre("direct", "Forwards()", "Arrives()"));
}

INSTANTIATE_TEST_SUITE_P(, CallsTest, testing::ValuesIn(BuildsOf({"calls", "linked"})), BuildName);

template <typename Edit>
absl::StatusOr<std::unique_ptr<Cubin>> ParseWithHeader(Edit edit) {
  std::string image = ReadFile(Build{"features", 90, "O3"}.path());
  Elf64_Ehdr header;
  std::memcpy(&header, image.data(), sizeof(header));
  edit(header);
  std::memcpy(image.data(), &header, sizeof(header));
  return Cubin::Parse(std::move(image));
}

TEST(ParseTest, ReadsTheArchitectureOfTheOlderAbi) {
  const auto cubin = ParseWithHeader([](Elf64_Ehdr& header) {
    header.e_ident[EI_ABIVERSION] = 7;
    header.e_flags = 0x00500556;  // sm_86 code from compute_80.
  });
  EXPECT_EQ(cubin.value()->architecture(), 86);
}

TEST(ParseTest, ClaimsNothingOfAnUnknownArchitecture) {
  const auto cubin = ParseWithHeader([](Elf64_Ehdr& header) { header.e_flags = 130 << 8; });
  const CubinFunction& kernel = FunctionNamed(*cubin.value(), "release_device");
  const FunctionScan scan = ScanFunction(**cubin, kernel);
  EXPECT_EQ(scan.features, CodeFeatures{.unknown_architecture = true});
  EXPECT_EQ(TraitsOf(scan), std::vector<InstructionTraits>(kernel.code.size() / kInstructionBytes));
  EXPECT_TRUE(scan.instructions.front().roles.function_entry);
}

TEST(ParseTest, RefusesWhatIsNoCubin) {
  EXPECT_FALSE(Cubin::Parse("").ok());
  EXPECT_FALSE(Cubin::Parse(std::string(4096, 'x')).ok());
  EXPECT_FALSE(ParseWithHeader([](Elf64_Ehdr& header) { header.e_machine = EM_X86_64; }).ok());
  EXPECT_FALSE(ParseWithHeader([](Elf64_Ehdr& header) { header.e_shoff = ~0ULL; }).ok());
  EXPECT_FALSE(ParseWithHeader([](Elf64_Ehdr& header) { header.e_shnum = 60000; }).ok());
  EXPECT_FALSE(ParseWithHeader([](Elf64_Ehdr& header) { header.e_shstrndx = 60000; }).ok());
}

}  // namespace
}  // namespace warpsan
