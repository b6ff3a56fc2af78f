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
  add_dependencies(libraries cusparse_spmv)
  install(TARGETS cusparse_spmv DESTINATION tests/bin COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endif()
