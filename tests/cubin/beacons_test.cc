// The rewriter against NVIDIA's disassembler. Each detour is run on symbols, from its listing.

#include <gmock/gmock.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "device/beacon_frame.h"
#include "host/beacons/original_image.h"
#include "host/beacons/planting.h"
#include "host/inject/code/image_extent.h"
#include "tests/cubin/fixture.h"
#include "tests/cubin/listing.h"
#include "tests/support/mutate.h"

namespace warpsan {
namespace {

using Strings = std::vector<std::string>;

bool IsOfPipeline(const std::string& text) {
  if (absl::StrContains(text, "PHASECHK")) return !absl::StrContains(text, " PT,");
  return IsOneOf(text, {"SYNCS", "ARRIVES", "UTMALDG", "UTMASTG", "UTMAREDG"}) ||
         MnemonicOf(text).ends_with("GMMA");
}

bool IsOfImage(const std::string& text) {
  return IsOneOf(text, {"TEX", "TLD", "TLD4", "TXD", "SULD", "SUST", "SUATOM", "SURED"});
}

// Signals, fences and delays have a detour too, where the code around them calls for one.
bool NeedsDetour(const std::string& text) {
  return IsOfPipeline(text) || IsOfImage(text) || IsOneOf(text, {"STSM"}) ||
         absl::StrContains(text, "c[0x3]");
}

Strings OperandsIn(const std::string& text) {
  return absl::StrSplit(text.substr(std::min(text.find(' '), text.size())), absl::ByAnyChar(", "),
                        absl::SkipEmpty());
}

// With its guard. A label has another number once code is added, so its place stands for it.
std::string Spelled(const Listing& listing, int index) {
  const Listed& listed = listing.instructions.at(index);
  std::string text = absl::StrCat(listed.guard, " ", listed.text);
  text = text.substr(0, text.find("(*\"BRANCH_TARGETS"));
  const size_t label = text.find("`(.L");
  if (label == std::string::npos) return text;
  return absl::StrCat(text.substr(0, label), listing.labels.at(Between(text, "`(", ")")));
}

std::string Hex(uint64_t number) { return absl::StrCat("0x", absl::Hex(number)); }

// What registers and the frame hold, in terms of the registers before the detour.
class Symbols {
 public:
  std::string operator[](const std::string& name) const {
    if (name.starts_with('!')) return "!" + (*this)[name.substr(1)];
    const auto changed = values_.find(name);
    return changed != values_.end() ? changed->second : name;
  }

  std::string InFrame(size_t offset) const { return (*this)[Hex(offset) + " in the frame"]; }

  void Run(const Listed& listed) {
    if (listed.text == "NOP") return;
    const Strings operands = OperandsIn(listed.text);
    const int words = absl::StrContains(listed.text, ".64") ? 2 : 1;
    if (IsOneOf(listed.text, {"MOV"})) {
      const std::string value = (*this)[operands[1]];
      values_[operands[0]] = listed.guard.empty() ? value : listed.guard + "?" + value;
    } else if (IsOneOf(listed.text, {"STL", "LDL"})) {
      const bool stores = listed.text.starts_with('S');
      for (int i = 0; i < words; ++i) {
        const std::string slot = Slot(operands[stores ? 0 : 1], i);
        const std::string name = i == 0 ? operands[stores ? 1 : 0] : "R3";
        values_[stores ? slot : name] = (*this)[stores ? name : slot];
      }
    } else if (listed.text == "VIADD R1, R1, 0xffffffc0" || listed.text == "VIADD R1, R1, 0x40") {
      EXPECT_EQ((*this)["R1"], operands[2] == "0x40" ? "frame" : "R1");
      values_["R1"] = operands[2] == "0x40" ? "R1" : "frame";
    } else if (listed.text == "P2R R2, PR, RZ, 0x7f" || listed.text == "R2P PR, R2, 0x7f") {
      const bool saves = listed.text.starts_with('P');
      values_[saves ? "R2" : "P0"] = (*this)[saves ? "P0" : "R2"];
    } else {
      ASSERT_THAT(listed.text, testing::MatchesRegex("PLOP3.LUT P0, PT, PT, PT, !?UP., 0x80, 0x0"));
      values_["P0"] = operands[4];
    }
  }

 private:
  std::string Slot(const std::string& address, int word) const {
    EXPECT_EQ((*this)["R1"], "frame");
    EXPECT_TRUE(address.starts_with("[R1"));
    const size_t offset = address == "[R1]" ? 0 : std::stoul(address.substr(4), nullptr, 16);
    EXPECT_LT(offset + word * sizeof(uint32_t), sizeof(BeaconFrame));
    return Hex(offset + word * sizeof(uint32_t)) + " in the frame";
  }

