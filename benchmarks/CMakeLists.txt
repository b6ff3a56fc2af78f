include(GpuPrograms)

set(output ${PROJECT_BINARY_DIR}/benchmarks)

warpsan_add_gpu_program(workloads
  SOURCES
    main.cc
    irregular/byte_counters.cu
    irregular/float_atomics.cu
    irregular/hash.cu
    irregular/neighbours.cu
    irregular/one_thread.cu
    irregular/sync_each.cu
    kernels/gather.cu
    kernels/gemm.cu
    kernels/histogram.cu
    kernels/radix_sort.cu
    kernels/reduction.cu
    kernels/saxpy.cu
    kernels/scan.cu
    kernels/small_launches.cu
    kernels/stencil.cu
    kernels/transpose.cu
  HEADERS check_cuda.h device_vector.h gpu_turn.h irregular/scramble.cuh random_values.h workload.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
warpsan_add_gpu_program(protocols
  SOURCES protocols/grid_sync.cu protocols/last_block.cu protocols/lock.cu protocols/main.cc
  HEADERS check_cuda.h device_vector.h gpu_turn.h protocols/protocol.h random_values.h workload.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
warpsan_add_gpu_program(huge_launches
  SOURCES huge_launches.cu
  HEADERS check_cuda.h device_vector.h gpu_turn.h huge_kernels.cuh measure.h workload.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
warpsan_add_gpu_program(trivial
  SOURCES trivial.cu
  HEADERS check_cuda.h device_vector.h gpu_turn.h measure.h workload.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
set_target_properties(huge_launches protocols trivial workloads PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${output})

# No rpath: `run` points the loader at the library of the compute-sanitizer that it compares with.
warpsan_add_patches(empty_patches empty_patches.cu kEmptyPatches)
add_library(empty_callbacks MODULE empty_callbacks.cc)
target_link_libraries(empty_callbacks PRIVATE
  empty_patches deps::sanitizer ${WARPSAN_SANITIZER_LIBRARY})
target_link_options(empty_callbacks PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(empty_callbacks PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${output}
  SKIP_BUILD_RPATH ON)
warpsan_needs_gpu(empty_callbacks empty_patches)

set(scripts common.sh filters frameworks.py huge memory provoke.py run scaling sizes startup
  switches verdicts)
set(modules llama.py pytest_suite.py switches_main.py switches_measure.py switches_process.py
  switches_tables.py torch_models.py torch_operators.py torch_workload.py)
foreach(script ${scripts} ${modules})
  configure_file(${script} ${output}/${script} COPYONLY)
endforeach()

install(TARGETS huge_launches protocols trivial workloads empty_callbacks
  DESTINATION benchmarks COMPONENT gpu-tests EXCLUDE_FROM_ALL)
install(FILES ${modules} DESTINATION benchmarks COMPONENT gpu-tests EXCLUDE_FROM_ALL)
install(PROGRAMS ${scripts} DESTINATION benchmarks COMPONENT gpu-tests EXCLUDE_FROM_ALL)
