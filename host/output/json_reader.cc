#include "host/output/json_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "host/base/mapped_file.h"
#include "host/base/status.h"
#include "host/output/json_format.h"
#include "host/output/json_scan.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

// The most that AccessType::size_log holds.
constexpr uint64_t kMaxAccessSize = 128;

std::string ReadText(JsonValue json) { return json.Text(); }
uint32_t ReadIndex(JsonValue json) { return json.Number<uint32_t>(); }
Gap ReadGap(JsonValue json) { return json.Name(GapNamed); }
std::string ReadKernel(JsonValue json) { return json["mangled"].Text(); }

template <typename Integer = uint64_t>
Integer NumberOrZero(JsonValue json) {
  return json.is_null() ? 0 : json.Number<Integer>();
}

// A member that earlier releases did not write is empty.
template <typename Element>
std::vector<Element> AddedList(JsonValue json, std::string_view key, Element (*read)(JsonValue)) {
  return json.Has(key) ? json[key].List(read) : std::vector<Element>();
}

Dim3 ReadDim(JsonValue json) {
  const std::vector<uint32_t> parts = json.List(ReadIndex);
  if (parts.size() == 3) return {parts[0], parts[1], parts[2]};
  json.Complain("must have three numbers");
  return {};
}

Frame ReadFrame(JsonValue json) {
  return {json["function"].Text(), json["file"].TextOrEmpty(), NumberOrZero<int>(json["line"]),
          json["offset"].Number<uint32_t>(), json["inlined"].Boolean()};
}

std::vector<Frame> ReadCallers(JsonValue json) {
  std::vector<Frame> frames = json.List(ReadFrame);
  if (frames.empty()) json.Complain("must not be empty");
  return frames;
}

HostFrame ReadHostFrame(JsonValue json) {
  return {json["module"].Text(),
          json["offset"].Number(),
          json["function"].TextOrEmpty(),
          json["file"].TextOrEmpty(),
          NumberOrZero<int>(json["line"]),
          json["inlined"].Boolean(),
          json.Has("installed") && json["installed"].Boolean()};
}

std::shared_ptr<const HostStack> ReadHostStack(JsonValue json) {
  if (json.is_null()) return nullptr;
  return std::make_shared<HostStack>(HostStack{json["call"].TextOrEmpty(),
                                               json["frames"].List(ReadHostFrame),
                                               AddedList(json, "library_frames", ReadHostFrame)});
}

void ReadSource(JsonValue json, std::optional<std::string>& source, Excerpt& excerpt) {
  if (const JsonValue text = json["source"]; !text.is_null()) source = text.Text();
  if (const JsonValue around = json["excerpt"]; !around.is_null()) {
    excerpt = {around["first_line"].Number<int>(), around["lines"].List(ReadText)};
  }
}

std::optional<CallSite> ReadCallSite(JsonValue origin) {
  if (!origin.Has("call_site") || origin["call_site"].is_null()) return std::nullopt;
  const JsonValue json = origin["call_site"];
  CallSite site = {ReadHostFrame(json["frame"])};
  ReadSource(json, site.source, site.excerpt);
  if (!json["inner"].is_null()) site.inner = ReadHostFrame(json["inner"]);
  if (!json["caller"].is_null()) site.caller = ReadHostFrame(json["caller"]);
  return site;
}

std::optional<ReportedQueue> ReadQueue(JsonValue stream, JsonValue graph) {
  if (stream.is_null()) return std::nullopt;
  ReportedQueue queue = {stream["kind"].Name(StreamKindNamed), stream["number"].Number(),
                         stream["context"].Number()};
  if (!graph.is_null()) {
    queue.node = {graph["number"].Number(), graph["replay"].Number(),
                  graph["node"].List(ReadIndex)};
  }
  return queue;
}

// The fields that a launch shares with any other operation.
ReportedLaunch ReadOrigin(JsonValue json) {
  return {.process = json["process"].Number<int>(),
          .queue = ReadQueue(json["stream"], json["graph"]),
          .stack = ReadHostStack(json["stack"]),
          .test = json["test"].TextOrEmpty(),
          .call_site = ReadCallSite(json)};
}

void ReadNumberAndShape(JsonValue json, ReportedLaunch& launch) {
  launch.number = json["number"].Number();
  launch.grid = ReadDim(json["grid"]);
  launch.block = ReadDim(json["block"]);
}

