include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# warpsan_add_test(NAME SOURCES ... LIBRARIES ...) makes a GoogleTest program and registers its tests.
# Those that match the pattern ALONE run with no other test beside them. A program that NEEDS_GPU is
# one test on a machine without a GPU, as a thousand starts would take a minute to be skipped.
function(warpsan_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NEEDS_GPU" "ALONE" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(arg_NEEDS_GPU AND NOT WARPSAN_BUILD_GPU_PROGRAMS)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
    return()
  endif()
  set(common WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
  gtest_discover_tests(${name} TEST_FILTER *-${arg_ALONE} ${common})
  if(arg_ALONE)
    gtest_discover_tests(${name} TEST_FILTER ${arg_ALONE} ${common} RUN_SERIAL ON)
  endif()
endfunction()

add_subdirectory(cases)
add_subdirectory(cli)
add_subdirectory(cubin)
add_subdirectory(libraries)
add_subdirectory(order)
add_subdirectory(output)
add_subdirectory(programs)
add_subdirectory(python)
add_subdirectory(stacks)
add_subdirectory(triage)
add_subdirectory(watch)

add_library(test_support STATIC support/checked_run.cc support/process.cc)
target_link_libraries(test_support PUBLIC GTest::gtest nlohmann_json::nlohmann_json)
add_dependencies(test_support warpsan)

add_library(test_engines STATIC
  engine/causality.cc engine/engine_run.cc engine/footprint_oracle.cc engine/launch_events.cc
  engine/mbarrier_machine.cc engine/oracle.cc
  engine/pipeline_causality.cc engine/pipeline_oracle.cc engine/pipeline_program.cc
  engine/pipeline_schedule.cc engine/pipeline_writer.cc engine/random_copy_loop.cc
  engine/random_pipeline.cc engine/random_program.cc engine/random_stages.cc)
target_link_libraries(test_engines PUBLIC warpsan_engine)
# The oracles are not under test, and take most of the time of the tests that use them.
set_target_properties(test_engines PROPERTIES WARPSAN_UNSANITIZED ON)
target_compile_options(test_engines PRIVATE -O3 -U_GLIBCXX_ASSERTIONS)

warpsan_add_test(engine_test
  SOURCES engine/cluster_shape_test.cc engine/deferral_test.cc engine/footprint_test.cc
          engine/insertion_signals_test.cc engine/insertion_test.cc engine/long_launches_test.cc
          engine/long_program_test.cc engine/marking_test.cc engine/muting_test.cc
          engine/oracle_agreement_test.cc engine/pipeline_agreement_test.cc engine/pipeline_test.cc
          engine/pool_test.cc engine/protocol_test.cc engine/short_walks_test.cc
          engine/sieve_copies_test.cc engine/sieve_products_test.cc engine/sieve_test.cc
          engine/signal_agreement_test.cc engine/sites_test.cc engine/stage_agreement_test.cc
          engine/switches_test.cc engine/tile_shape_test.cc engine/value_hash_test.cc
          engine/word_lists_test.cc
  LIBRARIES test_engines)

# Their files bring different enumerators into scope.
set_target_properties(engine_test test_engines PROPERTIES UNITY_BUILD OFF)

warpsan_add_test(host_test
  SOURCES host/channel_test.cc host/launch_gaps_test.cc
          host/record_codec_test.cc host/report_test.cc host/selection_test.cc
          host/source_files_test.cc host/steering_test.cc
  LIBRARIES test_engines test_support warpsan_collector warpsan_output)

warpsan_add_test(cli_test
  SOURCES cli/command_test.cc cli/compatibility_test.cc cli/diagnosis_test.cc cli/faults_test.cc
          cli/nightly_test.cc cli/operations_test.cc cli/racecheck_test.cc cli/recordings_test.cc
          cli/replay_test.cc cli/sanitizer_library_test.cc cli/steering_test.cc
          cli/switches_test.cc cli/terminal_test.cc
  LIBRARIES test_support warpsan_driver warpsan_output warpsan_protocol)

function(warpsan_add_fake_sanitizer release last_call)
  set(target fake_sanitizer_${release})
  add_library(${target} MODULE cli/fake_sanitizer.cc)
  target_link_libraries(${target} PRIVATE deps::sanitizer)
  target_compile_definitions(${target} PRIVATE LAST_CALL=${last_call})
  set_target_properties(${target} PROPERTIES
    WARPSAN_UNSANITIZED ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
  add_dependencies(cli_test ${target})
endfunction()
warpsan_add_fake_sanitizer(old 783)
warpsan_add_fake_sanitizer(future 2000)

add_test(NAME Recordings.AreOfTheCasesAndTheRecorderAsTheyAre
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/recording-sources --check)

warpsan_add_test(recording_test
  SOURCES host/marked_replay_test.cc host/module_life_test.cc host/recording_fuzz_test.cc
  LIBRARIES test_engines test_support warpsan_output warpsan_recording)

warpsan_add_test(inspect_test
  SOURCES cli/inspect_input_test.cc cli/inspect_test.cc
  LIBRARIES test_support warpsan_inspect)
add_dependencies(inspect_test cubin_fixtures example_reduce fatbin_fixtures)

warpsan_add_test(device_test
  SOURCES device/patch_budget_test.cc device/poll_table_test.cc
  LIBRARIES warpsan_inspect)
target_compile_definitions(device_test PRIVATE
  WARPSAN_PATCHES="${PROJECT_BINARY_DIR}/device/warpsan_patches.fatbin")
add_dependencies(device_test warpsan_patches)

warpsan_add_test(gpu_test
  SOURCES gpu/cases_test.cc gpu/engine_agreement_test.cc gpu/faults_test.cc gpu/frameworks_test.cc
          gpu/launchers_test.cc gpu/libraries_test.cc gpu/programs_test.cc gpu/scaling_test.cc
          gpu/selection_test.cc gpu/steering_test.cc gpu/streams_test.cc gpu/user_programs_test.cc
  LIBRARIES test_engines test_support warpsan_gpu
  NEEDS_GPU ALONE GpuAlone.*)
if(WARPSAN_BUILD_GPU_PROGRAMS)
  add_dependencies(gpu_test gpu_programs)
endif()
install(TARGETS gpu_test DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
install(PROGRAMS gpu/run DESTINATION . RENAME run-tests COMPONENT gpu-tests EXCLUDE_FROM_ALL)