  std::map<std::string, std::string> values_;
};

// `told` are the frame's operands.
void ExpectOperands(const std::string& text, const Strings& told) {
  const auto uniform = [&](const std::string& operand, int after) {
    if (absl::StrContains(operand, "[URZ]")) return std::string("URZ");
    return absl::StrCat("UR", std::stoi(operand.substr(operand.find("[UR") + 3)) + after);
  };
  const Strings operands = OperandsIn(text);
  if (text.starts_with("UTMA")) {
    const int rank = text[text.find('.') + 1] - '0';
    const int before = text.starts_with("UTMALDG") ? 2 : 1;
    EXPECT_EQ(told[kMapAddress], uniform(operands[1], 0));
    EXPECT_EQ(told[kMapAddress + 1], uniform(operands[1], 1));
    for (int i = 0; i < before; ++i) EXPECT_EQ(told[kSharedAddress + i], uniform(operands[0], i));
    for (int i = 0; i < rank; ++i)
      EXPECT_EQ(told[kFirstCoordinate + i], uniform(operands[0], before + i));
    if (operands.size() > 2 && operands[2].starts_with("UR")) {
      EXPECT_EQ(told[kOffsetsAndRanks], operands[2]);
    }
  } else if (MnemonicOf(text).ends_with("GMMA")) {
    const size_t descriptors = text.find("gdesc[UR");
    for (int i = 0; i < 4 && descriptors != std::string::npos; ++i)
      EXPECT_EQ(told[i], uniform(text.substr(descriptors), i));
  } else if (IsOfImage(text)) {
    // A form that is not known tells nothing.
    if (told[kImageHandle].ends_with("in the frame")) return;
    EXPECT_THAT(RegistersIn(text), testing::Contains(told[kImageHandle]));
  } else if (NeedsDetour(text) || IsOneOf(text, {"ST", "STG", "ATOM", "ATOMG", "RED", "REDG"})) {
    const bool is_constant = absl::StrContains(text, "c[0x3]");
    const std::string rest = text.substr(is_constant ? text.find("c[0x3]") + 6 : text.rfind('['));
    const std::string address = Between(rest, "[", "]");
    EXPECT_THAT(told, testing::IsSupersetOf(RegistersIn(is_constant ? address : rest)));
    const size_t offset = address.find("0x");
    if (absl::StrContains(address, "-0x")) return;
    EXPECT_EQ(told[kAddressOffset], offset == std::string::npos ? "0x0" : address.substr(offset));
  }
}

void ExpectBeacon(const Listed& beacon, const Listed& subject, const Symbols& symbols,
                  int distance) {
  EXPECT_EQ(symbols["R2"], "frame");
  EXPECT_EQ(symbols["R3"], Hex(kBeaconMark));
  EXPECT_EQ(symbols.InFrame(offsetof(BeaconFrame, distance)), Hex(distance));
  if (absl::StrContains(subject.text, "PHASECHK")) {
    EXPECT_EQ(beacon.guard, OperandsIn(subject.text)[0]);
    const std::string told = symbols.InFrame(offsetof(BeaconFrame, subject));
    EXPECT_TRUE(told.starts_with(subject.guard.empty() ? "0x" : subject.guard + "?"));
  } else {
    EXPECT_EQ(symbols[beacon.guard], subject.guard);
  }
  Strings told;
  for (size_t i = 0; i <= kOffsetsAndRanks; ++i)
    told.push_back(symbols.InFrame(offsetof(BeaconFrame, operands) + i * sizeof(uint32_t)));
  ExpectOperands(subject.text, told);
}

void ExpectDetour(const Listing& before, const Listing& after, int index) {
  const Listed& subject = before.instructions[index];
  SCOPED_TRACE(subject.text);
  ASSERT_THAT(Spelled(after, index), testing::MatchesRegex(" BRA [0-9]+"));
  int at = std::stoi(Spelled(after, index).substr(5));
  Symbols symbols;
  std::string events;
  for (; !IsOneOf(after.instructions.at(at).text, {"BRA"}); ++at) {
    const Listed& listed = after.instructions[at];
    if (listed.text == "CCTL.E.PF2 [R2]") {
      events += "beacon ";
      ExpectBeacon(listed, subject, symbols, at - index);
    } else if (Spelled(after, at) == Spelled(before, index)) {
      events += "subject ";
      for (const std::string& name : RegistersIn(subject.guard + " " + subject.text))
        EXPECT_EQ(symbols[name], name);
    } else {
      symbols.Run(listed);
    }
  }
  const bool is_wait = absl::StrContains(subject.text, "PHASECHK");
  EXPECT_EQ(events, is_wait ? "subject beacon " : "beacon subject ");
  EXPECT_EQ(Spelled(after, at), absl::StrCat(" BRA ", index + 1));
  for (const char* name : {"R1", "R2", "R3", "P0"}) EXPECT_EQ(symbols[name], name);
}

using BeaconsTest = CubinTest;

TEST_P(BeaconsTest, EverySubjectTellsItsOperandsAndNothingElseChanges) {
  if (!std::filesystem::exists(WARPSAN_NVDISASM)) GTEST_SKIP() << "nvdisasm is not installed";
  const std::string image = ReadFile(GetParam().path());
  const std::string planted = PlantBeacons(image).value().value();
  EXPECT_EQ(OriginalOf(planted), image);
  EXPECT_EQ(PlantBeacons(planted).value(), std::nullopt);
  EXPECT_EQ(MachineCodeAt(planted.data()), planted);

  const ScratchDirectory scratch;
  const std::string path = scratch.path() / "planted.cubin";
  std::ofstream(path) << planted;
  const std::map<std::string, Listing> listings = ListFunctions(path);
  int detours = 0;
  for (const auto& [name, before] : ListFunctions(GetParam().path())) {
    SCOPED_TRACE(name);
    const Listing& after = listings.at(name);
    for (int i = 0; i < std::ssize(before.instructions); ++i) {
      if (NeedsDetour(before.instructions[i].text) || Spelled(after, i) != Spelled(before, i)) {
        ASSERT_NO_FATAL_FAILURE(ExpectDetour(before, after, i));
        ++detours;
      }
      ASSERT_EQ(after.instructions[i].frames, before.instructions[i].frames);
    }
  }
  EXPECT_GT(detours, 0);
}

INSTANTIATE_TEST_SUITE_P(, BeaconsTest,
                         testing::Values(Build{"accesses", 90, "O3"}, Build{"cases", 90, "O3"},
                                         Build{"features", 90, "G"}, Build{"features", 90, "O3"},
                                         Build{"pipelines", 90, "O3"}, Build{"products", 90, "O3"},
                                         Build{"tensors", 90, "O3"}),
                         BuildName);

TEST(Beacons, OtherArchitecturesAndClassicCodeStayAsTheyAre) {
  for (const Build& build : {Build{"features", 80, "O3"}, Build{"features", 100, "O3"},
                             Build{"features", 120, "O3"}, Build{"calls", 90, "O3"}}) {
    const std::string image = ReadFile(build.path());
    EXPECT_EQ(PlantBeacons(image).value(), std::nullopt) << build;
    EXPECT_EQ(MachineCodeAt(image.data()), image) << build;
  }
  EXPECT_EQ(MachineCodeAt(".version 8.0"), "");
}

// No compiler emits the wait, so a wgmma.fence is made one.
TEST(Beacons, TheBarrierOfAWarpgroupHasOneOnEachSide) {
  if (!std::filesystem::exists(WARPSAN_NVDISASM)) GTEST_SKIP() << "nvdisasm is not installed";
  const Build build = {"products", 90, "O3"};
  const auto bytes = FunctionNamed(Load(build), "empty_commit").code;
  const std::string code(bytes.begin(), bytes.end());
  const std::vector<MachineInstruction> decoded = Decode(bytes, 90);
  const size_t arrival =
      std::ranges::find(decoded, Opcode::kWarpgroup, &MachineInstruction::opcode) - decoded.begin();
  std::string wait(code.substr(arrival * kInstructionBytes, kInstructionBytes));
  wait[79 / 8] |= static_cast<char>(1 << 79 % 8);
  const auto with_wait_at = [&](size_t index) {
    std::string image = ReadFile(build.path());
    return image.replace(image.find(code) + index * kInstructionBytes, wait.size(), wait);
  };
  EXPECT_THAT(PlantBeacons(with_wait_at(arrival)).status().message(),
              testing::HasSubstr("a wait with no arrival"));

  const ScratchDirectory scratch;
  const std::string path = scratch.File("planted.cubin");
  std::ofstream(path) << PlantBeacons(with_wait_at(arrival + 1)).value().value();
  const Listing listing = ListFunctions(path).at("empty_commit");
  Symbols symbols;
  Strings events;
  for (const size_t index : {arrival, arrival + 1}) {
    for (int at = std::stoi(Spelled(listing, static_cast<int>(index)).substr(5));
         !IsOneOf(listing.instructions.at(at).text, {"BRA"}); ++at) {
      const Listed& listed = listing.instructions[at];
      if (IsOneOf(listed.text, {"CCTL", "WARPGROUP"})) {
        events.push_back(listed.text[0] == 'C' ? symbols.InFrame(0) : listed.text);
      } else {
        symbols.Run(listed);
      }
    }
  }
  EXPECT_THAT(events, testing::ElementsAre(Hex(static_cast<int>(Operation::kWarpgroupArrive)),
                                           "WARPGROUP.ARRIVE", "WARPGROUP.WAIT",
                                           Hex(static_cast<int>(Operation::kWarpgroupWait))));
  for (const char* name : {"R1", "R2", "R3"}) EXPECT_EQ(symbols[name], name);
}

TEST(Beacons, DamagedImagesAreRefusedOrPlanted) {
  constexpr int kRounds = 400;
  const std::string image = ReadFile(Build{"tensors", 90, "O3"}.path());
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  int planted = 0;
  for (int round = 0; round < kRounds; ++round) {
    const std::string damaged = Mutate(image, random);
    const absl::StatusOr<std::optional<std::string>> result = PlantBeacons(damaged);
    if (!result.ok() || !result->has_value()) continue;
    ++planted;
    ASSERT_EQ(OriginalOf(**result), damaged) << "round " << round;
  }
  EXPECT_GT(planted, kRounds / 4);
  EXPECT_LT(planted, kRounds);
}

}  // namespace
}  // namespace warpsan
