include(GpuPrograms)

warpsan_add_gpu_program(example_reduce
  SOURCES reduce.cu
  ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
set_target_properties(example_reduce PROPERTIES
  OUTPUT_NAME reduce
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