ReportedOperation ReadOperation(JsonValue json) {
  ReportedOperation operation = {.kind = json["kind"].Name(OperationKindNamed),
                                 .launch = ReadOrigin(json),
                                 .or_later = json["or_later"].Boolean()};
  if (operation.launch.stack == nullptr) operation.launch.stack = std::make_shared<HostStack>();
  if (operation.kind == OperationKind::kKernel) {
    operation.kernel = ReadKernel(json["kernel"]);
    ReadNumberAndShape(json["launch"], operation.launch);
  }
  return operation;
}

std::optional<Operation> OperationNamed(std::string_view name) {
  if (name == "read" || name == "start") return Operation::kLoad;
  if (name == "write" || name == "exit") return Operation::kStore;
  return name == "atomic" ? std::optional(Operation::kAtomic) : std::nullopt;
}

AccessType ReadAccessType(JsonValue json) {
  const Operation operation = json["operation"].Name(OperationNamed);
  InstructionTraits traits = {.strength = json["strength"].Name(StrengthNamed)};
  traits.reads_map = json.Has("reads_tensor_map") && json["reads_tensor_map"].Boolean();
  const uint64_t size = std::max<uint64_t>(json["size"].NumberUpTo(kMaxAccessSize), 1);
  if (!std::has_single_bit(size)) json["size"].Complain("must be 0 or a power of two");
  const Via via = json["via"].Text() == "host-call" ? Via::kThread : json["via"].Name(ViaNamed);
  const AccessType type = MakeAccessType(operation, std::countr_zero(size), traits, via);
  // Only its wait tells the two kinds of bulk copy apart.
  if (via != Via::kBulkAttached || json["wait"].Text() == WaitFor(type)) return type;
  return MakeAccessType(operation, type.size_log, traits, Via::kBulkGroup);
}

Caveats ReadCaveats(JsonValue json) {
  const std::vector<std::string> names = json.List(ReadText);
  Caveats caveats;
  for (const auto& [name, flag] : kCaveatNames)
    caveats.*flag = std::ranges::count(names, name) != 0;
  return caveats;
}

ReportedAccess ReadAccess(JsonValue json) {
  ReportedAccess access = {
      .type = ReadAccessType(json),
      .path = {ReadCallers(json["frames"]), json["library_frames"].List(ReadFrame)}};
  if (const JsonValue issued = json["issued"]; issued.is_null()) {
    access.block = ReadDim(json["block"]);
    access.thread = ReadDim(json["thread"]);
  } else {
    access.operation = ReadOperation(issued);
  }
  if (json.Has("caveats")) access.caveats = ReadCaveats(json["caveats"]);
  ReadSource(json, access.source, access.excerpt);
  return access;
}

ReportedStep ReadStep(JsonValue json) {
  return {ReadDim(json["block"]), ReadDim(json["thread"]), {ReadCallers(json["frames"])}};
}

uint64_t ReadHexadecimal(JsonValue json) {
  const std::string text = json.Text();
  const char* const end = text.data() + text.size();
  uint64_t address = 0;
  if (text.starts_with("0x")) {
    const auto [stop, error] = std::from_chars(text.data() + 2, end, address, 16);
    if (error == std::errc() && stop == end) return address;
  }
  json.Complain("must be 0x and at most 16 hexadecimal digits");
  return 0;
}

ReportedMemory ReadMemory(JsonValue json) {
  return {.kind = json["kind"].Name(MemoryKindNamed),
          .address = ReadHexadecimal(json["address"]),
          .offset = NumberOrZero(json["offset"]),
          .allocation_size = NumberOrZero(json["allocation_size"]),
          .variable = json["variable"].TextOrEmpty(),
          .block = json["block"].is_null() ? Dim3() : ReadDim(json["block"]),
          .allocated_at = ReadHostStack(json["allocated_at"])};
}

// The level, or else the link, tells apart the kinds that share a name.
HazardKind ReadKind(JsonValue json) {
  HazardKind kind = json["kind"].Name(HazardKindNamed);
  const Level level = json["level"].Name(LevelNamed);
  if (kind == HazardKind::kPlainReadVsAtomic && level == Level::kError) {
    kind = HazardKind::kPlainWriteVsAtomic;
  } else if (kind == HazardKind::kMissingBarrier && !json["weak_link"].is_null()) {
    kind = HazardKind::kUnsharedAcquire;
  }
  if (LevelOf(kind) != level) json["level"].Complain("is not that of the report's kind");
  return kind;
}

