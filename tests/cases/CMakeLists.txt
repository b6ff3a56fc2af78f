include(GpuPrograms)

file(GLOB cases CONFIGURE_DEPENDS *.cu)
file(GLOB headers CONFIGURE_DEPENDS *.h *.cuh)

# warpsan_select_cases(RESULT FOLDER BUILD ARCHITECTURE...) lists the sources in tests/FOLDER whose
# "build:" and "needs:" comments allow BUILD and every ARCHITECTURE.
function(warpsan_select_cases result folder build)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cu)
  set(selected ${sources})
  foreach(source ${sources})
    file(STRINGS ${source} comments REGEX "^// (build|needs): ")
    if(comments MATCHES "build: " AND NOT comments MATCHES "build: ${build}")
      list(REMOVE_ITEM selected ${source})
    elseif(comments MATCHES "needs: sm_([0-9]+)(a?)")
      set(least ${CMAKE_MATCH_1})
      set(exact "${CMAKE_MATCH_2}")
      foreach(entry ${ARGN})
        string(REGEX REPLACE "[^0-9].*" "" version ${entry})
        if(NOT version GREATER_EQUAL least OR (exact AND NOT entry MATCHES "^${least}a"))
          list(REMOVE_ITEM selected ${source})
        endif()
      endforeach()
    endif()
  endforeach()
  set(${result} ${selected} PARENT_SCOPE)
endfunction()

# warpsan_add_cases(BUILD OPTION...) makes one executable of the cases, cases_BUILD.
function(warpsan_add_cases build)
  set(target cases_${build})
  warpsan_select_cases(selected cases ${build} ${WARPSAN_TEST_ARCHITECTURES})
  warpsan_add_gpu_program(${target}
    SOURCES harness.cc main.cc ${selected}
    HEADERS ${headers}
    ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
    OPTIONS ${ARGN})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  warpsan_install_with_lines(${target} tests/bin)
endfunction()

warpsan_add_cases(optimized -O3 -lineinfo)
warpsan_add_cases(debug -G)

# warpsan_add_foreign_cases(BUILD UNSUITED COMMAND...) makes cases_BUILD with another compiler and
# CUDA 12, from the cases that do not match UNSUITED. They are one file, as most time goes to headers.
function(warpsan_add_foreign_cases build unsuited)
  warpsan_select_cases(selected cases optimized ${WARPSAN_TEST_ARCHITECTURES})
  set(includes)
  foreach(source ${selected})
    file(STRINGS ${source} reasons REGEX "${unsuited}")
    if(NOT reasons)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(APPEND includes "#include \"${source}\"\n")
    endif()
  endforeach()
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${build})
  file(CONFIGURE OUTPUT ${joined}.cu CONTENT "${includes}")
  add_custom_command(OUTPUT ${joined}.o
    COMMAND ${ARGN} -std=c++20 -O3 -I. -c ${joined}.cu -o ${joined}.o
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${joined}.cu ${selected} ${headers}
    VERBATIM)
  add_executable(cases_${build} harness.cc main.cc ${joined}.o)
  target_include_directories(cases_${build} SYSTEM PRIVATE ${cuda12}/include)
  target_link_libraries(cases_${build} PRIVATE
    ${cuda12}/targets/x86_64-linux/lib/libcudart_static.a Threads::Threads ${CMAKE_DL_LIBS} rt)
  set_target_properties(cases_${build} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  warpsan_needs_gpu(cases_${build})
  warpsan_install_with_lines(cases_${build} tests/bin)
endfunction()

# scripts/setup-compilers installs these.
set(cuda12 ${PROJECT_SOURCE_DIR}/.deps/cuda12)
find_program(WARPSAN_CLANG clang++-19)
if(EXISTS ${cuda12}/include AND WARPSAN_CLANG AND NOT WARPSAN_SANITIZE)
  list(GET WARPSAN_TEST_ARCHITECTURES 0 architecture)
  string(REGEX REPLACE "-.*" "" architecture ${architecture})
  warpsan_add_foreign_cases(cuda12 "needs: CUDA 13" ${cuda12}/bin/nvcc -lineinfo -Xcompiler=-g1
    -gencode=arch=compute_${architecture},code=sm_${architecture})
  warpsan_add_foreign_cases(clang "needs: CUDA 13|__cluster_dims__|__grid_constant__|__ldcg|surf2D"
    ${WARPSAN_CLANG} -x cuda --cuda-path=${cuda12} -isystem ${cuda12}/include -Wno-unknown-cuda-version
    --cuda-gpu-arch=sm_${architecture} -gline-tables-only -gdwarf-4)
endif()

install(FILES ${cases} DESTINATION tests/cases COMPONENT gpu-tests EXCLUDE_FROM_ALL)
