# Each fixture becomes NAME.ARCHITECTURE.MODE.cubin, where MODE is O3 (with -lineinfo) or G.
set(fixture_directory ${CMAKE_CURRENT_BINARY_DIR}/cubins)
file(MAKE_DIRECTORY ${fixture_directory}/parts)
set(fixture_flags_O3 -O3 -lineinfo)
set(fixture_flags_G -G)
set(fixture_flags_bare -O3)
set(fixture_build_O3 optimized)
set(fixture_build_G debug)
set(fixture_names_G accesses calls cases features ordering)
set(fixture_names_O3 ${fixture_names_G} cub pipelines programs signals)
set(fixture_cubins)

foreach(name accesses calls cub dependents features launches ordering pipelines products signals)
  set(fixture_source_${name} ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/${name}.cu)
endforeach()
set(fixture_source_tensors ${PROJECT_SOURCE_DIR}/tests/programs/tensor_footprints.cu)

# The fixtures `cases` and `programs` are all of those folders' kernels. One translation unit for a
# folder reads the toolkit's headers once.
function(warpsan_join_fixture name file)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" includes)
  file(CONFIGURE OUTPUT ${fixture_directory}/parts/${file} CONTENT "@includes@" @ONLY)
  set(fixture_source_${name} ${fixture_directory}/parts/${file} PARENT_SCOPE)
endfunction()

warpsan_select_cases(sources programs optimized 75)
warpsan_join_fixture(programs programs.cu ${sources})

function(warpsan_compile_fixture output name target mode)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR} -cubin -arch=sm_${target}
            ${fixture_flags_${mode}} ${ARGN} -MD -MF ${output}.d -o ${output}
            ${fixture_source_${name}}
    DEPENDS ${fixture_source_${name}}
    DEPFILE ${output}.d
    VERBATIM)
endfunction()

foreach(target 75 80 90a 100a 120)
  string(REPLACE "a" "" architecture ${target})
  foreach(mode O3 G)
    warpsan_select_cases(sources cases ${fixture_build_${mode}} ${target})
    warpsan_join_fixture(cases cases.${architecture}.${mode}.cu ${sources})
    foreach(name ${fixture_names_${mode}})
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

# Dependent launch needs sm_90. Mode rdc is O3, compiled to be relocatable and then linked.
foreach(architecture 90 100 120)
  set(stem dependents.${architecture})
  foreach(mode O3 G)
    warpsan_compile_fixture(${fixture_directory}/${stem}.${mode}.cubin dependents ${architecture}
                            ${mode} -Xptxas=-suppress-stack-size-warning)
    list(APPEND fixture_cubins ${fixture_directory}/${stem}.${mode}.cubin)
  endforeach()
  set(part ${fixture_directory}/parts/${stem}.rdc.cubin)
  set(cubin ${fixture_directory}/${stem}.rdc.cubin)
  warpsan_compile_fixture(${part} dependents ${architecture} O3 -rdc=true)
  add_custom_command(OUTPUT ${cubin}
    COMMAND ${CMAKE_CUDA_COMPILER} -dlink -cubin -arch=sm_${architecture} -lineinfo
            -Xnvlink=-suppress-stack-size-warning -o ${cubin} ${part}
    DEPENDS ${part}
    VERBATIM)
  list(APPEND fixture_cubins ${cubin})
endforeach()

foreach(name products tensors)
  warpsan_compile_fixture(${fixture_directory}/${name}.90.O3.cubin ${name} 90a O3)
  list(APPEND fixture_cubins ${fixture_directory}/${name}.90.O3.cubin)
endforeach()
warpsan_compile_fixture(${fixture_directory}/accesses.90.bare.cubin accesses 90 bare)
add_custom_target(cubin_fixtures
  DEPENDS ${fixture_cubins} ${fixture_directory}/accesses.90.bare.cubin)

find_program(WARPSAN_NVDISASM nvdisasm
  HINTS ${wheels}/bin ${CUDAToolkit_BIN_DIR})

# It is not under test, and reads many megabytes.
add_library(test_listing STATIC listing.cc)
target_link_libraries(test_listing PRIVATE test_support warpsan_base)
target_compile_definitions(test_listing PUBLIC WARPSAN_NVDISASM="${WARPSAN_NVDISASM}")
target_compile_options(test_listing PRIVATE -O2)
set_target_properties(test_listing PROPERTIES WARPSAN_UNSANITIZED ON)

warpsan_add_test(cubin_test
  SOURCES
    ${PROJECT_SOURCE_DIR}/host/collector/beacon_cache.cc
    ${PROJECT_SOURCE_DIR}/host/inject/code/image_extent.cc
    beacon_cache_test.cc
    beacons_test.cc
    cubin_test.cc
    dependency_waits_test.cc
    features_test.cc
    fixture.cc
    fuzz_test.cc
    kernel_name_test.cc
    line_table_test.cc
    nvdisasm_test.cc
    pipelines_test.cc
    poll_delays_test.cc
    signals_test.cc
    traits_test.cc
  LIBRARIES deps::spdlog test_listing test_support warpsan_base warpsan_beacons warpsan_cubin)
target_compile_definitions(cubin_test PRIVATE
  WARPSAN_CUBIN_DIRECTORY="${fixture_directory}"
  WARPSAN_FIXTURE_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_dependencies(cubin_test cubin_fixtures)