HazardKind ReadOtherKind(JsonValue json) { return json.Name(HazardKindNamed); }

std::string ReadFingerprint(JsonValue json) {
  std::string digits = json.Text();
  if (!std::ranges::all_of(digits, absl::ascii_isxdigit)) json.Complain("must be hexadecimal");
  return digits;
}

void ReadAccesses(JsonValue json, Report& report) {
  std::vector<ReportedAccess> accesses = json.List(ReadAccess);
  if (accesses.size() != 2) return json.Complain("must have two elements");
  if (accesses[0].operation.has_value() != accesses[1].operation.has_value()) {
    return json.Complain("must have \"issued\" in both or in neither");
  }
  std::ranges::move(accesses, report.accesses.begin());
}

ProvokedRun ReadProvokedRun(JsonValue json) {
  ProvokedRun run = {.status = json["status"].Number<int>()};
  if (!json["value"].is_null()) run.value = ReadHexadecimal(json["value"]);
  if (!json["output"].is_null()) run.output = json["output"].Text();
  return run;
}

std::optional<Provocation::Outcome> OutcomeNamed(std::string_view name) {
  const auto* found = std::ranges::find(Provocation::kOutcomeNames, name);
  if (found == Provocation::kOutcomeNames.end()) return std::nullopt;
  return static_cast<Provocation::Outcome>(found - Provocation::kOutcomeNames.begin());
}

Provocation ReadProvocation(JsonValue json) {
  Provocation provocation = {json["outcome"].Name(OutcomeNamed),
                             static_cast<uint32_t>(json["size"].NumberUpTo(sizeof(uint64_t))),
                             json["runs"].List(ReadProvokedRun)};
  if (!std::has_single_bit(provocation.bytes)) json["size"].Complain("must be a power of two");
  if (!provocation.runs.empty() && provocation.runs.size() != 2)
    json["runs"].Complain("must have two elements or none");
  return provocation;
}

Report ReadPair(JsonValue json) {
  Report report = {.kind = ReadKind(json),
                   .other_kinds = json["other_kinds"].List(ReadOtherKind),
                   .earlier_access = static_cast<int>(json["earlier_access"].NumberUpTo(1)),
                   .memory = ReadMemory(json["memory"]),
                   .why = json["why"].Text(),
                   .fix = json["fix"].Text(),
                   .count = json["count"].Number(),
                   .launches = json["launches"].Number(),
                   .fingerprint = ReadFingerprint(json["fingerprint"]),
                   .standing = json["standing"].Name(StandingNamed),
                   .is_library_race = json.Has("library_race") && json["library_race"].Boolean()};
  ReadAccesses(json["accesses"], report);
  if (const JsonValue order = json["missing_order"]; !order.is_null()) {
    report.missing_order = order.Name(HazardKindNamed);
  }
  if (report.is_between_operations()) {
    report.launch.process = report.accesses[0].operation->launch.process;
  } else {
    const JsonValue threads = json["threads"];
    report.relation = threads["relation"].Name(RelationNamed);
    report.in_one_cluster = threads["in_one_cluster"].Boolean();
    report.has_named_barriers = threads["named_barriers"].Boolean();
  }
  if (const JsonValue link = json["weak_link"]; !link.is_null()) {
    report.link = {ReadStep(link["signal"]), ReadStep(link["wait"])};
  }
  if (json.Has("skipped_barrier") && !json["skipped_barrier"].is_null()) {
    report.skipped_barrier = {ReadCallers(json["skipped_barrier"])};
  }
  if (const JsonValue kernel = json["kernel"]; !kernel.is_null()) {
    report.kernel = ReadKernel(kernel);
    report.launch = ReadOrigin(json["launch"]);
    ReadNumberAndShape(json["launch"], report.launch);
  }
  const auto fingerprint = [&](const char* key) {
    return json.Has(key) ? ReadFingerprint(json[key]) : report.fingerprint;
  };
  report.fingerprint_by_calls = fingerprint("fingerprint_by_calls");
  report.fingerprint_by_accesses = fingerprint("fingerprint_by_accesses");
  if (json.Has("schedule")) report.schedule = NumberOrZero<uint32_t>(json["schedule"]);
  if (json.Has("provocation") && !json["provocation"].is_null())
    report.provocation = ReadProvocation(json["provocation"]);
  for (std::string& test : AddedList(json, "tests", ReadText)) report.tests.insert(std::move(test));
  return report;
}

