# Programs of real nvcc output that need no GPU: stand-ins take the place of driver and runtime.
set(stack_directory ${CMAKE_CURRENT_BINARY_DIR}/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${stack_directory})

add_library(stack_driver SHARED fixtures/driver.cc)
set_target_properties(stack_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stack_directory}/driver)
target_link_libraries(stack_driver PRIVATE warpsan_stack_capture)
add_library(stack_runtime STATIC fixtures/runtime.cc)
add_library(stack_shared_runtime SHARED fixtures/runtime.cc)
set_target_properties(stack_shared_runtime PROPERTIES OUTPUT_NAME cudart)
target_link_libraries(stack_runtime PUBLIC stack_driver)
target_link_libraries(stack_shared_runtime PUBLIC stack_driver)
add_library(stack_plugin MODULE fixtures/plugin.cc)
foreach(library stack_driver stack_runtime stack_shared_runtime stack_plugin)
  target_compile_options(${library} PRIVATE -g0 -fno-optimize-sibling-calls)
  set_target_properties(${library} PROPERTIES WARPSAN_UNSANITIZED ON)
endforeach()

add_custom_target(stack_fixtures)
add_dependencies(stack_fixtures stack_driver stack_plugin)

# warpsan_stack_program(NAME OPTIONS ... [LINK ...]) builds fixtures/calls.cu with nvcc's OPTIONS.
function(warpsan_stack_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;LINK")
  if(NOT arg_LINK)
    set(arg_LINK stack_runtime)
  endif()
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/calls.cu)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda ${arg_OPTIONS} -c ${source}
            -o ${name}.o
    DEPENDS ${source}
    VERBATIM)
  add_executable(stack_${name} ${name}.o)
  set_target_properties(stack_${name} PROPERTIES
    LINKER_LANGUAGE CXX OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${stack_directory}
    WARPSAN_UNSANITIZED ON)
  target_link_libraries(stack_${name} PRIVATE ${arg_LINK} Threads::Threads)
  add_dependencies(stack_fixtures stack_${name})
endfunction()

foreach(mode O0 O3 G)
  warpsan_stack_program(${mode} OPTIONS -${mode})
  warpsan_stack_program(${mode}_g1 OPTIONS -${mode} -Xcompiler=-g1)
endforeach()
warpsan_stack_program(O3_g OPTIONS -O3 -g)
warpsan_stack_program(tail_calls_g1 OPTIONS -O3 -Xcompiler=-g1,-fno-inline)
warpsan_stack_program(no_pie_g OPTIONS -g -Xcompiler=-fno-pie --default-stream=per-thread
  LINK stack_runtime -no-pie)
warpsan_stack_program(shared OPTIONS -O3 LINK stack_shared_runtime)
warpsan_stack_program(shared_no_plt OPTIONS -O3 -Xcompiler=-fno-plt LINK stack_shared_runtime)
warpsan_stack_program(stripped OPTIONS -O3 LINK stack_runtime -s)
warpsan_stack_program(real_runtime_g1 OPTIONS -O3 -Xcompiler=-g1 LINK CUDA::cudart_static)
warpsan_stack_program(real_shared_runtime_g1 OPTIONS -O0 -Xcompiler=-g1 LINK CUDA::cudart)

warpsan_add_test(stacks_test
  SOURCES ../support/process.cc nvcc_output_test.cc stack_table_test.cc symbolizer_test.cc
  LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} warpsan_stack_capture warpsan_symbolizer)
target_compile_definitions(stacks_test PRIVATE WARPSAN_STACK_PROGRAMS="${stack_directory}")
target_link_options(stacks_test PRIVATE LINKER:--export-dynamic-symbol=OnPluginLoad)
set_source_files_properties(symbolizer_test.cc PROPERTIES COMPILE_OPTIONS -g1)
add_dependencies(stacks_test stack_fixtures)
