include(GpuPrograms)

set(stencil_options --extended-lambda)

foreach(name merge_spmv reduce stencil)
  warpsan_add_gpu_program(example_${name}
    SOURCES ${name}.cu
    ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES}
    OPTIONS -O3 -lineinfo ${${name}_options})
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

  warpsan_install_with_lines(example_${name} examples)
  install(FILES ${name}.cu DESTINATION examples COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endforeach()

install(PROGRAMS nightly/check DESTINATION examples/nightly COMPONENT gpu-tests EXCLUDE_FROM_ALL)
