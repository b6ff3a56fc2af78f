// Names each entry's type and fields once, for writing and for reading. The names are the file
// format: add to them, and change none.

#ifndef WARPSAN_HOST_RECORDING_ENTRY_FIELDS_H_
#define WARPSAN_HOST_RECORDING_ENTRY_FIELDS_H_

#include <array>
#include <string_view>
#include <variant>

#include "host/recording/entry.h"

namespace warpsan {

template <typename Archive>
void Describe(Archive& archive, ContextStarted& e) {
  archive.Type("context-started").Field("context", e.context);
}
template <typename Archive>
void Describe(Archive& archive, ContextEnded& e) {
  archive.Type("context-ended").Field("context", e.context);
}
template <typename Archive>
void Describe(Archive& archive, ModuleLoaded& e) {
  archive.Type("module-loaded")
      .Field("module", e.module)
      .Field("cubin", e.cubin)
      .OptionalField("beacons", e.has_beacons);
}
template <typename Archive>
void Describe(Archive& archive, ModuleUnloaded& e) {
  archive.Type("module-unloaded").Field("module", e.module);
}
template <typename Archive>
void Describe(Archive& archive, KernelLoaded& e) {
  archive.Type("kernel-loaded").Field("context", e.context).Field("module", e.module);
  archive.Field("kernel", e.kernel).Field("name", e.name).Field("functions", e.functions);
  archive.OptionalField("records_allocations", e.records_allocations);
}
template <typename Archive>
void Describe(Archive& archive, Launched& e) {
  archive.Type("launched").Field("context", e.context).Field("kernel", e.kernel);
  archive.Field("number", e.number).Field("grid", e.grid).Field("block", e.block);
  archive.OptionalField("cluster", e.cluster).OptionalField("queue", e.queue);
  archive.OptionalField("stack", e.stack).OptionalField("programmatic", e.programmatic);
  archive.OptionalField("tag_offset", e.tag_offset)
      .OptionalField("mixes_clusters", e.mixes_clusters);
}
template <typename Archive>
void Describe(Archive& archive, LaunchSkipped& e) {
  archive.Type("launch-skipped").Field("name", e.name).Field("reason", e.reason);
  archive.OptionalField("number", e.number).OptionalField("grid", e.grid);
  archive.OptionalField("block", e.block).OptionalField("queue", e.queue);
}
template <typename Archive>
void Describe(Archive& archive, Allocated& e) {
  archive.Type("allocated").Field("address", e.address).Field("size", e.size).Field("kind", e.kind);
  archive.Field("name", e.name).OptionalField("queue", e.queue).OptionalField("stack", e.stack);
}
template <typename Archive>
void Describe(Archive& archive, Freed& e) {
  archive.Type("freed").Field("address", e.address);
  archive.OptionalField("queue", e.queue).OptionalField("stack", e.stack);
}
template <typename Archive>
void Describe(Archive& archive, StackSeen& e) {
  archive.Type("stack").Field("stack", e.stack).Field("call", e.described.call);
  archive.Field("frames", e.described.frames);
  archive.OptionalField("library_frames", e.described.library_frames);
}
template <typename Archive>
void Describe(Archive& archive, StreamCreated& e) {
  archive.Type("stream-created").Field("stream", e.stream).Field("kind", e.kind);
  archive.Field("context", e.context).Field("root_context", e.root_context);
}
template <typename Archive>
void Describe(Archive& archive, Ordered& e) {
  archive.Type("ordered").Field("earlier", e.earlier).Field("later", e.later);
  archive.OptionalField("kind", e.kind);
}
template <typename Archive>
void Describe(Archive& archive, WaitBegan& e) {
  archive.Type("wait-began").Field("earlier", e.earlier);
}
template <typename Archive>
void Describe(Archive& archive, Destroyed& e) {
  archive.Type("destroyed").Field("party", e.object);
}
template <typename Archive>
void Describe(Archive& archive, NodeAdded& e) {
  archive.Type("node-added").Field("graph", e.graph).Field("parent", e.parent);
  archive.Field("number", e.number);
}
template <typename Archive>
void Describe(Archive& archive, EdgeAdded& e) {
  archive.Type("edge-added").Field("graph", e.graph).Field("from", e.from).Field("to", e.to);
  archive.Field("programmatic", e.programmatic).OptionalField("at_start", e.at_start);
}
template <typename Archive>
void Describe(Archive& archive, ReplayBegan& e) {
  archive.Type("replay-began").Field("graph", e.graph).Field("stream", e.stream);
}
template <typename Archive>
void Describe(Archive& archive, ReplayEnded& e) {
  archive.Type("replay-ended").Field("graph", e.graph);
}
template <typename Archive>
void Describe(Archive& archive, Transferred& e) {
  archive.Type("transferred").Field("queue", e.queue).Field("stack", e.stack).Field("kind", e.kind);
  archive.Field("from", e.source).Field("to", e.destination).Field("width", e.width);
  archive.Field("height", e.height).Field("depth", e.depth).Field("pattern", e.pattern);
  archive.Field("synchronous", e.synchronous).Field("hidden", e.hidden);
}
template <typename Archive>
void Describe(Archive& archive, HostAccessed& e) {
  archive.Type("host-accessed").Field("stack", e.stack).Field("address", e.address);
  archive.Field("bytes", e.bytes).Field("writes", e.writes).Field("vague", e.is_vague);
}

template <typename Archive>
void Describe(Archive& archive, ThreadChanged& e) {
  archive.Type("thread-changed").Field("thread", e.thread);
}

template <typename Archive>
void Describe(Archive& archive, ThreadMet& e) {
  archive.Type("thread-met").Field("thread", e.thread).Field("joins", e.joins);
}

template <typename Archive>
void Describe(Archive& archive, TestChanged& e) {
  archive.Type("test-changed").Field("name", e.name);
}
template <typename Archive>
void Describe(Archive& archive, CallSkipped& e) {
  archive.Type("call-skipped").Field("name", e.name);
}
template <typename Archive>
void Describe(Archive& archive, Omitted& e) {
  archive.Type("omitted").Field("reason", e.reason).Field("subject", e.subject);
}

template <typename Archive>
void Describe(Archive& archive, ProcessSkipped& e) {
  archive.Type("process-skipped").OptionalField("outlived", e.outlived);
}
template <typename Archive>
void Describe(Archive& archive, CheckFailed& e) {
  archive.Type("check-failed").Field("message", e.message);
}
template <typename Archive>
void Describe(Archive& archive, RecordRun& e) {
  archive.Type("records").Field("context", e.context).Field("bytes", e.bytes);
}
template <typename Archive>
void Describe(Archive& archive, RunEnded& e) {
  archive.Type("run-ended").Field("program_status", e.program_status);
}
template <typename Archive, typename... Alternatives>
void Describe(Archive& archive, std::variant<Alternatives...>& variant) {
  archive.OneOf(variant);
}

// The parts of entries, which are maps of their own.

template <typename Archive>
void DescribePart(Archive& archive, FunctionAddress& e) {
  archive.Field("name", e.name).Field("pc", e.pc).OptionalField("moved", e.moved_accesses);
}

template <typename Archive>
void DescribePart(Archive& archive, MovedAccess& e) {
  archive.Field("from", e.from).Field("to", e.to);
}
template <typename Archive>
void DescribePart(Archive& archive, HostFrame& e) {
  archive.Field("module", e.module).Field("offset", e.offset).Field("function", e.function);
  archive.Field("file", e.file).Field("line", e.line).Field("inlined", e.inlined);
  archive.OptionalField("installed", e.installed);
}
template <typename Archive>
void DescribePart(Archive& archive, SyncObject& e) {
  archive.Field("kind", e.kind).Field("id", e.id).Field("node", e.node);
}
template <typename Archive>
void DescribePart(Archive& archive, Region& e) {
  archive.Field("address", e.address).Field("pitch", e.pitch).Field("slice_pitch", e.slice_pitch);
  archive.Field("on_device", e.on_device).Field("on_host", e.on_host);
}

// By SyncObject::Kind.
inline constexpr auto kPartyKinds = std::to_array<std::string_view>(
    {"nobody", "host", "stream", "node", "event", "context", "everything", "host-function"});
static_assert(kPartyKinds.size() == static_cast<size_t>(SyncObject::Kind::kHostFunction) + 1);

// By Ordered::Kind.
inline constexpr auto kOrderKinds =
    std::to_array<std::string_view>({"full", "implicit", "at-trigger", "at-start"});
static_assert(kOrderKinds.size() == static_cast<size_t>(Ordered::Kind::kAtStart) + 1);

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_ENTRY_FIELDS_H_