Report ReadReport(JsonValue json) {
  Report report = ReadPair(json);
  report.other_pairs = AddedList(json, "other_pairs", ReadPair);
  return report;
}

IncompleteKernel ReadIncomplete(JsonValue json) {
  return {ReadKernel(json["kernel"]), json["reasons"].List(ReadGap),
          json["checked_in_part"].Boolean(), json["launches"].Number(),
          json.Has("excused") && json["excused"].Boolean()};
}

Omission ReadOmission(JsonValue json) {
  return {ReadGap(json["reason"]), json["subject"].TextOrEmpty(), json["count"].Number(),
          json["excused"].Boolean()};
}

// Release 0.1.0 has only their counts.
std::vector<Omission> ReadOmissions(JsonValue summary) {
  if (summary.Has("omissions")) return summary["omissions"].List(ReadOmission);
  std::vector<Omission> omissions = {{Gap::kUndecided, "a pair", summary["undecided"].Number()},
                                     {Gap::kUncompared, "", summary["uncompared"].Number()}};
  std::erase_if(omissions, [](const Omission& omission) { return omission.count == 0; });
  return omissions;
}

UnusedEntry ReadUnused(JsonValue json) {
  return {json["file"].Text(), json["line"].Number<int>(), json["text"].Text()};
}

Summary ReadSummary(JsonValue json) {
  return {.errors = json["errors"].Number(),
          .warnings = json["warnings"].Number(),
          .infos = json["infos"].Number(),
          .known = json["known"].Number(),
          .suppressed = json["suppressed"].Number(),
          .library_races = json.Has("library_races") ? json["library_races"].Number() : 0,
          .undecided = json["undecided"].Number(),
          .uncompared = json["uncompared"].Number(),
          .checked = json["checked"].Number(),
          .checked_in_part = json["checked_in_part"].Number(),
          .not_checked = json["not_checked"].Number(),
          .incomplete = json["incomplete"].List(ReadIncomplete),
          .omissions = ReadOmissions(json),
          .unchecked_processes = json["unchecked_processes"].Number(),
          .lost_records = json["lost_records"].Boolean(),
          .failures = json["failures"].List(ReadText),
          .fixed = json["fixed"].List(ReadUnused),
          .unused_suppressions = json["unused_suppressions"].List(ReadUnused)};
}

}  // namespace

absl::StatusOr<RunResult> ReadJsonReport(const std::filesystem::path& path) {
  WARPSAN_ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  absl::StatusOr<RunResult> result = ParseJsonReport(file.bytes());
  if (result.ok()) return result;
  return absl::InvalidArgumentError(absl::StrCat(path.string(), ": ", result.status().message()));
}

absl::StatusOr<RunResult> ParseJsonReport(std::string_view text) {
  if (text.empty()) return absl::InvalidArgumentError("not a warpsan report: it is empty");
  RunResult result;
  JsonTree tree;
  const auto take = [&](JsonValue report) {
    if (tree.complaint.empty()) result.reports.push_back(ReadReport(report));
  };
  WARPSAN_RETURN_IF_ERROR(ScanJson(text, "reports", take, tree));

  // A foreign format or a newer version explains any other complaint, so it goes first.
  const JsonValue root(tree, 0);
  if (root["format"].Text() != kJsonFormat)
    return absl::InvalidArgumentError("not a warpsan report");
  const uint64_t version = root["version"].Number();
  if (version > kJsonVersion) {
    return absl::InvalidArgumentError(absl::StrCat("a report of a newer version, ", version,
                                                   "; this warpsan reads version ", kJsonVersion));
  }
  if (version == 0) root["version"].Complain("must be 1 or more");
  result.exit_status = root["exit_status"].Number<int>();
  result.program_status = root["program_status"].Number<int>();
  result.fell_short = root["fell_short"].Boolean();
  result.shards = root["shards"].Number();
  result.summary = ReadSummary(root["summary"]);
  // The scan has emptied it, but it must be there.
  root["reports"].List(ReadReport);
  if (!tree.complaint.empty()) return absl::InvalidArgumentError(tree.complaint);
  return result;
}

}  // namespace warpsan
