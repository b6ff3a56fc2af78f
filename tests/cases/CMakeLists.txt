include(GpuPrograms)

# By default this machine's first GPU, or else Hopper.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
  OUTPUT_VARIABLE capability ERROR_QUIET)
set(architecture 90)
if(capability MATCHES "^([0-9]+)\\.([0-9])")
  set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
endif()
set(WARPSAN_TEST_ARCHITECTURES ${architecture}
    CACHE STRING "GPUs that the tests and benchmarks are built for")

file(GLOB cases CONFIGURE_DEPENDS *.cu)

# warpsan_add_cases(TARGET OPTION...) makes one executable of all the cases.
function(warpsan_add_cases target)
  warpsan_add_gpu_program(${target}
    SOURCES harness.cc main.cc ${cases}
    HEADERS device_array.h harness.h launches.cuh signals.cuh
    ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
    OPTIONS ${ARGN})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  install(TARGETS ${target} DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endfunction()

warpsan_add_cases(cases_optimized -O3 -lineinfo)
warpsan_add_cases(cases_debug -G)

install(FILES ${cases} DESTINATION tests/cases COMPONENT gpu-tests EXCLUDE_FROM_ALL)
