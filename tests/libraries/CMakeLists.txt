# Programs on NVIDIA's libraries, which must get no error or warning. They use the cases' harness.
include(GpuPrograms)

file(GLOB sources CONFIGURE_DEPENDS *.cu)
set(harness ../cases/harness.cc ../cases/main.cc)

warpsan_add_gpu_program(libraries
  SOURCES ${harness} ${sources}
  HEADERS ../cases/device_array.h ../cases/harness.h ../cases/shared_object.cuh inputs.h
  ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
install(TARGETS libraries DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
install(FILES ${sources} DESTINATION tests/libraries COMPONENT gpu-tests EXCLUDE_FROM_ALL)

# cuSPARSE is too large for a bundle, so only this program depends on the GPU host's having it.
if(TARGET CUDA::cusparse)
  add_executable(cusparse_spmv ${harness} cusparse_spmv.cc)
  target_link_libraries(cusparse_spmv PRIVATE CUDA::cudart_static CUDA::cusparse)
  set_target_properties(cusparse_spmv PROPERTIES
    INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR};/usr/local/cuda/lib64")
  warpsan_needs_gpu(cusparse_spmv)
  install(TARGETS cusparse_spmv DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endif()

file(GLOB scripts CONFIGURE_DEPENDS *.py)
install(FILES ${scripts} DESTINATION tests/libraries COMPONENT gpu-tests EXCLUDE_FROM_ALL)

# CUTLASS is slow to compile, so only `scripts/package --gpu-tests` fetches it. The glob makes the
# build notice when it has come.
set(cutlass_include ${PROJECT_SOURCE_DIR}/.deps/cutlass/include)
file(GLOB cutlass_found CONFIGURE_DEPENDS ${cutlass_include}/cutlass/cutlass.h)
if(cutlass_found AND WARPSAN_TEST_ARCHITECTURES MATCHES "90a")
  # With assertions, the compiler waits for each wgmma at once.
  warpsan_add_gpu_program(cutlass_gemm
    SOURCES ../cases/harness.cc cutlass/gemm.cu
    HEADERS ../cases/device_array.h ../cases/harness.h
    ARCHITECTURES 90a-real
    OPTIONS -O3 -lineinfo -DNDEBUG --expt-relaxed-constexpr -isystem=${cutlass_include})
  target_link_libraries(cutlass_gemm PRIVATE CUDA::cuda_driver)
  install(TARGETS cutlass_gemm DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endif()
