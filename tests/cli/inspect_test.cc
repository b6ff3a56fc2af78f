// What warpsan inspect says of sound files.

#include <elf.h>
#include <gmock/gmock.h>

#include <cstddef>
#include <map>
#include <regex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using Json = nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr const char* kReverse = "_ZN6sample7ReverseILi100EEEvPiPVi";

std::string Packed(const std::string& name) { return Built("tests/cli/fatbins/" + name); }
std::string CubinOf(const std::string& build) {
  return Built("tests/cubin/cubins/" + build + ".cubin");
}

CheckedRun Inspect(const std::string& path) {
  CheckedRun run = Check({"inspect", path});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.err, "");
  return run;
}

CheckedRun InspectBytes(const std::string& bytes) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("input"), bytes);
  return Inspect(scratch.File("input"));
}

// Of the first module that has it.
Json KernelOf(const CheckedRun& run, const std::string& mangled) {
  for (const Json& module : run.json.at("modules")) {
    for (const Json& kernel : module.at("kernels")) {
      if (kernel.at("mangled") == mangled) return kernel;
    }
  }
  throw std::runtime_error("no kernel " + mangled);
}

std::vector<std::string> ModulesOf(const CheckedRun& run) {
  std::vector<std::string> modules;
  for (const Json& module : run.json.at("modules")) {
    modules.push_back(absl::StrCat(module.value("kind", ""), " ", module.value("architecture", ""),
                                   " ", module.at("kernels").size()));
  }
  return modules;
}

std::vector<std::string> AccessesOf(const Json& kernel) {
  std::vector<std::string> accesses;
  for (const Json& access : kernel.at("instructions").at("accesses")) {
    accesses.push_back(absl::StrCat(access.value("count", 0), " ", access.value("strength", ""),
                                    " ", access.value("space", ""), " ",
                                    access.value("operation", "")));
  }
  return accesses;
}

TEST(Inspect, TheTextDescribesEachKernel) {
  const std::string text = Inspect(Packed("none.fatbin")).out;
  EXPECT_THAT(text, testing::StartsWith("module 1: sm_90, machine code, 3 kernels\n"));
  EXPECT_THAT(text, HasSubstr("  void sample::Reverse<100>(int*, int volatile*)\n    sm_90, "));
  EXPECT_THAT(text, HasSubstr(" registers, 400 bytes of static shared memory, line information\n"
                              "    global: 1 plain load, 1 plain store, 1 volatile store\n"
                              "    shared: 1 plain load, 1 plain store\n"
                              "    barriers: 1 whole-block\n"
                              "    fences: 1 at device scope, 1 acquire\n"
                              "    unseen by the Sanitizer API: 1 fence, 1 acquire\n"));
  EXPECT_THAT(text, HasSubstr("module 2: compute_90, PTX, "));
  EXPECT_THAT(text, testing::EndsWith("\n3 kernels in 2 modules\n"));
}

TEST(Inspect, JsonOnStandardOutputReplacesTheText) {
  const Json json =
      Json::parse(RunWarpsan({"inspect", "--json", "/dev/stdout", Packed("none.fatbin")}).out);
  EXPECT_EQ(json.at("format"), "warpsan-inspection");
  EXPECT_EQ(json.at("version"), 1);
  EXPECT_EQ(json.at("failure"), nullptr);
}

TEST(Inspect, RegistersAndSharedMemoryAreThoseThatPtxasPrints) {
  const CheckedRun run = Inspect(Packed("many.fatbin"));
  std::map<std::string, std::string> listed;
  for (const Json& module : run.json.at("modules")) {
    for (const Json& kernel : module.at("kernels")) {
      listed[kernel.value("mangled", "") + " " + module.value("architecture", "")] =
          kernel.at("registers").dump() + " " + kernel.at("static_shared_bytes").dump();
    }
  }
  const std::string log = ReadFile(Packed("many.fatbin.log"));
  const std::regex entry(
      R"(entry function '(\w+)' for '(\w+)'[^]*?Used (\d+) registers(?:.* (\d+) bytes smem)?)");
  std::map<std::string, std::string> printed;
  for (std::sregex_iterator match(log.begin(), log.end(), entry), end; match != end; ++match) {
    printed[match->format("$1 $2")] = match->format((*match)[4].matched ? "$3 $4" : "$3 0");
  }
  EXPECT_EQ(printed.size(), 15);
  EXPECT_EQ(listed, printed);
}

