include(GpuPrograms)

warpsan_add_gpu_program(example_reduce
  SOURCES reduce.cu
  ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES}
  OPTIONS -O3 -lineinfo)
set_target_properties(example_reduce PROPERTIES
  OUTPUT_NAME reduce
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

install(TARGETS example_reduce DESTINATION examples COMPONENT gpu-tests EXCLUDE_FROM_ALL)
install(FILES reduce.cu DESTINATION examples COMPONENT gpu-tests EXCLUDE_FROM_ALL)
