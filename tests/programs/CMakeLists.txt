# Programs that try warpsan as a whole on a GPU. They use the cases' harness, but are not recorded.
include(GpuPrograms)

warpsan_select_cases(programs programs optimized ${WARPSAN_TEST_ARCHITECTURES})

function(warpsan_add_programs target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  warpsan_add_gpu_program(${target}
    SOURCES ../cases/harness.cc ../cases/main.cc ${arg_SOURCES}
    HEADERS ../cases/device_array.h ../cases/harness.h ../cases/wgmma.cuh
    ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
    OPTIONS ${arg_OPTIONS})
  install(TARGETS ${target} DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endfunction()

warpsan_add_programs(programs SOURCES ${programs} OPTIONS -O3 -lineinfo)
warpsan_add_programs(programs_without_lines SOURCES runtime_calls.cu OPTIONS -O3)

install(FILES ${programs} train_step.py DESTINATION tests/programs COMPONENT gpu-tests EXCLUDE_FROM_ALL)
