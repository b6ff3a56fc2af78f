# Most of a file's time, in the compiler and in clang-tidy, goes to the libraries' templates. So
# several files make one translation unit, and a target's files may not repeat a private name.
set(CMAKE_UNITY_BUILD ON)

add_subdirectory(cubin)
add_subdirectory(output)
add_subdirectory(stacks)
add_subdirectory(triage)
add_subdirectory(watch)

# warpsan_host_library(FOLDER SOURCES ... LIBRARIES ...) makes warpsan_FOLDER of that folder's files.
function(warpsan_host_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  add_library(warpsan_${folder} STATIC ${arg_SOURCES})
  target_link_libraries(warpsan_${folder} PUBLIC ${arg_LIBRARIES})
endfunction()

set_source_files_properties(cli/options.cc inspect/json_listing.cc
  PROPERTIES COMPILE_DEFINITIONS WARPSAN_VERSION="${PROJECT_VERSION}")

warpsan_host_library(base
  SOURCES kernel_name.cc mapped_file.cc output_file.cc source_origin.cc text.cc
  LIBRARIES deps::absl deps::re2)
warpsan_host_library(protocol SOURCES channel.cc)
set_target_properties(warpsan_protocol PROPERTIES POSITION_INDEPENDENT_CODE ON)
warpsan_host_library(beacons
  SOURCES access_subjects.cc assembler.cc beacon_plan.cc detours.cc elf_growth.cc
          pipeline_subjects.cc planting.cc
  LIBRARIES warpsan_cubin)
warpsan_host_library(engine
  SOURCES cpu_processor.cc crowd_review.cc engine.cc host_ring.cc long_launches.cc page_bytes.cc
          path_search.cc signal_judge.cc signal_review.cc site_footprint.cc switches.cc
          sync_graph.cc volatile_data.cc warp_event.cc workspace.cc
  LIBRARIES warpsan_base)
warpsan_host_library(gpu
  SOURCES cuda_calls.cc device_buffer.cc device_ring.cc gpu.cc gpu_processor.cc
  LIBRARIES warpsan_analysis warpsan_engine)
warpsan_host_library(report
  SOURCES call_sites.cc diagnosis.cc findings.cc fingerprint.cc framework_advice.cc grouping.cc
          operation.cc operation_text.cc order_diagnosis.cc pipeline_diagnosis.cc printer.cc
          progress_line.cc provocation_text.cc racecheck_lines.cc report.cc running_tests.cc
          source_files.cc text_format.cc vocabulary.cc wording.cc
  LIBRARIES warpsan_base)
set_target_properties(warpsan_report PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
warpsan_host_library(order
  SOURCES allocation_map.cc backlog.cc conflict.cc flag_links.cc graph_order.cc handovers.cc
          history.cc host_clocks.cc host_uses.cc overlap_check.cc program_order.cc
          region_pages.cc stream_order.cc transfer_rules.cc
  LIBRARIES warpsan_engine warpsan_report)
warpsan_host_library(check
  SOURCES call_path.cc code_catalog.cc conflict_report.cc context_check.cc launch_gaps.cc
          launch_protocols.cc module.cc process_check.cc stack_catalog.cc
  LIBRARIES warpsan_beacons warpsan_order warpsan_symbolizer)
warpsan_host_library(recording
  SOURCES cbor_shape.cc entry_codec.cc record_codec.cc recording_file.cc replay.cc
  LIBRARIES deps::zstd nlohmann_json::nlohmann_json warpsan_check)
warpsan_host_library(inspect
  SOURCES code_file.cc instruction_counts.cc json_listing.cc
          module_summary.cc resources.cc text_listing.cc
  LIBRARIES warpsan_beacons warpsan_recording)
warpsan_host_library(steering SOURCES provocation.cc steered_run.cc LIBRARIES warpsan_check)
warpsan_host_library(collector
  SOURCES beacon_cache.cc client.cc collector.cc command.cc context_set.cc descendants.cc
          gpu_set.cc process_feed.cc rendezvous.cc selection.cc
  LIBRARIES deps::re2 deps::spdlog Threads::Threads warpsan_beacons warpsan_gpu warpsan_protocol
            warpsan_recording warpsan_stack_capture warpsan_steering)

# The tests spend their time in these.
foreach(folder cubin engine order)
  target_compile_options(warpsan_${folder} PRIVATE $<$<BOOL:${WARPSAN_SANITIZE}>:-O1>)
endforeach()

add_executable(warpsan
  cli/arguments.cc cli/check_commands.cc cli/completion.cc cli/doctor.cc cli/file_names.cc
  cli/inspect_command.cc cli/installation.cc cli/live_runs.cc cli/log.cc cli/main.cc
  cli/merge_command.cc cli/options.cc cli/output_set.cc cli/provoke_command.cc
  cli/racecheck_options.cc cli/repeated_input.cc cli/reporter.cc cli/sanitizer_library.cc
  cli/trial.cc)
target_link_libraries(warpsan PRIVATE
  CLI11::CLI11 deps::sanitizer warpsan_collector warpsan_inspect warpsan_output warpsan_triage)

# The parts of the injected library that can be tested without a GPU.
add_library(warpsan_driver STATIC
  inject/code/image_extent.cc inject/driver/call_hooks.cc inject/driver/cuda_api.cc
  inject/driver/fork_guard.cc inject/launches/executable_graph.cc inject/launches/graph_shape.cc
  inject/streams/array_table.cc inject/streams/skipped_calls.cc inject/streams/transfers.cc)
target_link_libraries(warpsan_driver PUBLIC deps::sanitizer ${CMAKE_DL_LIBS})
set_target_properties(warpsan_driver PROPERTIES POSITION_INDEPENDENT_CODE ON)

# It shares a process with the application, so it links none of our libraries' dependencies and
# exports one symbol.
add_library(warpsan_inject MODULE
  inject/code/image_hooks.cc inject/code/launch_filter.cc inject/code/patch_switch.cc
  inject/code/patcher.cc inject/holds/host_sides.cc inject/holds/stream_gates.cc
  inject/injection.cc inject/launches/empty_launch.cc inject/launches/graph_hooks.cc
  inject/launches/launch_steering.cc inject/launches/texture_hooks.cc inject/launches/tracker.cc
  inject/link/collector_link.cc inject/link/kernel_faults.cc inject/link/mapped_ring.cc
  inject/link/memory_room.cc inject/link/step_log.cc inject/pinned/host_memory.cc
  inject/pinned/host_memory_hooks.cc inject/streams/memory_events.cc inject/streams/order_hooks.cc
  inject/streams/stream_table.cc inject/streams/transfer_hooks.cc)
target_link_libraries(warpsan_inject PRIVATE
  warpsan_driver warpsan_patches warpsan_protocol warpsan_stack_capture warpsan_steered_patches
  warpsan_watch)
target_link_options(warpsan_inject PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map LINKER:-z,defs,-z,nodelete)
add_dependencies(warpsan warpsan_inject)
set_target_properties(warpsan_inject PROPERTIES UNITY_BUILD OFF)
set_target_properties(
  warpsan_driver warpsan_inject warpsan_patches warpsan_protocol warpsan_stack_capture
  warpsan_steered_patches PROPERTIES WARPSAN_UNSANITIZED ON)

if(WARPSAN_OLD_GLIBC)
  add_library(warpsan_old_glibc OBJECT base/old_glibc.cc)
  set_target_properties(warpsan_old_glibc PROPERTIES POSITION_INDEPENDENT_CODE ON)
  warpsan_link_for_old_glibc(warpsan warpsan_inject)
endif()

# Lets the build tree work with a toolkit that lacks the Sanitizer API. It is not installed.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK ${WARPSAN_SANITIZER_LIBRARY}
  ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libsanitizer-public.so SYMBOLIC)

install(TARGETS warpsan RUNTIME DESTINATION bin COMPONENT warpsan)
install(TARGETS warpsan_inject LIBRARY DESTINATION lib/warpsan COMPONENT warpsan)