TEST(Inspect, CompressionChangesNothing) {
  const Json plain = Inspect(Packed("none.fatbin")).json;
  for (const char* name : {"size.fatbin", "speed.fatbin"}) {
    EXPECT_LT(ReadFile(Packed(name)).size(), ReadFile(Packed("none.fatbin")).size());
    EXPECT_EQ(Inspect(Packed(name)).json, plain) << name;
  }
}

TEST(Inspect, WhatIsNoMachineCodeIsNamed) {
  EXPECT_THAT(ModulesOf(Inspect(Packed("ptx.fatbin"))), ElementsAre("ptx compute_90 0"));
  const CheckedRun run = Inspect(Packed("lto.o"));
  EXPECT_THAT(ModulesOf(run), ElementsAre("lto-ir lto_90 0"));
  EXPECT_THAT(run.out, HasSubstr("lto_90, LTO IR, "));
}

TEST(Inspect, RelocatableCodeIsListedOnceBeforeAndAfterLinking) {
  const std::map<std::string, Json> shared_bytes = {{"relocatable.o", nullptr}, {"linked.so", 400}};
  for (const auto& [name, bytes] : shared_bytes) {
    SCOPED_TRACE(name);
    const CheckedRun run = Inspect(Packed(name));
    EXPECT_THAT(run.out, HasSubstr("\n3 kernels in "));
    EXPECT_EQ(KernelOf(run, kReverse).at("static_shared_bytes"), bytes);
    EXPECT_EQ(KernelOf(run, kReverse).at("line_information"), false);
    EXPECT_THAT(AccessesOf(KernelOf(run, "_ZN6sample5CallsEPi")),
                Contains("1 device global atomic"));
  }
}

TEST(Inspect, ReadsProgramsRecordingsAndCubins) {
  for (const std::string& path :
       {Built("examples/reduce"), std::string("tests/recordings/reduce.racy.wsr")}) {
    EXPECT_THAT(Inspect(path).out, HasSubstr("  BlockSum(int const*, int*, bool)\n")) << path;
  }
  EXPECT_THAT(Inspect(CubinOf("features.90.O3")).out, testing::StartsWith("module 1: sm_90a, "));
}

TEST(Inspect, OfAnUnknownArchitectureLessIsClaimed) {
  std::string cubin = ReadFile(CubinOf("features.80.O3"));
  cubin.at(offsetof(Elf64_Ehdr, e_flags) + 1) = static_cast<char>(200);
  const CheckedRun run = InspectBytes(cubin);
  const Json kernel = KernelOf(run, "fence_device");
  EXPECT_EQ(kernel.at("instructions"), nullptr);
  EXPECT_EQ(kernel.at("static_shared_bytes"), nullptr);
  EXPECT_THAT(kernel.at("reasons"), ElementsAre("unknown-architecture"));
  EXPECT_THAT(run.out, HasSubstr("module 1: sm_200, "));
  EXPECT_THAT(run.out, HasSubstr("unknown architecture: its instructions are not counted"));
  EXPECT_THAT(run.out, Not(HasSubstr("barriers:")));
}

TEST(Inspect, NamesStayText) {
  const CheckedRun run = InspectBytes(
      absl::StrReplaceAll(ReadFile(CubinOf("features.80.O3")), {{"ordinary", "\x1b[2J\n\xffry"}}));
  EXPECT_THAT(run.out, HasSubstr("  \\x1b[2J\\x0a\xffry\n"));
  EXPECT_THAT(run.out, Not(HasSubstr("\x1b")));
  EXPECT_EQ(KernelOf(run, "\x1b[2J\n\uFFFDry").at("line_information"), true);
}

