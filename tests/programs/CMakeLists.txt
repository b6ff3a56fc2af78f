# Programs that try warpsan as a whole on a GPU. They use the cases' harness, but are not recorded.
include(GpuPrograms)

warpsan_select_cases(programs programs optimized ${WARPSAN_TEST_ARCHITECTURES})
list(FILTER programs EXCLUDE REGEX "/(many_launches|per_thread_default)\\.cu$")
file(GLOB headers ../cases/*.h ../cases/*.cuh)

function(warpsan_add_programs target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  warpsan_add_gpu_program(${target}
    SOURCES ../cases/harness.cc ../cases/main.cc ${arg_SOURCES}
    HEADERS ${headers} ${PROJECT_SOURCE_DIR}/shadow/trace/tensor_copy.h
    ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
    OPTIONS ${arg_OPTIONS})
endfunction()

warpsan_add_programs(programs SOURCES ${programs} OPTIONS -O3 -lineinfo)
warpsan_install_with_lines(programs tests/bin)
warpsan_add_programs(programs_per_thread
  SOURCES per_thread_default.cu OPTIONS -O3 -lineinfo --default-stream=per-thread)
warpsan_install_with_lines(programs_per_thread tests/bin)
warpsan_add_programs(programs_without_lines SOURCES runtime_calls.cu OPTIONS -O3)

# It takes arguments of its own.
warpsan_add_gpu_program(many_launches
  SOURCES ../cases/harness.cc many_launches.cu
  HEADERS ../cases/device_array.h ../cases/graphs.h ../cases/harness.h ../cases/streams.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
install(TARGETS many_launches programs_without_lines
  DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)

install(FILES ${programs} many_launches.cu per_thread_default.cu pytest_kernels.py torch_streams.py
  train_step.py
  DESTINATION tests/programs COMPONENT gpu-tests EXCLUDE_FROM_ALL)
