# Which GPUs the build is for. By default that is this machine's first, or Hopper if it has none.
# `scripts/package` asks for all.

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
  OUTPUT_VARIABLE capability ERROR_QUIET)
if(capability MATCHES "^([0-9]+)\\.([0-9])")
  set(has_gpu ON)
  set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
else()
  set(has_gpu OFF)
  set(architecture 90)
endif()

set(CMAKE_CUDA_ARCHITECTURES ${architecture}-real
    CACHE STRING "GPUs that the analysis kernels are built for")

# Hopper's own instructions, such as wgmma, need the suffix.
string(REGEX REPLACE "^90$" "90a" architecture ${architecture})
set(WARPSAN_TEST_ARCHITECTURES ${architecture}
    CACHE STRING "GPUs that the tests and benchmarks are built for")

option(WARPSAN_BUILD_GPU_PROGRAMS
       "Build by default the programs that only the GPU tests and the benchmarks run" ${has_gpu})