TEST(Inspect, AKernelThatLaunchesOthersIsNotChecked) {
  const CheckedRun run = Inspect(CubinOf("linked.75.O3"));
  EXPECT_THAT(KernelOf(run, "parent").at("reasons"), ElementsAre("device-launch"));
  EXPECT_THAT(run.out, HasSubstr("    not checked: kernels that launch other kernels"));
}

// The parameter is an architecture and a mode, as in 90.G.
class InspectBuild : public testing::TestWithParam<std::string> {
 protected:
  static CheckedRun InspectFixture(const std::string& name) {
    return Inspect(CubinOf(name + "." + GetParam()));
  }

  // The counts of one group that are not 0.
  static std::vector<std::string> Counts(const CheckedRun& run, const std::string& kernel,
                                         const char* group) {
    std::vector<std::string> counts;
    const Json all = KernelOf(run, kernel).at("instructions").at(group);
    for (const auto& [name, count] : all.items()) {
      if (count != 0) counts.push_back(count.dump() + " " + name);
    }
    return counts;
  }

  static int architecture() { return std::stoi(GetParam()); }
};

TEST_P(InspectBuild, AnOrdinaryKernelHidesNothing) {
  const CheckedRun run = InspectFixture("features");
  EXPECT_THAT(Counts(run, "ordinary", "fences"), IsEmpty());
  EXPECT_THAT(Counts(run, "ordinary", "unseen"), IsEmpty());
  EXPECT_THAT(KernelOf(run, "ordinary").at("reasons"), IsEmpty());
  EXPECT_EQ(KernelOf(run, "ordinary").at("line_information"), true);
  // Only code for sm_90 gets the beacons that tell of surfaces.
  EXPECT_EQ(KernelOf(run, "surface_write").at("reasons").dump(),
            GetParam().starts_with("90") ? "[]" : R"(["surfaces"])");
}

TEST_P(InspectBuild, CountsFencesAndBarriers) {
  const CheckedRun run = InspectFixture("features");
  EXPECT_THAT(Counts(run, "fence_block", "fences"), ElementsAre("1 block"));
  EXPECT_THAT(Counts(run, "fence_system", "fences"),
              UnorderedElementsAre("1 device", "1 acquires"));
  EXPECT_THAT(Counts(run, "release_device", "unseen"), ElementsAre("1 fences"));
  EXPECT_THAT(Counts(run, "barrier_counts", "barriers"), ElementsAre("4 named"));
  EXPECT_THAT(Counts(run, "barrier_count_in_register", "barriers"), ElementsAre("1 named"));
  EXPECT_THAT(Counts(run, "barrier_arrive", "barriers"), ElementsAre("1 arrive"));
  for (const char* kernel : {"ordinary", "divergent_barrier", "barrier_after_poll"}) {
    EXPECT_THAT(Counts(run, kernel, "barriers"), ElementsAre(testing::EndsWith(" whole_block")))
        << kernel;
  }
}

TEST_P(InspectBuild, CountsWhatHasNoCallbackInCalleesToo) {
  EXPECT_THAT(Counts(InspectFixture("calls"), "direct", "unseen"),
              ElementsAre("1 barrier_arrives"));
  if (architecture() < 90) return;
  EXPECT_THAT(Counts(InspectFixture("features"), "bulk_tensor_load", "unseen"),
              Contains("1 tensor_map_copies"));
  const CheckedRun run = InspectFixture("ordering");
  EXPECT_THAT(Counts(run, "dependent_launch", "unseen"), ElementsAre("2 dependent_launch"));
  EXPECT_THAT(Counts(run, "proxy_fence", "unseen"), Contains("1 proxy_fences"));
}

INSTANTIATE_TEST_SUITE_P(, InspectBuild,
                         testing::Values("75.O3", "75.G", "80.O3", "80.G", "90.O3", "90.G",
                                         "100.O3", "100.G", "120.O3", "120.G"),
                         [](const auto& build) {
                           return "sm" + absl::StrReplaceAll(build.param, {{".", "_"}});
                         });

}  // namespace
}  // namespace warpsan
