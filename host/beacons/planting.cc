#include "host/beacons/planting.h"

#include <map>
#include <memory>
#include <utility>

#include "device/beacon_frame.h"
#include "host/base/status.h"
#include "host/beacons/detours.h"
#include "host/beacons/elf_growth.h"
#include "host/beacons/original_image.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/elf/fatbin.h"

namespace warpsan {
namespace {

constexpr int kArchitectureWithBeacons = 90;

absl::StatusOr<std::optional<std::string>> PlantInCubin(std::string image) {
  if (OriginalOf(image)) return std::nullopt;
  WARPSAN_ASSIGN_OR_RETURN(const std::unique_ptr<Cubin> cubin, Cubin::Parse(std::move(image)));
  if (cubin->architecture() != kArchitectureWithBeacons) return std::nullopt;
  std::map<uint32_t, std::string> grown;
  for (const CubinFunction& function : cubin->functions()) {
    WARPSAN_ASSIGN_OR_RETURN(Detours detours, AddDetours(*cubin, function));
    if (!detours.code.empty()) grown[function.section] = std::move(detours.code);
  }
  if (grown.empty()) return std::nullopt;
  if (cubin->elf().is_relocatable()) return absl::UnimplementedError("it is not linked");
  return GrowCubin(*cubin, grown, sizeof(BeaconFrame));
}

}  // namespace

absl::StatusOr<std::optional<std::string>> PlantBeacons(std::string_view image) {
  if (!IsFatbin(image)) return PlantInCubin(std::string(image));
  FatbinReader reader(image);
  FatbinWriter writer(image);
  bool has_changed = false;
  for (FatbinEntry entry;;) {
    WARPSAN_ASSIGN_OR_RETURN(const bool has_entry, reader.Next(entry));
    if (!has_entry) break;
    std::optional<std::string> planted;
    if (entry.kind == CodeKind::kMachineCode && entry.architecture == kArchitectureWithBeacons) {
      WARPSAN_ASSIGN_OR_RETURN(std::string cubin, Unpack(entry));
      WARPSAN_ASSIGN_OR_RETURN(planted, PlantInCubin(std::move(cubin)));
    }
    has_changed |= planted.has_value();
    writer.Add(entry, planted);
  }
  if (!has_changed) return std::nullopt;
  return writer.Finish();
}

}  // namespace warpsan
