# Each fixture becomes NAME.ARCHITECTURE.MODE.cubin, where MODE is O3 (with -lineinfo) or G.
set(fixture_directory ${CMAKE_CURRENT_BINARY_DIR}/cubins)
file(MAKE_DIRECTORY ${fixture_directory}/parts)
set(fixture_flags_O3 -O3 -lineinfo)
set(fixture_flags_G -G)
set(fixture_flags_bare -O3)
set(fixture_cubins)

function(warpsan_compile_fixture output name target mode)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/${name}.cu)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin -arch=sm_${target} ${fixture_flags_${mode}} ${ARGN}
            -o ${output} ${source}
    DEPENDS ${source} fixtures/inlined.cuh
    VERBATIM)
endfunction()

foreach(target 75 80 90a 100a 120)
  string(REPLACE "a" "" architecture ${target})
  foreach(mode O3 G)
    foreach(name accesses calls features)
      set(cubin ${fixture_directory}/${name}.${architecture}.${mode}.cubin)
      warpsan_compile_fixture(${cubin} ${name} ${target} ${mode})
      list(APPEND fixture_cubins ${cubin})
    endforeach()
  endforeach()
endforeach()

foreach(variant 75.O3 90.G 120.O3)
  string(REPLACE "." ";" settings ${variant})
  list(GET settings 0 architecture)
  set(parts)
  foreach(name calls launches)
    set(part ${fixture_directory}/parts/${name}.${variant}.cubin)
    warpsan_compile_fixture(${part} ${name} ${settings} -rdc=true)
    list(APPEND parts ${part})
  endforeach()
  set(cubin ${fixture_directory}/linked.${variant}.cubin)
  set(debug $<$<STREQUAL:${variant},90.G>:-G>)
  add_custom_command(OUTPUT ${cubin}
    COMMAND ${CMAKE_CUDA_COMPILER} -dlink -cubin -arch=sm_${architecture} ${debug} -o ${cubin}
            ${parts} -lcudadevrt
    DEPENDS ${parts}
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND fixture_cubins ${cubin})
endforeach()

warpsan_compile_fixture(${fixture_directory}/accesses.90.bare.cubin accesses 90 bare)
add_custom_target(cubin_fixtures
  DEPENDS ${fixture_cubins} ${fixture_directory}/accesses.90.bare.cubin)

find_program(WARPSAN_NVDISASM nvdisasm
  HINTS ${PROJECT_SOURCE_DIR}/.deps/cuda/bin ${CUDAToolkit_BIN_DIR})

warpsan_add_test(cubin_test
  SOURCES
    cubin_test.cc
    features_test.cc
    fixture.cc
    fuzz_test.cc
    kernel_name_test.cc
    line_table_test.cc
    nvdisasm_test.cc
    traits_test.cc
  LIBRARIES test_support warpsan_cubin)
target_compile_definitions(cubin_test PRIVATE
  WARPSAN_CUBIN_DIRECTORY="${fixture_directory}"
  WARPSAN_FIXTURE_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  WARPSAN_NVDISASM="${WARPSAN_NVDISASM}")
add_dependencies(cubin_test cubin_fixtures)
